"""Importing a module of pages is what adds them to the site."""

from importlib import import_module

from cobaltshop.admin.site import site

for module in [
    "orders.admin",
    "sizing.admin",
    "stock.admin",
    "notifications.admin",
    "builds.admin",
    "shipping.admin",
    "returns.admin",
    "cobaltshop.admin.pages.owner",
    "cobaltshop.admin.pages.dashboards",
    "cobaltshop.admin.pages.import_page",
    "cobaltshop.admin.model_admins.staff",
    "cobaltshop.admin.action_view",
    "cobaltshop.admin.accounts",
]:
    import_module(module)

__all__ = ["site"]
