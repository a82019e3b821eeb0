"""The staff's pages. Importing them adds them to the site."""

from orders.admin import catalogue, customers, files, orders, phone_order, quotes, webshops

__all__ = ["catalogue", "customers", "files", "orders", "phone_order", "quotes", "webshops"]
