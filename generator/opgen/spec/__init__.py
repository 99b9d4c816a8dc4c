"""The operator spec: frozen models, naming rules, and the readers of flags and files."""
