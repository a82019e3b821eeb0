"""What staff can do, from a button or over the API."""
