"""A checkout of ops-math or ops-nn, and its formatting."""
