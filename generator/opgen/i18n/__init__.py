"""Chinese for the English that opgen writes."""
