"""What may be done about a return or a claim, and when."""

from dataclasses import dataclass

from builds.models import Build
from orders.models import OrderItem
from returns.models import Claim, CourierClaim, Return
from stock.models import Card
from workshop.declarations.allowed import Allowed

Outcome, Status = Return.Outcome, Return.Status


@dataclass(frozen=True)
class Decision:
    """What one outcome of a return does."""

    # How staff are offered it.
    label: str
    work: OrderItem.Work | None = None
    shop_keeps_machine: bool = False


# An outcome without work also needs its status, in `Return.status`.
DECISIONS: dict[str, Decision] = {
    Outcome.REPAIR: Decision(
        "Repair it: it joins the queue with its own card and parts", OrderItem.Work.REPAIR
    ),
    Outcome.REPLACE: Decision(
        "Replace it: a new machine joins the queue, and we keep this one",
        OrderItem.Work.REPLACEMENT,
        shop_keeps_machine=True,
    ),
    Outcome.REFUND: Decision("Refund it: we keep the machine", shop_keeps_machine=True),
    Outcome.NO_FAULT: Decision(
        "No fault found: it is tested again, and goes back", OrderItem.Work.RETEST
    ),
    Outcome.RESEND: Decision("Send it again, after a final check", OrderItem.Work.RESEND),
}
_IF_LOST: dict[str, Decision] = {
    Outcome.REPLACE: Decision("Build them another", OrderItem.Work.REPLACEMENT),
    Outcome.REFUND: Decision("Refund them"),
}


def decisions_for(kind: str) -> dict[str, Decision]:
    if kind == Return.Kind.LOST:
        return _IF_LOST
    is_unopened = kind == Return.Kind.CAME_BACK
    return {k: each for k, each in DECISIONS.items() if is_unopened or k != Outcome.RESEND}


def _while(*statuses: Return.Status) -> Allowed[Return]:
    return Allowed(
        lambda return_: return_.status in statuses,
        lambda return_: f"That cannot be done now. {return_}: {return_.status.label.lower()}.",
    )


ACCEPT = _while(Status.REQUESTED)
RECEIVE = _while(Status.REQUESTED, Status.BOOKED)
UNDO_RECEIPT = _while(Status.RECEIVED)
CANCEL = _while(Status.REQUESTED, Status.BOOKED, Status.RECEIVED)
# A decision can be changed until the machine has left or the refund is paid.
DECIDE = _while(Status.RECEIVED, Status.IN_WORK, Status.REFUND_DUE)
MARK_REFUNDED = _while(Status.REFUND_DUE)
TAKE_BACK = Allowed[Return](
    lambda return_: return_.is_undelivered and DECIDE(return_),
    "Only a parcel that was said to be undelivered, and has not been made good, can be taken back.",
)
MAY_HAVE_ARRIVED = Allowed[Build](
    lambda build: not ((own := _own_return(build)) and own.is_undelivered),
    "{0} is recorded as undelivered. Take that back first.",
)
REOPEN_CLAIM = Allowed[Claim](
    lambda claim: claim.outcome and claim.card.status == Card.Status.RETURNED,
    "Only a claim that someone settled, for a card that is still away, can be opened again.",
)
CHANGE_COURIER_CLAIM = Allowed[CourierClaim](
    lambda claim: not claim.outcome, "This claim is already settled."
)
REOPEN_COURIER_CLAIM = Allowed[CourierClaim](
    lambda claim: claim.outcome and not claim.loss.cancelled_at,
    "This claim is open, or its parcel was found.",
)
CHANGE_CLAIM = Allowed[Claim](
    lambda claim: claim.is_owed, "This claim is already settled: {0.status}."
)


def refusal(build: Build) -> str:
    """Why no return can be booked on it, or an empty string."""
    if not build.is_shipped:
        return f"{build} has not left the shop, so it cannot come back."
    for earlier in build.item.as_sold.returns.not_cancelled().select_related("work"):
        if earlier.outcome == Return.Outcome.REFUND:
            return f"This machine was taken back for a refund, as {earlier}."
        if earlier.is_open and earlier.is_undelivered:
            return f"This machine has not reached its customer: see {earlier}."
        if earlier.is_open:
            return f"This machine already has a return, {earlier}."
    return ""


def refusal_as_undelivered(build: Build) -> str:
    """Why it cannot be said to be lost or to have come back. Even "delivered" can be wrong."""
    if not build.is_shipped or build.was_collected or build.is_past_sale:
        return f"{build} did not leave with a courier."
    if own := _own_return(build):
        return f"{build} is already dealt with, as {own}."
    return ""


def may_book(build: Build) -> bool:
    """The answer of `refusal`, which needs its query only if this build has come back before."""
    return build.is_shipped and not (_own_return(build) and refusal(build))


def refusal_of_known_card(card: Card) -> str:
    """A past sale's card that the shop has on record is most likely another one, mis-scanned."""
    if not card.is_on_shelf:
        return f"Card {card} is already here, and is {card.status}."
    where = f"reserved for {card.item}" if card.item else "on the shelf"
    return (
        f"Card {card} is recorded as new, and {where}. Check the sticker. If it really is in this "
        "machine, press Remove card entered by mistake on its page first."
    )


def refusal_to_change_dispatch(build: Build) -> str:
    if build.is_past_sale:
        return f"{build} was imported as a past sale, so the record of its dispatch is the sheet's."
    if return_ := _own_return(build):
        return (
            f"{build} has a return, {return_}, so the record of its dispatch cannot be changed."
            if not return_.is_undelivered
            else f"{build} is recorded as undelivered, as {return_}. Take that back first."
        )
    return ""


def _own_return(build: Build) -> Return | None:
    # Reading them all lets a page that shows many machines fetch their returns in one query.
    came_back = build.returns.all() if build.is_shipped else []
    return next((each for each in came_back if not each.cancelled_at), None)
