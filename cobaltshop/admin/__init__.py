"""The staff's side of the shop. It reads freely, and changes things only through workflows."""
