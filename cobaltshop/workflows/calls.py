"""The adviser's calls: taking an enquiry, recording an outcome and sending the morning list."""

from collections.abc import Sequence
from datetime import date, datetime
from decimal import Decimal

from cobaltshop.registry.messages import kind_of
from cobaltshop.selectors import records
from cobaltshop.workflows.steps import enquiries, machine_changes
from cobaltshop.workflows.steps.editing import edit_item, edit_order
from cobaltshop.workflows.steps.locking import locked_shop
from cobaltshop.workflows.use_case import use_case, use_case_without_replan
from notifications import messages as notification_messages
from notifications.models import Call, Message, Reply
from notifications.queries import call_lists, call_rules
from notifications.services import calls, outbox, replies
from orders.drafts import Contact
from orders.models import Event, OrderItem
from orders.services import event_log
from sizing.assessor import Assessor
from sizing.workload import Workload
from workshop import services as workshop_services
from workshop.acts import Act
from workshop.calendar import local_date, written
from workshop.errors import Invalid, Refused

Outcome = Call.Outcome
FURTHEST_CALL_DAYS = 5 * 366


@use_case
def resolve_call(
    call_id: int,
    act: Act,
    *,
    outcome: Call.Outcome,
    note: str = "",
    machine: str = "",
    price: Decimal | None = None,
    anyway: bool = False,
) -> bool:
    """Returns whether a switch has left the machine held, and so the call open.

    `anyway` says that they want the new model even if their job will not run on that either.
    """
    call = Call.objects.get(pk=call_id)
    workshop_services.start_edit(call, act.version)
    calls.resolve(call, outcome, note, locked_shop().calendar, act.now)
    text = f"Call ({call.get_reason_display().lower()}): {outcome.label.lower()}."
    event_log.record(
        act, call.item or call.order, Event.Kind.CALL, text, note if call.order else ""
    )
    if call.reason == Call.Reason.SIZING and call.item_id and outcome != Outcome.NO_ANSWER:
        unversioned = Act(act.by, act.now)
        alike = _alike(edit_item(call.item_id, unversioned))
        if outcome == Outcome.SWITCH:
            for item in alike:
                machine_changes.switch_model(item, machine, note, price, act, tell=item is alike[0])
        is_held = _settle_sizing(alike, outcome, note, act, anyway=anyway)
        if is_held:
            calls.reopen(call, act.now)
        return is_held
    if outcome == Outcome.SWITCH:
        raise Invalid({"outcome": "Only a sizing call can switch the machine."})
    return False


def _alike(item: OrderItem) -> list[OrderItem]:
    """The machine, and the others on its order that share its call."""
    others = [
        each
        for each in records.items_in_shop(item.order)
        if each != item and each.sizing.needs_call and each.sizing.question == item.sizing.question
    ]
    for each in others:
        workshop_services.start_edit(each, None)
    return [item, *others]


def _settle_sizing(
    items: Sequence[OrderItem], outcome: Call.Outcome, note: str, act: Act, *, anyway: bool
) -> bool:
    """A job that will not run is built only if they say so. Returns whether it is still held."""
    if items[0].sizing.holds and outcome == Outcome.DONE:
        raise Refused("This machine is held. Say whether they keep it or switch to the other.")
    if outcome == Outcome.KEEP or anyway or not items[0].sizing.holds:
        for item in items:
            machine_changes.agree_sizing(
                item, note or f"The customer chose the {item.machine}.", act
            )
    return items[0].sizing.holds


@use_case_without_replan
def note_conversation(call_id: int, act: Act, *, note: str = "") -> None:
    """Keeps what the adviser has typed, before they go on to take an order or a workload."""
    calls.note_conversation(Call.objects.get(pk=call_id), note, act.now)


@use_case_without_replan
def add_note(call_id: int, act: Act, *, note: str) -> None:
    calls.add_note(Call.objects.get(pk=call_id), note)


@use_case
def add_call(order_id: int, act: Act, *, due_date: date, about: str) -> None:
    """A call that staff want to make on that day."""
    order, today = edit_order(order_id, act), local_date(act.now)
    if due_date < today:
        raise Invalid({"due_date": "That day has passed."})
    if (due_date - today).days > FURTHEST_CALL_DAYS:
        raise Invalid({"due_date": "That is more than five years away. Check the year."})
    calendar = locked_shop().calendar
    call = calls.schedule(Call.Reason.REMINDER, order, about, due_date, calendar, act.now)
    text = f"Call added for {written(local_date(call.due_at))}."
    event_log.record(act, order, Event.Kind.CALL, text, about)


@use_case_without_replan
def ask_for_call(who: Contact, said: str, workload: Workload, now: datetime) -> Call:
    shop = locked_shop()
    script = call_rules.script_for_enquiry(workload, Assessor(shop)(workload, None))
    call = enquiries.hear(who, script, said, now, workload=workload.as_dict())
    if not call.replies.filter(body=said).exists():
        sender = {"sender": who.email, "sender_name": who.name, "phone": who.phone}
        key = f"page:{call.pk}:{call.version}"
        replies.save(key, now, channel=Reply.Channel.PAGE, call=call, body=said, **sender)
    return call


@use_case_without_replan
def send_digest(now: datetime) -> None:
    """Emails the adviser once each working day. A call is listed until it is closed."""
    shop, today = locked_shop(), local_date(now)
    cause = f"digest:{today}"
    if shop.calendar.next_open(now) != now or Message.objects.filter(cause=cause).exists():
        return
    if groups := call_lists.for_morning_email(shop, today):
        about = Message(kind=Message.Kind.DIGEST, cause=cause)
        outbox.post(
            about,
            notification_messages.digest(shop, groups),
            kind_of(about).addresses(about, shop),
            now,
        )
