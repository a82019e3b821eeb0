"""A customer's right to see what the shop holds about them, and to have it erased."""

from collections.abc import Collection
from datetime import datetime
from typing import Any

from django.db.models import QuerySet

from billing import services as billing_services
from billing.models import YEARS_KEPT, Document
from builds.services import erasure as build_erasure
from cobaltshop.workflows.steps.locking import locked, locked_shop
from cobaltshop.workflows.use_case import use_case_without_replan
from notifications.models import Call, Reply
from notifications.services import erasure as message_erasure
from notifications.services import replies
from orders.models import Customer, Event, Order, Webhook
from orders.queries.personal_data import EnquirerData, PersonalData
from orders.services import erasure as order_erasure
from orders.services import event_log, files, inbox
from returns import services as return_services
from shipping.services import shipments
from sizing.assessor import Assessor
from sizing.services import erasure as sizing_erasure
from stock.services import erasure as stock_erasure
from workshop import services as workshop_services
from workshop.acts import Act
from workshop.calendar import local_date
from workshop.errors import Refused
from workshop.models import Erasure


@use_case_without_replan
def export_customer(customer_id: int, act: Act) -> dict[str, Any]:
    data = PersonalData(Customer.objects.get(pk=customer_id))
    event_log.record(
        act, None, Event.Kind.EXPORT, f"Customer {customer_id}'s personal data was exported."
    )
    return data.as_dict(act.now)


@use_case_without_replan
def erase_customer(customer_id: int, act: Act) -> None:
    """Doing it again is harmless, and clears whatever staff have typed since."""
    data = PersonalData(Customer.objects.get(pk=customer_id))
    _require_settled(data)
    _erase_customer(data, act)


def _erase_customer(data: PersonalData, act: Act) -> None:
    _remember(data.orders, data.webhooks)
    inbox.erase(data.webhooks)
    _erase_conversation(data, act.now)
    build_erasure.erase(data.builds)
    shipments.erase(data.shipments)
    return_services.erase(data.returns)
    stock_erasure.erase(data.cards, data.mention)
    sizing_erasure.erase(data.sizings, Assessor(locked_shop()))
    order_erasure.erase(data.customer, data.events, act.now)
    billing_services.erase([order.pk for order in data.orders])
    billing_services.erase_documents(data.documents.filter(kind=Document.Kind.PRO_FORMA), act.now)
    billing_services.erase_documents(data.documents.past_keeping(local_date(act.now)), act.now)
    # A warning or a return address may name them.
    workshop_services.delete_submissions(until=act.now)
    text = "The customer's personal data was erased."
    kept = f" Its invoices and credit notes are kept for {YEARS_KEPT} years, and erased then."
    event_log.record_all(
        event_log.entry(act, order, Event.Kind.ERASED, text + kept * order.is_invoiced_here)
        for order in data.orders
    )


def _erase_conversation(data: PersonalData | EnquirerData, now: datetime) -> None:
    _remember(data.calls.filter(reason=Call.Reason.ENQUIRY), data.replies)
    workshop_services.blank_api_replies()
    files.erase(data.files)
    replies.erase(data.replies)
    message_erasure.erase_messages(data.messages)
    message_erasure.erase_calls(data.calls, now)
    message_erasure.forget_opt_outs(data.opt_outs)


@use_case_without_replan
def export_enquirer(call_id: int, act: Act) -> dict[str, Any]:
    data = EnquirerData(Call.objects.get(pk=call_id, order=None))
    event_log.record(act, None, Event.Kind.EXPORT, "An enquirer's personal data was exported.")
    return data.as_dict(act.now)


@use_case_without_replan
def erase_enquirer(call_id: int, act: Act) -> None:
    call = Call.objects.get(pk=call_id)
    if call.order:
        raise Refused(f"They have ordered since ({call.order}). Erase the customer instead.")
    _erase_conversation(EnquirerData(call), act.now)
    workshop_services.delete_submissions(until=act.now)
    event_log.record(act, None, Event.Kind.ERASED, "An enquirer's personal data was erased.")


def forget_strangers(now: datetime) -> None:
    old = Reply.objects.from_strangers().filter(received_at__lt=now - Reply.STRANGERS_KEPT_FOR)
    if old.filter(is_kept=False).exists():
        with locked():
            replies.forget_strangers(now)


def erase_old_invoices(now: datetime) -> None:
    """Those of erased customers, once the law has finished with them."""
    theirs = Document.objects.filter(order__customer__erased_at__isnull=False, erased_at=None)
    if (due := theirs.past_keeping(local_date(now))).exists():
        with locked():
            billing_services.erase_documents(due, now)


def _require_settled(data: PersonalData) -> None:
    if still_open := [str(order) for order in data.orders if order.is_open]:
        advice = "Dispatch or cancel that first, or mark its quote as lost."
        raise Refused(f"Still open: {', '.join(still_open)}. {advice}")
    if return_ := data.returns.open().first():
        raise Refused(f"Their return {return_} is still open. Finish or cancel that first.")
    if webhook := data.webhooks.filter(status__in=Webhook.UNSETTLED, order=None).first():
        raise Refused(f"{webhook} is theirs, and is still in the inbox. Take or dismiss it first.")


@use_case_without_replan
def erase_sale(webhook_id: int, act: Act) -> None:
    """For a buyer who never became a customer here."""
    webhook = Webhook.objects.get(pk=webhook_id)
    webhooks = Webhook.objects.about_the_same_sale(webhook)
    if webhooks.exclude(order=None).exists():
        raise Refused("This became an order. Erase its customer instead.")
    if webhooks.filter(status__in=Webhook.UNSETTLED).exists():
        raise Refused("A webhook about this order is still in the inbox. Dismiss it first.")
    _remember(webhooks)
    inbox.erase(webhooks)
    event_log.record(
        act, None, Event.Kind.ERASED, f"What the web shop sent about {webhook} was erased."
    )


def _keys(rows: QuerySet[Any]) -> dict[str, int]:
    """Each row's id, by the key that stands for it in the record of erasures."""
    made_at = {Order: "placed_at", Call: "raised_at"}.get(rows.model, "received_at")
    kind = rows.model._meta.label_lower
    return {Erasure.key_of(kind, pk, at): pk for pk, at in rows.values_list("pk", made_at)}


def _remember(*erased: QuerySet[Any]) -> None:
    workshop_services.record_erasures(key for rows in erased for key in _keys(rows))


def erase_again(keys: Collection[str], act: Act) -> int:
    """For a shop that was restored to before these erasures. Returns how many people it finds.

    An order that was still open then stays open, for staff to say what became of it.
    """
    new = set(keys) - set(Erasure.objects.values_list("key", flat=True))

    def among(rows: QuerySet[Any]) -> QuerySet[Any]:
        return rows.filter(pk__in=[pk for key, pk in _keys(rows).items() if key in new])

    if not new:
        return 0
    with locked():
        people = list(Customer.objects.filter(orders__in=among(Order.objects.all())).distinct())
        for customer in people:
            _erase_customer(PersonalData(customer), act)
        enquirers = among(Call.objects.filter(order=None).exclude(name="", phone="", email=""))
        count = len(people) + len({(each.email, each.phone) for each in enquirers})
        for call in enquirers:
            _erase_conversation(EnquirerData(call), act.now)
        replies.erase(among(Reply.objects.shown()))
        inbox.erase(among(Webhook.objects.all()))
        workshop_services.record_erasures(new)
    return count
