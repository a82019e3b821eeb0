"""The staff's pages. Importing them adds them to the site."""

from orders.admin import catalogue, customers, orders, phone_order, quotes, webshops

__all__ = ["catalogue", "customers", "orders", "phone_order", "quotes", "webshops"]
