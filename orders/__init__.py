"""Customers, the machine catalogue, orders and their event log."""
