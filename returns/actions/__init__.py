"""What staff can do about a machine that comes back, and a card that a supplier owes for."""
