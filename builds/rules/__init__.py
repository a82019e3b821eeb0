"""What may be done, and when."""
