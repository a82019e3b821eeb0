"""Django's lists and detail pages. All are read-only but for staff accounts."""

from cobaltshop.admin.records import builds, notifications, orders, staff, stock

__all__ = ["builds", "notifications", "orders", "staff", "stock"]
