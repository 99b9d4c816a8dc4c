"""What joins the other packages, for the command line and for Python."""
