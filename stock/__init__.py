"""RTX 5090 cards by serial, supplier deliveries and reservations."""
