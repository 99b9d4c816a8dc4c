"""Judges an operator: a runner calls it on a source's cases, and an oracle says what should come out."""
