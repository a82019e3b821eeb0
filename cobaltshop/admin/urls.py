"""Importing a module of pages is what adds them to the site."""

from importlib import import_module

from cobaltshop.admin.site import site

for module in [
    "workshop.admin",
    "orders.admin",
    "sizing.admin",
    "stock.admin",
    "notifications.admin",
    "builds.admin",
    "shipping.admin",
    "returns.admin",
    "cobaltshop.admin.pages.dashboards",
    "cobaltshop.admin.pages.import_page",
    "cobaltshop.admin.action_view",
    "cobaltshop.pages.report",
]:
    import_module(module)

__all__ = ["site"]
