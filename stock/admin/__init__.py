"""The staff's pages. Importing them adds them to the site."""

from stock.admin import goods_in, levels, records

__all__ = ["goods_in", "levels", "records"]
