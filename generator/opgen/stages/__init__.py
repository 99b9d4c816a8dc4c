"""Cuts a formula with views or unlike reductions into stages. Values between stages live in the workspace."""
