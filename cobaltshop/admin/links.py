"""Addresses of records' pages. Lists need hundreds, and `reverse` is slow, so each is made once."""

from functools import cache

from django.db.models import Model
from django.urls import reverse


@cache
def _list_of(app_label: str, model_name: str) -> str:
    return reverse(f"admin:{app_label}_{model_name}_changelist")


def page_of(record: Model) -> str:
    return f"{_list_of(record._meta.app_label, record._meta.model_name)}{record.pk}/change/"


@cache
def page(name: str) -> str:
    return reverse(f"admin:{name}")
