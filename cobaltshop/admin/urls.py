"""Importing a module of pages is what adds them to the site."""

from importlib import import_module

from cobaltshop.admin.site import site

_APPS = (
    "workshop",
    "orders",
    "sizing",
    "stock",
    "notifications",
    "builds",
    "shipping",
    "returns",
    "billing",
)
_OWN = ("admin.action_view", "pages.today", "pages.search", "pages.importing", "pages.report.page")

for module in [*(f"{app}.admin" for app in _APPS), *(f"cobaltshop.{name}" for name in _OWN)]:
    import_module(module)

__all__ = ["site"]
