"""Payments, credits, invoices and credit notes, and the accounts that follow from them."""
