"""Django's lists and detail pages. All are read-only but for staff accounts."""

from cobaltshop.admin.records import builds, notifications, orders, privacy, staff, stock, webshops

__all__ = ["builds", "notifications", "orders", "privacy", "staff", "stock", "webshops"]
