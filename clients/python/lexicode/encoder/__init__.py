"""Text to tokens and back, with one table."""
