"""Fetches what Twilio and WooCommerce could not deliver, because neither tries again.

Each is asked from where its last answer left off, so this also covers the time lost by a restore.
"""

import json
import logging
from collections.abc import Callable
from datetime import datetime, timedelta

from cobaltshop.workflows import correspondence, webshops
from notifications.transports import sms
from notifications.transports.errors import TransportError
from orders.models import Webhook
from shipping import clients
from shipping.webshops.values import WebshopError
from shipping.webshops.woocommerce import WooCommerce
from workshop import services as workshop_services
from workshop.connections import Connections
from workshop.models import SweepRun

log = logging.getLogger(__name__)

EVERY = timedelta(minutes=15)
# Two computers' clocks differ, and a record can be listed a little after it was made.
OVERLAP = timedelta(minutes=10)


def catch_up(now: datetime) -> None:
    given = Connections()
    _if_due("heard_texts", _fetch_texts, now, is_set_up=sms.is_set_up(given))
    takes_orders = bool(given["WOOCOMMERCE_WEBHOOK_SECRET"] and given["WOOCOMMERCE_KEY"])
    _if_due("heard_orders", _fetch_orders, now, is_set_up=takes_orders)


def _if_due(
    name: str, fetch: Callable[[datetime, datetime], None], now: datetime, *, is_set_up: bool
) -> None:
    """It starts from the moment that the provider is set up, and never reads further back."""
    last = SweepRun.objects.filter(name=name).values_list("finished_at", flat=True).first()
    if not is_set_up or (last and timedelta() <= now - last < EVERY):
        return
    try:
        if last:
            fetch(last - OVERLAP, now)
    except (TransportError, WebshopError) as error:
        log.info("Could not catch up, and will try again: %s", error)
    else:
        workshop_services.record_sweep(name, now)


def _fetch_texts(since: datetime, now: datetime) -> None:
    for text in sms.received_since(since):
        correspondence.hear_reply(text.sid, text.phone, text.body, "", now)


def _fetch_orders(since: datetime, now: datetime) -> None:
    source = Webhook.Source.WOOCOMMERCE
    client = clients.client_for(source)
    for order in client.changed_since(since) if isinstance(client, WooCommerce) else []:
        heard = Webhook.objects.filter(source=source, external_id=order["id"])
        if not heard.filter(body__contains=order["date_modified_gmt"]).exists():
            webshops.receive(source, "order.updated", json.dumps(order).encode(), now)
