"""The staff's pages. Importing them adds them to the site."""

from billing.admin import invoicing, month_end

__all__ = ["invoicing", "month_end"]
