"""Importing a module of pages is what adds them to the site."""

import cobaltshop.admin.model_admins.builds
import cobaltshop.admin.model_admins.notifications
import cobaltshop.admin.model_admins.orders
import cobaltshop.admin.model_admins.quotes
import cobaltshop.admin.model_admins.staff
import cobaltshop.admin.model_admins.webshops
import cobaltshop.admin.pages.customer_data
import cobaltshop.admin.pages.dashboards
import cobaltshop.admin.pages.doubtful_customers
import cobaltshop.admin.pages.import_page
import cobaltshop.admin.pages.invoicing
import cobaltshop.admin.pages.owner
import cobaltshop.admin.pages.phone_order
import cobaltshop.admin.pages.phone_order_forms
import cobaltshop.admin.pages.printing
import cobaltshop.admin.pages.stress_tests  # noqa: F401
import returns.admin  # noqa: F401
import shipping.admin  # noqa: F401
import sizing.admin  # noqa: F401
import stock.admin  # noqa: F401
from cobaltshop.admin import accounts, action_view
from cobaltshop.admin.site import site

__all__ = ["accounts", "action_view", "site"]
