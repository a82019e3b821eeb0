"""A made-up person whose every detail is a word that appears nowhere else."""

import re

from django.apps import apps

from tests.orders.sale.selling import pdf_words
from tests.orders.webshops.payloads import shopify

NAME, PHONE = "Zebedee Quillfeather", "+447700900771"
EMAIL, OLD_EMAIL = "zq771@example.com", "oldzq@example.com"
DETAILS = re.compile(
    "zebedee|quillfeather|zq771|oldzq|900 ?771|marrowby|thistledown|ripon|HG4 1AA"
    "|larkspur|wetherby|LS22 6AA",
    re.IGNORECASE,
)


def web_order(**more):
    to = {"name": NAME, "address1": "3 Larkspur Close", "city": "Wetherby", "zip": "LS22 6AA"}
    own = {
        "email": EMAIL,
        "note": "Ask for Zebedee",
        "shipping_address": to | {"phone": "07700 900771"},
    }
    return shopify(**own | more)


def traces(pattern=DETAILS):
    """Every column of every table that holds a match."""
    return {
        f"{model.__name__}.{column}"
        for model in apps.get_models(include_auto_created=True)
        for row in model._base_manager.values()
        for column, value in row.items()
        if pattern.search(_readable(value))
    }


def _readable(value):
    """A PDF's words are compressed."""
    is_pdf = isinstance(value, bytes | memoryview) and bytes(value).startswith(b"%PDF")
    return pdf_words(value) if is_pdf else str(value)
