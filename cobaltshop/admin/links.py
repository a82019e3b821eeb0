"""Addresses in the admin."""

from functools import lru_cache
from urllib.parse import urlencode

from django.db.models import Model
from django.urls import reverse


# A list asks for hundreds of addresses, and `reverse` is slow enough for that to show.
@lru_cache(maxsize=4096)
def page(name: str, *args: object) -> str:
    return reverse(f"admin:{name}", args=args)


def page_of(record: Model) -> str:
    return page(f"{record._meta.app_label}_{record._meta.model_name}_change", record.pk)


def action_page(record: Model, name: str, back: str) -> str:
    """The form behind one of a record's buttons, which returns to `back` afterwards."""
    return f"{page('do', record._meta.model_name, record.pk, name)}?{urlencode({'next': back})}"
