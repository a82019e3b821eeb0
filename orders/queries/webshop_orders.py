"""One web shop order, as all the webhooks about it describe it."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any

from django.db.models import Max, Q

from cobaltshop.selectors import records
from cobaltshop.selectors.bills import bill_of
from orders import webshops
from orders.models import Event, Order, OrderItem, Sku, Webhook
from orders.pricing import NOTHING
from orders.webshops.charges import Charges, charges_of
from orders.webshops.money import Movement
from orders.webshops.request_builder import RequestBuilder
from orders.webshops.snapshots import (
    Line,
    Payment,
    Snapshot,
    money_moved,
    oldest_first,
    payment_status,
    snapshots_with_lines,
)
from sizing.product_options import read_product_options
from workshop.models import Workshop
from workshop.money import pounds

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


def request_builder() -> RequestBuilder:
    return RequestBuilder(Sku.objects.for_web_orders(), read_product_options)


class WebshopOrder:
    """The order as of this webhook. Other webhooks that are still waiting do not count yet."""

    def __init__(self, webhook: Webhook, said: Mapping[str, str] | None = None) -> None:
        self.webhook = webhook
        self.webhooks = Webhook.objects.about_the_same_sale(webhook)
        self.counted = self.webhooks.exclude(Q(status=Status.WAITING) & ~Q(pk=webhook.pk))
        self.others = self.counted.exclude(pk=webhook.pk)
        self.earlier = list(snapshots(self.others))
        self.known = known = list(snapshots(self.counted))
        self.payment, self.with_lines = payment_status(known), snapshots_with_lines(known)
        # What staff have said that its lines are, by their keys.
        self.said = said or {}

    @property
    def payment_changed(self) -> bool:
        return self.payment is not payment_status(self.earlier)

    @property
    def was_just_paid(self) -> bool:
        return self.payment is Payment.PAID and self.payment_changed

    @property
    def newest(self) -> Snapshot:
        return self.with_lines[0] if self.with_lines else Snapshot()

    @property
    def previous(self) -> Snapshot | None:
        """What was the newest snapshot before this webhook came."""
        return next(iter(snapshots_with_lines(self.earlier)), None)

    @cached_property
    def _builder(self) -> RequestBuilder:
        settled = {**(self.orders[-1].web_lines if self.orders else {}), **self.said}
        return replace(request_builder(), settled=settled)

    @cached_property
    def request_builder(self) -> RequestBuilder:
        """Until there is an order, a SKU that is corrected in the web shop takes effect."""
        return self._builder.following(self.with_lines[::-1] if self.orders else self.with_lines)

    @cached_property
    def earlier_builder(self) -> RequestBuilder:
        return self._builder.following(oldest_first(self.earlier))

    @cached_property
    def charges(self) -> Charges | None:
        return charges_of(self.newest, self.request_builder.is_built, Workshop.current().vat_rate)

    @property
    def previous_charges(self) -> Charges | None:
        is_built, rate = self.earlier_builder.is_built, Workshop.current().vat_rate
        return charges_of(self.previous, is_built, rate) if self.previous else None

    @cached_property
    def movements(self) -> list[Movement]:
        return money_moved(self.known)

    @property
    def money_has_moved(self) -> bool:
        return self.movements != money_moved(self.earlier)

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
        return [line for line in webhook.left_off if sale.request_builder.meaning(line) is None]
    return sale.request_builder.unknown_lines(sale.newest) if webhook.can_be_replayed else []


def sale_of(order: Order) -> WebshopOrder | None:
    """As of its last webhook. An order that was imported may have had none."""
    last = order.webhooks.exclude(status=Status.WAITING).order_by("id").last()
    return WebshopOrder(last) if last else None


def money_differences(sale: WebshopOrder, order: Order) -> list[str]:
    """Each figure that is not the same here as in the web shop."""
    theirs, figures = sale.newest.figures, {}
    if sale.charges and order.status != Order.Status.CANCELLED:
        totals = bill_of(order).totals
        figures["Total"] = totals.gross if totals else None, theirs.total
        figures["VAT"] = totals.vat if totals else None, theirs.vat
    if sale.movements:
        figures["Paid, less refunds"] = (
            order.paid_amount or NOTHING,
            sum(m.amount for m in sale.movements) or NOTHING,
        )
    return [
        f"{name}: {pounds(here)} here, and {pounds(there)} there."
        for name, (here, there) in figures.items()
        if there not in (None, here)
    ]


def added_by_staff(order: Order) -> list[OrderItem]:
    """Its machines that the web shop did not sell, and so has no line for."""
    events = order.events.filter(kind=Event.Kind.PLACED).exclude(by=WEB_SHOP_ACTOR)
    ids, items = set(events.values_list("item", flat=True)), records.uncancelled_items(order)
    added = [item for item in items if item.pk in ids]
    if added and (sale := sale_of(order)):
        # Staff may have added the same machine there too.
        return added[max(len(sale.request["items"]) - len(items) + len(added), 0) :]
    return added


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
