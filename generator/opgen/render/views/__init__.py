"""What the templates see of an operator. Each decides, so that a template only lays out."""
