"""News of a machine's date. Other messages that give dates start from `with_dates`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime

from builds.delays import Cause, Delays
from builds.models import Build
from builds.queries import dates_told
from cobaltshop.selectors import records
from cobaltshop.selectors.sample import sample_build
from notifications.content import Content, Link
from notifications.message_kind import Draft, MessageKind
from notifications.models import Message
from orders.models import Order, OrderItem
from workshop.models import Workshop

Kind = Message.Kind


@dataclass(frozen=True)
class MachineDate:
    """One machine's line in a message about dates."""

    build: Build
    day: date | None
    delayed: bool
    # It is still late, but less so than the customer was last told.
    sooner: bool


def date_notice(shop: Workshop, order: Order, last_delay: Message | None) -> Content:
    """News of a delay if any machine is late. Otherwise, of a first date or of a delay's end."""
    machines = machine_dates(order, last_delay)
    late = [machine for machine in machines if machine.delayed]
    facts = {
        "first_late": late[0].build if late else None,
        "all_sooner": all(machine.sooner for machine in late),
        "back_on_time": last_delay is not None and all(machine.day for machine in machines),
        "is_new_promise": any(m.day and m.build.promise.replaces_one_given for m in machines),
        "any_date": any(machine.day for machine in machines),
    }
    return with_dates(DELAYED if late else SCHEDULED, shop, order, machines, facts)


def _last_delay_told(message: Message, order: Order) -> Message | None:
    """The delay notice that this one follows. An unsaved message has no recipient yet."""
    theirs = order.messages.filter(kind__in=Message.DATE_NOTICES).customer_may_know_of()
    if message.pk:
        theirs = theirs.filter(recipient=message.recipient).exclude(pk=message.pk)
    last = theirs.first()
    return last if last and last.kind == Kind.DELAYED else None


def machine_dates(order: Order, last_delay: Message | None = None) -> list[MachineDate]:
    machines = []
    # "Sooner than we said" is untrue if what we said never reached them.
    last_delay = None if last_delay and last_delay.status == Message.Status.FAILED else last_delay
    for build in records.builds_in_shop(order):
        day, told = build.date_to_give, last_delay and last_delay.dates.get(str(build.item_id))
        sooner = bool(day and told and day < date.fromisoformat(told))
        machines.append(MachineDate(build, day, dates_told.is_delayed(build), sooner))
    return machines


def with_dates(
    kind: MessageKind,
    shop: Workshop,
    order: Order,
    machines: Sequence[MachineDate],
    facts: Mapping[str, object],
    links: Sequence[Link] = (),
) -> Content:
    days = sorted({machine.day for machine in machines if machine.day})
    undated = sum(machine.day is None for machine in machines)
    summary = {"days": days, "undated": undated, "any_late": any(m.delayed for m in machines)}
    works = {machine.build.item.work for machine in machines}
    # News of a repair alone must not read as though the order itself were late.
    noun = works.pop() if len(works) == 1 and OrderItem.Work.RESEND not in works else ""
    names = {
        "noun": noun or "order",
        "about": f"{noun} for order {order}" if noun else f"order {order}",
    }
    content = kind.to_customer(shop, order, links, machines=machines, **summary, **names, **facts)
    return replace(content, dates=dates_told.dates_of(order))


def _write(draft: Draft) -> Content:
    return date_notice(draft.shop, draft.order, _last_delay_told(draft.message, draft.order))


def _is_news(draft: Draft) -> bool:
    return dates_told.dates_are_news(draft.message, draft.order)


def _samples_of_a_delay(shop: Workshop, now: datetime) -> list[Content]:
    late, on_time = sample_build(shop, now, days=8), sample_build(shop, now)
    late.delay_record = Delays(lost=((Cause.LATE_CARD, 3),)).as_dict()
    return [
        date_notice(shop, late.order, None),
        date_notice(shop, on_time.order, last_delay=Message(kind=Kind.DELAYED)),
    ]


# These two turn into one another, according to whether any machine is late when they go.
SCHEDULED = MessageKind(
    Kind.SCHEDULED,
    template="builds/messages/scheduled.txt",
    write=_write,
    is_needed=_is_news,
    samples=lambda shop, now: [date_notice(shop, sample_build(shop, now).order, None)],
)
DELAYED = MessageKind(
    Kind.DELAYED,
    template="builds/messages/delayed.txt",
    write=_write,
    is_needed=_is_news,
    urgent_news="of a delay",
    samples=_samples_of_a_delay,
)
