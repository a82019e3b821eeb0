"""The outbox, its transports, and calls for Kevin."""
