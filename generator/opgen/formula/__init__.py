"""The formula language: parser, typed expression graph and NumPy reference."""
