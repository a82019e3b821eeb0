"""An order's own page. It reads only what it shows, and `?open=` unfolds one part of the rest."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple
from urllib.parse import quote as quoted

from django.db.models import Model, QuerySet
from django.http import HttpRequest
from django.utils import timezone
from django.utils.html import format_html

from builds.models import Build
from builds.stages import ROUTE, Stage
from cobaltshop.admin import buttons
from cobaltshop.admin.links import page_of
from cobaltshop.selectors import records
from cobaltshop.selectors.balances import balance_of
from cobaltshop.selectors.bills import bill_of
from notifications.models import Call, Message
from notifications.queries import conversations
from orders.models import Event, File, Order, OrderItem, Quote, Webhook
from orders.queries import files as file_queries
from orders.queries import quote_rules
from orders.queries.headline import headline
from returns import queries as return_queries
from shipping.queries import shipments
from sizing.queries import sizing_advice
from workshop.prepared import Given, Prepared

# These have a place of their own on the page, so they are not under More.
_PLACED = ("edit", "write", "note")
_ABOUT_MONEY = ("pay", "issue", "pro-forma", "invoice", "credit", "refund", "how-to-pay")

_ORDER = Prepared(Order.objects.filter(pk=Given()))
_ITEMS = Prepared(
    OrderItem.objects.filter(order=Given()).select_related("machine", "build", "card")
)
_OPEN_CALLS = Prepared(Call.objects.open().filter(order=Given()).select_related("item"))


def read(pk: int) -> Order | None:
    orders = _ORDER(pk)
    _ITEMS.prefetch(orders, "items", pk)
    for order in orders:
        records.prefetch_tests(order)
    return next(iter(orders), None)


class Step(NamedTuple):
    """The next thing to do: an action on a record, or with no action, a page to go to."""

    record: Model
    action: str = ""
    label: str = ""


class OrderPage:
    def __init__(self, request: HttpRequest, order: Order) -> None:
        self.request, self.order, self.now = request, order, timezone.now()
        self.opened = request.GET.get("open", "")
        self.bill = bill_of(order)
        self.balance = balance_of(order, self.bill)
        self.returns, self.shipments = return_queries.of_order(order), shipments.of_order(order)
        self.calls: list[Call] = _OPEN_CALLS(order.pk)

    @cached_property
    def quotes(self) -> list[Quote]:
        order = self.order
        return list(order.quotes.defer("pdf").order_by("-revision")) if order.quoted_at else []

    @property
    def quote_state(self) -> Quote.State | None:
        return self.quotes[0].state(timezone.localdate()) if self.quotes else None

    @cached_property
    def has_unsent_changes(self) -> bool:
        return bool(self.quotes) and quote_rules.has_unsent_changes(self.order, self.quotes[0])

    @cached_property
    def webhooks(self) -> list[Webhook]:
        order = self.order
        return list(order.webhooks.defer("body").order_by("id")) if order.is_from_web_shop else []

    @property
    def headline(self) -> str:
        quote = next(iter(self.quotes), None)
        today = timezone.localdate()
        return headline(self.order, quote, self.returns, self.calls, self.balance, today)

    @property
    def is_past_sale(self) -> bool:
        return records.is_past_sale(self.order)

    @property
    def machines(self) -> Iterator[tuple[OrderItem, bool, File | None]]:
        """Each with whether it is open, and its last photo. Repairs are among them."""
        photos = {file.item_id: file for file in self.files if file.is_photo}
        for item in self.order.items.all():
            if not (item.work and item.cancelled_at):
                yield item, self.opened == f"machine-{item.position}", photos.get(item.pk)

    @cached_property
    def advice(self) -> sizing_advice.SizingAdvice:
        """For the machine that is open."""
        [(_, advice)] = sizing_advice.for_items(
            [item for item, is_open, _ in self.machines if is_open]
        )
        return advice

    def _steps(self) -> Iterator[Step]:
        """Most pressing first. One that this reader cannot take now is passed over."""
        order = self.order
        yield from (Step(hook, label="Open in the inbox") for hook in self.webhooks if hook.is_held)
        if self.asked:
            yield Step(self.asked, label="Answer them")
        needs_revising = self.has_unsent_changes or self.quote_state is Quote.State.EXPIRED
        yield Step(order, "revise" if needs_revising else "accept")
        yield Step(order, "confirm")
        unpriced = (item for item in records.items_in_shop(order) if item.price is None)
        yield from (Step(item, "price") for item in unpriced)
        yield from (Step(each, "main") for each in self.returns if each.is_open)
        here = sorted(records.builds_in_shop(order), key=lambda b: -ROUTE.index(Stage(b.stage)))
        if self.balance.overpaid:
            yield Step(order, "refund")
        if any(b.blocker == Build.Blocker.PAYMENT for b in here):
            yield Step(order, "pay")
        due = (call for call in self.calls if (call.starts_at or self.now) <= self.now)
        yield from (Step(c, label="Make the call") for c in due if c != self.asked)
        yield from (Step(build, "release") for build in here if not build.hold_until)
        yield from (Step(buttons.next_to_act_on(b), "main") for b in here if not self._waits(b))
        if order.needs_invoice:
            yield Step(order, "issue")
        if self._is_owed:
            yield Step(order, "pay")
        yield from (Step(b, "delivered") for b in records.builds_of(order) if not b.is_open)
        yield Step(order, "reopen")

    def _waits(self, build: Build) -> bool:
        """Its button could be pressed, but it is too soon."""
        test = None if build.unread_change else build.running_test
        is_testing = bool(test and test.ends_at > self.now)
        return is_testing or build.blocker in (Build.Blocker.DATE, Build.Blocker.TOGETHER)

    @cached_property
    def next_step(self) -> dict[str, Any]:
        """Its button, the order's action that it stands for, and which machine it is about."""
        for step in self._steps():
            if step.label:
                address = f"{page_of(step.record)}?next={quoted(self.request.get_full_path())}"
                return {
                    "button": format_html(
                        '<a class="btn main" href="{}">{}</a>', address, step.label
                    )
                }
            if actions := buttons.offered(self.request, step.record, step.action)[:1]:
                build: Any = getattr(step.record, "build", step.record)
                is_one_of_many = isinstance(build, Build) and len(self.order.items.all()) > 1
                return {
                    "button": buttons.draw(self.request, step.record, actions, tone="main"),
                    "action": actions[0].name if step.record is self.order else "",
                    "machine": build.item.position if is_one_of_many else None,
                }
        return {}

    @property
    def more(self) -> str:
        left_out = (*_PLACED, self.next_step.get("action"))
        rare = [a for a in buttons.offered(self.request, self.order) if a.name not in left_out]
        return buttons.draw(self.request, self.order, rare, tone="plain")

    @property
    def _is_owed(self) -> bool:
        order = self.order
        return bool(
            order.confirmed_at and self.balance.to_pay and not (order.paid_at or self.is_past_sale)
        )

    @property
    def money_button(self) -> str:
        """Add payment stands by itself while anything is owed, unless it is the next step."""
        is_shown = self.balance.to_pay and self.next_step.get("action") != "pay"
        return buttons.buttons_for(self.request, self.order, "pay") if is_shown else ""

    @property
    def more_money(self) -> str:
        names = _ABOUT_MONEY[1:] if self.balance.to_pay else _ABOUT_MONEY
        return buttons.buttons_for(self.request, self.order, *names)

    @property
    def money_rows(self) -> list[tuple[str, Model]]:
        """Oldest first. An order that has none of a kind is spared its query."""
        order = self.order
        rows: list[Any] = [
            *(order.payments.not_voided() if order.paid_amount is not None else ()),
            *(order.credits.select_related("undone_by") if order.credited else ()),
            *order.issued,
        ]
        return [
            (row._meta.model_name, row)
            for row in sorted(rows, key=lambda r: (r.date, r.recorded_at))
        ]

    @cached_property
    def files(self) -> list[File]:
        return file_queries.of_order(self.order)

    @cached_property
    def _thread(self) -> list[conversations.Entry]:
        return conversations.of_order(self.order, self.files, whole=self.opened == "history")

    @property
    def asked(self) -> Call | None:
        return next((call for call in self.calls if call.reason == Call.Reason.ENQUIRY), None)

    @property
    def conversation(self) -> list[conversations.Entry]:
        return self._thread if self.opened == "history" else conversations.in_short(self._thread)

    @property
    def closed_calls(self) -> QuerySet[Call]:
        return self.order.calls.exclude(closed_at=None).select_related("item").order_by("-id")

    @property
    def events(self) -> QuerySet[Event]:
        return self.order.events.exclude(conversations.SAID).select_related("item").order_by("-id")

    @property
    def link_holders(self) -> list[str]:
        """The messages on the page usually show that there can be none, which saves a query."""
        order, sent = self.order, [each.record for each in self._thread if each.kind == "sent"]
        others = {m.recipient for m in sent if m.kind != Message.Kind.DOCUMENT}
        may_be_any = len(sent) >= conversations.MOST_SHOWN or others - {order.email, order.phone}
        return records.former_addresses_with_link(order) if may_be_any else []
