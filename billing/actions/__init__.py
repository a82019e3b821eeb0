"""What staff can do about money."""
