"""The admin's own pages. Each adds itself to the site, with the role that may open it."""

from cobaltshop.admin.pages import (
    acting,
    day,
    evidence,
    importing,
    owner,
    paper,
    phone_order,
    stock,
)

__all__ = ["acting", "day", "evidence", "importing", "owner", "paper", "phone_order", "stock"]
