"""The intermediate exam's own check of an operator."""
