"""What is known of an operator before its kernel runs."""
