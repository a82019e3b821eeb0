"""The staff's pages. Importing them adds them to the site."""

from orders.admin import customers, invoicing, orders, phone_order, quotes, webshops

__all__ = ["customers", "invoicing", "orders", "phone_order", "quotes", "webshops"]
