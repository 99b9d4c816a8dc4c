"""Shapes and views in a formula: their rules, their types, and their values."""
