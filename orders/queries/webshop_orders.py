"""One web shop order, as all the webhooks about it describe it."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from decimal import Decimal
from functools import cached_property
from typing import Any

from django.db.models import Max, Q

from cobaltshop.selectors import records
from orders import webshops
from orders.models import Event, Order, Sku, Webhook
from orders.webshops import extras
from orders.webshops.request_builder import RequestBuilder
from orders.webshops.snapshots import Line, Payment, Snapshot, payment_status, snapshots_with_lines
from sizing.product_options import read_product_options

# The event log records the web shop's changes under this name. It has spaces, so it cannot be a
# staff username.
WEB_SHOP_ACTOR = "the web shop"
Status = Webhook.Status
RECENT = timedelta(days=90)


def snapshots(webhooks: Iterable[Webhook]) -> Iterator[Snapshot]:
    """Skips any webhook whose body is not an order."""
    for webhook in webhooks:
        with suppress(ValueError):
            yield webshops.read(webhook.source, webhook.topic, webhook.body)


def is_erased(webhook: Webhook) -> bool:
    """Imported orders count too, although no webhook about them was ever stored."""
    if not webhook.external_id:
        return webhook.status == Status.ERASED
    webhooks = Webhook.objects.about_the_same_sale(webhook)
    orders = Order.objects.filter(source=webhook.source, external_id=webhook.external_id)
    return (
        webhooks.filter(status=Status.ERASED).exists()
        or orders.filter(customer__erased_at__isnull=False).exists()
    )


class WebshopOrder:
    """The order as of this webhook. Other webhooks that are still waiting do not count yet."""

    def __init__(self, webhook: Webhook) -> None:
        self.webhook = webhook
        self.webhooks = Webhook.objects.about_the_same_sale(webhook)
        self.counted = self.webhooks.exclude(Q(status=Status.WAITING) & ~Q(pk=webhook.pk))
        self.others = self.counted.exclude(pk=webhook.pk)
        self.earlier = list(snapshots(self.others))
        known = list(snapshots(self.counted))
        self.payment, self.with_lines = payment_status(known), snapshots_with_lines(known)

    @property
    def payment_changed(self) -> bool:
        return self.payment is not payment_status(self.earlier)

    @property
    def was_just_paid(self) -> bool:
        return self.payment is Payment.PAID and self.payment_changed

    @property
    def amount_paid(self) -> Decimal | None:
        """For the machines and extras, as of the last time that the web shop called it paid."""
        return self._paid_in(self.with_lines)

    @property
    def amount_paid_changed(self) -> bool:
        return self.amount_paid != self._paid_in(snapshots_with_lines(self.earlier))

    def _paid_in(self, newest_first: Sequence[Snapshot]) -> Decimal | None:
        paid = next((each for each in newest_first if each.payment is Payment.PAID), None)
        items = self.request_builder.items(paid) if paid else []
        prices = [each.get("price") for each in (*items, *extras.listed(items))]
        return sum(map(Decimal, prices), Decimal()) if prices and all(prices) else None  # type: ignore[arg-type]

    @property
    def newest(self) -> Snapshot:
        return self.with_lines[0] if self.with_lines else Snapshot()

    @property
    def previous(self) -> Snapshot | None:
        """What was the newest snapshot before this webhook came."""
        return next(iter(snapshots_with_lines(self.earlier)), None)

    @cached_property
    def request_builder(self) -> RequestBuilder:
        return RequestBuilder(Sku.objects.meanings(), read_product_options, Sku.objects.extras())

    @cached_property
    def request(self) -> dict[str, Any]:
        """The newest snapshot as the body of an API order request, not yet validated."""
        return self.request_builder.request(self.newest)

    @cached_property
    def orders(self) -> list[Order]:
        """There is more than one only if the order was cancelled and then paid for after all."""
        if not self.webhook.external_id:
            return []
        first = Order.objects.filter(
            source=self.webhook.source, external_id=self.webhook.external_id
        )
        ids = {
            *first.values_list("pk", flat=True),
            *self.webhooks.values_list("order", flat=True),
        }
        return list(records.orders().filter(pk__in=ids - {None}).order_by("id"))

    @property
    def order(self) -> Order | None:
        """Returns None if the order has yet to be placed, or must be placed again."""
        return (
            self.orders[-1]
            if self.orders and not self._was_paid_after_cancellation(self.orders[-1])
            else None
        )

    def _was_paid_after_cancellation(self, order: Order) -> bool:
        if self.payment is not Payment.PAID or order.status != Order.Status.CANCELLED:
            return False
        last = order.events.filter(kind=Event.Kind.CANCELLED).order_by("id").last()
        return last is not None and last.by == WEB_SHOP_ACTOR

    @property
    def next_external_id(self) -> str:
        again = f"/{len(self.orders) + 1}" if self.orders else ""
        return f"{self.webhook.external_id}{again}"

    @property
    def was_dismissed(self) -> bool:
        return self.others.filter(status=Status.DISMISSED, order=None).exists()

    @property
    def reason_to_hold(self) -> str:
        return (
            self.request_builder.reason_to_hold(self.with_lines)
            if self.with_lines
            else "It lists no goods."
        )


def unknown_lines_of(webhook: Webhook) -> list[Line]:
    """The lines on a webhook that needs attention whose SKUs the owner could map."""
    sale = WebshopOrder(webhook)
    if webhook.order_id:
        return [line for line in webhook.left_off if line.code not in sale.request_builder.skus]
    return sale.request_builder.unknown_lines(sale.newest) if webhook.can_be_replayed else []


def waiting_for_sku(code: str) -> list[Webhook]:
    """An order that staff once dismissed is left out, because they may have taken it by hand."""
    return [
        webhook
        for webhook in Webhook.objects.held()
        if any(line.code == code for line in unknown_lines_of(webhook))
        and (webhook.order_id or not WebshopOrder(webhook).was_dismissed)
    ]


def open_web_orders_without_workload() -> list[int]:
    orders = Order.objects.filter(
        source__in=Webhook.Source.values,
        status__in=Order.OPEN,
        items__sizing__workload={},
    )
    return list(orders.values_list("pk", flat=True))


def recent_sales(now: datetime) -> Iterator[WebshopOrder]:
    """Each open web order, and each recent one that made no order, as of its last webhook."""
    is_open = Q(order__status__in=Order.OPEN)
    found = Webhook.objects.filter(is_open | Q(order=None, received_at__gt=now - RECENT))
    handled = found.exclude(external_id="").exclude(status__in=[Status.WAITING, Status.ERASED])
    last = handled.values("source", "external_id").annotate(last=Max("id")).values("last")
    for webhook in Webhook.objects.filter(pk__in=last).order_by("id"):
        sale = WebshopOrder(webhook)
        if sale.order is None or sale.order.is_open:
            yield sale
