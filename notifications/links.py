"""The addresses that messages lead to."""

from django.conf import settings
from django.urls import reverse

from notifications.content import Link
from orders.models import Order


def admin_link(label: str, page: str, *args: int) -> Link:
    return Link(label, full_url(f"admin:{page}", *args))


def order_url(name: str, order: Order, *args: object) -> str:
    return full_url(name, order.reference, order.secret, *args)


def full_url(name: str, *args: object) -> str:
    return settings.PUBLIC_URL + reverse(name, args=args)
