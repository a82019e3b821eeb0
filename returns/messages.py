"""What a customer is told about a return."""

from datetime import datetime

from builds.messages.dates import machine_dates, with_dates
from cobaltshop.selectors.sample import sample_build
from notifications.content import Content, one_line
from notifications.message_kind import Draft, MessageKind
from notifications.models import Message
from orders.messages import balance_to_give, stating
from orders.models import Order
from returns import queries
from returns.models import Return
from workshop.models import Workshop

Kind = Message.Kind


def about_return(shop: Workshop, order: Order, return_: Return) -> Content:
    """Once there is work to do, the message gives its date."""
    item = next(each for each in order.items.all() if each.pk == return_.item_id)
    facts = {"return": return_, "item": item}
    plain, dated = (LOST, RESENDING) if return_.is_undelivered else (RETURN, REPAIR)
    if return_.status == Return.Status.IN_WORK:
        return with_dates(dated, shop, order, machine_dates(order), facts)
    balance = balance_to_give(order) if return_.outcome == Return.Outcome.REFUND else None
    return stating(balance, plain.to_customer(shop, order, (), balance=balance, **facts))


def news_of(return_: Return, shop: Workshop, *, in_brief: bool = False) -> str:
    """The message's own words, for the customer's page."""
    facts = {"return": return_, "item": return_.item, "shop": shop, "in_brief": in_brief}
    name = "undelivered" if return_.is_undelivered else "news"
    return one_line(f"returns/messages/partials/{name}.txt", **facts)


def _write(draft: Draft) -> Content:
    return about_return(draft.shop, draft.order, draft.needs(queries.latest_for(draft.item)))


def _is_needed(draft: Draft) -> bool:
    latest = queries.latest_for(draft.item)
    has_left = latest and latest.status == Return.Status.SENT_BACK
    return not (has_left or draft.has_newer())


def _sample(shop: Workshop, now: datetime, outcome: str = "", kind: str = "") -> list[Content]:
    build = sample_build(shop, now)
    return_ = Return(reference="CB-SAMPLE-R1", item=build.item, asked_at=now, booked_at=now)
    return_.kind, return_.outcome, return_.build = kind, outcome, build
    return_.work = build if outcome not in ("", Return.Outcome.REFUND) else None
    return [about_return(shop, build.order, return_)]


# A message that is waiting to go turns from the first into the second once work is queued.
RETURN = MessageKind(
    Kind.RETURN,
    template="returns/messages/return.txt",
    write=_write,
    is_needed=_is_needed,
    samples=_sample,
)
REPAIR = MessageKind(
    Kind.REPAIR,
    template="returns/messages/repair.txt",
    write=_write,
    is_needed=_is_needed,
    samples=lambda shop, now: _sample(shop, now, Return.Outcome.REPAIR),
)
LOST = MessageKind(
    Kind.LOST,
    template="returns/messages/undelivered.txt",
    write=_write,
    is_needed=_is_needed,
    samples=lambda shop, now: _sample(shop, now, Return.Outcome.REFUND, Return.Kind.LOST),
)
RESENDING = MessageKind(
    Kind.RESENDING,
    template="returns/messages/undelivered.txt",
    write=_write,
    is_needed=_is_needed,
    samples=lambda shop, now: _sample(shop, now, Return.Outcome.RESEND, Return.Kind.CAME_BACK),
)
