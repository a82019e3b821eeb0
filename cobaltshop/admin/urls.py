"""Importing the pages and the record lists is what puts them on the site."""

from cobaltshop.admin import pages, records
from cobaltshop.admin.site import site

__all__ = ["pages", "records", "site"]
