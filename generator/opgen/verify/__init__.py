"""Judges an operator: chooses cases, runs them on the CPU model, and compares with the reference."""
