"""What the public pages have in common, and their addresses."""
