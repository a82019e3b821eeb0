"""The API's resources. Most of their POST routes come from `actions`."""
