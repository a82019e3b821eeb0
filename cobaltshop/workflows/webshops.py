"""Webhooks from web shops: stored at once, and acted on by a sweep."""

import logging
from collections.abc import Mapping
from datetime import datetime
from time import monotonic

from django.db import InterfaceError, OperationalError

from cobaltshop.selectors.order_reader import order_reader
from cobaltshop.workflows.steps import (
    new_orders,
    remapping,
    unknown_lines,
    webshop_extras,
    webshop_money,
    webshop_sync,
)
from cobaltshop.workflows.use_case import use_case, use_case_without_replan
from orders import rules, webshops
from orders import services as order_services
from orders.drafts import Arrival, OrderDraft
from orders.models import Event, Extra, Machine, Order, Sku, Webhook
from orders.queries.webshop_orders import WEB_SHOP_ACTOR, WebshopOrder, is_erased, waiting_for_sku
from orders.services import event_log, inbox
from orders.webshops import extras
from orders.webshops.snapshots import Line, Payment
from workshop import services as workshop_services
from workshop.acts import Act
from workshop.errors import Invalid, Refused

log = logging.getLogger(__name__)
Status = Webhook.Status
StatusAndReason = tuple[Status, str]

# A backlog must not keep the other sweeps waiting.
SWEEP_SECONDS = 20


def receive(source: Webhook.Source, topic: str, body: bytes, now: datetime) -> None:
    """Takes no lock, because Shopify allows five seconds for the answer."""
    webhook = inbox.from_request(source, topic, body, now)
    if not is_erased(webhook):
        inbox.save(webhook)


def process_inbox(now: datetime) -> None:
    deadline = monotonic() + SWEEP_SECONDS
    for webhook_id in Webhook.objects.waiting().values_list("pk", flat=True)[:500]:
        if monotonic() > deadline:
            break
        try:
            _process_waiting(webhook_id, now)
        except (InterfaceError, OperationalError):
            # The database is at fault and not the webhook, so it is left for the next sweep.
            raise
        except Exception:
            log.exception("Web shop webhook %s could not be handled", webhook_id)
            reason = "Something went wrong in handling it. The shop's log has the details."
            inbox.mark(Webhook.objects.waiting().filter(pk=webhook_id), Status.HELD, reason)


@use_case
def _process_waiting(webhook_id: int, now: datetime) -> None:
    if webhook := Webhook.objects.waiting().filter(pk=webhook_id).first():
        _process(webhook, Act(WEB_SHOP_ACTOR, now))


def _process(webhook: Webhook, act: Act) -> None:
    this = Webhook.objects.filter(pk=webhook.pk)
    if is_erased(webhook):
        return inbox.erase(this)
    try:
        webshops.read(webhook.source, webhook.topic, webhook.body)
    except ValueError as error:
        return inbox.mark(this, Status.HELD, str(error))
    sale = WebshopOrder(webhook)
    if not webhook.number:
        inbox.copy_number(webhook, sale.others)
    if webhook.unknown_lines and sale.order:
        notes, unknown = unknown_lines.add_mapped(sale, webhook.left_off, act)
        _remember_lines(sale, sale.order)
        inbox.settle(webhook, [*notes, *webhook.other_reasons], unknown)
        if webhook.money_differs:
            webshop_money.compare(this.get())
        return None
    if sale.newest.draft and not sale.orders:
        return inbox.mark(this, Status.DONE, "The buyer had not finished checking out.")
    # The order is rebuilt from all its webhooks, so this one replaces any earlier held ones.
    inbox.mark(sale.others.held().filter(order=None), Status.DONE, "A later webhook followed it.")
    if sale.order:
        return _update_order(sale, act)
    if why_not := _create_order(sale, act):
        inbox.mark(this, *why_not)
    return None


def _remember_lines(sale: WebshopOrder, order: Order) -> None:
    if order.web_lines != (settled := dict(sale.request_builder.settled)):
        order_services.update(order, {"web_lines": settled})


def _settle(sale: WebshopOrder, reasons: list[str], left_off: list[Line]) -> None:
    """A cancelled order's lines need nobody now, but are kept in case it is paid for after all."""
    inbox.settle(sale.webhook, reasons, left_off, quietly=sale.payment is Payment.CANCELLED)


def _update_order(sale: WebshopOrder, act: Act) -> None:
    order = sale.orders[-1]
    inbox.attach(sale.counted, order)
    staff_notes = webshop_sync.sync_edits(sale, order, act)
    staff_notes += webshop_sync.sync_payment(sale, order.pk, act)
    _remember_lines(sale, order)
    if sale.was_just_paid and order.status == Order.Status.CANCELLED:
        staff_notes.append("It was cancelled here, and has been paid for since.")
    _settle(sale, staff_notes, unknown_lines.take_over(sale))


def _create_order(sale: WebshopOrder, act: Act) -> StatusAndReason | None:
    """Returns what to say of the webhook if no order was placed."""
    if sale.with_lines and sale.request_builder.has_nothing_to_build(sale.newest):
        return Status.DONE, "Nothing on it is built here."
    # Staff may have entered a dismissed order by hand, so it is never placed automatically.
    if sale.was_dismissed and sale.webhook.status == Status.WAITING:
        if sale.was_just_paid:
            return Status.HELD, "It was dismissed, and has been paid for since."
        return Status.DISMISSED, "An earlier webhook was dismissed."
    try:
        if not (reason := sale.reason_to_hold):
            _place(sale, order_reader()(sale.request), act)
            return None
    except Invalid as error:
        reason = "\n".join(f"{_label(path)}: {why}" for path, why in error.errors.items())
    if sale.payment is Payment.CANCELLED:
        return Status.DONE, "It was cancelled before it became an order here."
    return Status.HELD, reason


def _label(path: str) -> str:
    name = path.rpartition(".")[2]
    return {"line1": "Address", "line2": "Address", "items": "Machines"}.get(name, name.title())


def _place(sale: WebshopOrder, draft: OrderDraft, act: Act) -> None:
    webhook = sale.webhook
    placed_at = min(sale.newest.placed_at or webhook.received_at, act.now)
    charges = sale.charges.order_fields if sale.charges else None
    arrival = Arrival(
        draft, webhook.source, sale.next_external_id, placed_at=placed_at, charges=charges
    )
    order = new_orders.place_once(arrival, act)
    _remember_lines(sale, order)
    inbox.attach(sale.counted, order)
    inbox.move(webhook, order)
    again = (
        f" It replaces {sale.orders[-1]}: paid for or restored after it was cancelled."
        if sale.orders
        else ""
    )
    event_log.record(act, order, Event.Kind.WEB_SHOP, f"This is {webhook}.{again}")
    if sale.orders:
        webshop_money.leave(sale.orders[-1], order, act)
    notes = webshop_sync.sync_payment(sale, order.pk, Act(WEB_SHOP_ACTOR, act.now), is_new=True)
    if not sale.said:
        notes += webshop_extras.guesses(order.pk, set(extras.counts(sale.request["items"])))
    unknown_lines.forget(sale)
    _settle(sale, notes, sale.request_builder.unknown_lines(sale.newest))


@use_case
def replay(webhook_id: int, act: Act) -> str:
    """Processes a webhook again, for example after a SKU was added.

    Returns the reason if it is still held, or else an empty string.
    """
    # Mapping a SKU may have done the job already.
    if Webhook.objects.get(pk=webhook_id).status == Status.DONE:
        return ""
    webhook = _edit_webhook(webhook_id, act)
    _process(webhook, Act(WEB_SHOP_ACTOR, act.now))
    webhook.refresh_from_db()
    return webhook.reason if webhook.is_held else ""


@use_case
def correct(
    webhook_id: int,
    act: Act,
    *,
    order: Mapping[str, object],
    lines: Mapping[str, str] | None = None,
) -> None:
    """Places the order as staff have corrected it.

    `order` is the body of an API order request, and `lines` has each line's meaning, by its key.
    """
    sale = WebshopOrder(_edit_webhook(webhook_id, act), lines)
    if not sale.webhook.external_id:
        raise Refused("This webhook names no order. Take it as a phone order.")
    if sale.order:
        raise Refused(f"This is already order {sale.order}. Press Try again, then edit the order.")
    superseded = sale.webhooks.filter(order=None, status__in=Webhook.NOT_ACTED_ON)
    inbox.mark(superseded, Status.DONE, f"Corrected by {act.by}.")
    _place(sale, order_reader(retired_too=True)(order), Act(act.by, act.now))


def _edit_webhook(webhook_id: int, act: Act) -> Webhook:
    webhook = Webhook.objects.get(pk=webhook_id)
    workshop_services.start_edit(webhook, act.version)
    rules.REPLAY_WEBHOOK.check(webhook)
    return webhook


@use_case
def use_their_figures(webhook_id: int, act: Act) -> str:
    """For an order that an earlier release stored. Nobody is told. Returns what still differs."""
    webhook = Webhook.objects.get(pk=webhook_id)
    workshop_services.start_edit(webhook, act.version)
    rules.USE_THEIR_FIGURES.check(webhook)
    return webshop_money.adopt(webhook, Act(act.by, act.now))


@use_case
def use_all_their_figures(act: Act) -> int:
    """Returns how many orders still need attention."""
    listed = Webhook.objects.held().filter(money_differs=True)
    return sum(bool(webshop_money.adopt(webhook, act)) for webhook in listed)


@use_case_without_replan
def dismiss(webhook_id: int, act: Act) -> None:
    """Copies of one error that are waiting go together."""
    webhook = Webhook.objects.get(pk=webhook_id)
    workshop_services.start_edit(webhook, act.version)
    rules.DISMISS_WEBHOOK.check(webhook)
    alike = Webhook.objects.held().filter(source=webhook.source, external_id="", body=webhook.body)
    inbox.mark(alike | Webhook.objects.filter(pk=webhook_id), Status.DISMISSED, webhook.reason)
    event_log.record(
        act, webhook.order, Event.Kind.WEB_SHOP, f"Dismissed from the inbox: {webhook}."
    )


@use_case
def map_sku(act: Act, *, code: str, machine: str = "", extra: str = "") -> int:
    """With no machine's slug and no extra's SKU, the code is for goods that are not built here.

    The webhooks that were waiting to know what it means are processed again. Returns how many
    other orders were read under an earlier meaning, and now need a person's attention.
    """
    waiting, meanings = waiting_for_sku(code.casefold()), Sku.objects.meanings()
    old_extra = Sku.objects.extras().get(code.casefold(), "")
    sku = inbox.save_sku(
        code,
        Machine.objects.get(slug=machine) if machine else None,
        Extra.objects.get(sku=extra) if extra else None,
    )
    event_log.record(act, None, Event.Kind.CATALOGUE, f"SKU {sku} now means {sku.meaning}.")
    for webhook in waiting:
        # One may have dealt with another about the same order.
        if still_held := Webhook.objects.held().filter(pk=webhook.pk).first():
            _process(still_held, Act(WEB_SHOP_ACTOR, act.now))
    if sku.code in meanings and meanings[sku.code] == (machine or None) and old_extra == extra:
        return 0
    dealt_with = {webhook.external_id for webhook in waiting}
    return remapping.hold_affected(sku, dealt_with, act.now, was_extra=bool(old_extra))


@use_case_without_replan
def remove_sku(sku_id: int, act: Act) -> None:
    sku = Sku.objects.get(pk=sku_id)
    event_log.record(act, None, Event.Kind.CATALOGUE, f"SKU {sku} removed.")
    remapping.withdraw_notices(sku)
    inbox.remove_sku(sku)
