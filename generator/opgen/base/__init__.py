"""What every package needs: the errors, and reading files."""
