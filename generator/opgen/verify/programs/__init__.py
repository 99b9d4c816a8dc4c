"""Runs the programs that a folder brings along: its examples, its unit tests, or an .asc file's main."""
