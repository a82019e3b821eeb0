"""Writes to this app's rows. Only workflows call these."""
