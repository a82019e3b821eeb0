"""Writes to this app's rows. Only workflows call these, with the shop locked."""
