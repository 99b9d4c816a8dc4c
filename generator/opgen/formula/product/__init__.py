"""The matrix product: its type rule, its value and its error bound."""
