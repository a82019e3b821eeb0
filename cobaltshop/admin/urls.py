"""Importing a module of pages is what adds them to the site."""

from importlib import import_module

from cobaltshop.admin.site import site

for module in [
    "sizing.admin",
    "stock.admin",
    "notifications.admin",
    "builds.admin",
    "shipping.admin",
    "returns.admin",
    "cobaltshop.admin.pages.customer_data",
    "cobaltshop.admin.pages.owner",
    "cobaltshop.admin.pages.dashboards",
    "cobaltshop.admin.pages.import_page",
    "cobaltshop.admin.pages.doubtful_customers",
    "cobaltshop.admin.pages.phone_order",
    "cobaltshop.admin.pages.phone_order_forms",
    "cobaltshop.admin.pages.invoicing",
    "cobaltshop.admin.model_admins.webshops",
    "cobaltshop.admin.model_admins.quotes",
    "cobaltshop.admin.model_admins.staff",
    "cobaltshop.admin.model_admins.orders",
    "cobaltshop.admin.action_view",
    "cobaltshop.admin.accounts",
]:
    import_module(module)

__all__ = ["site"]
