"""A verdict, and the forms that it is written in."""
