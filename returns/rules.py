"""What may be done about a return or a claim, and when."""

from builds.models import Build
from returns import queries
from returns.models import Return
from stock.models import Card


def refusal(build: Build) -> str:
    """Why no return can be booked on it, or an empty string."""
    if not build.is_shipped:
        return f"{build} has not left the shop, so it cannot come back."
    for earlier in queries.returns().standing().filter(item=queries.sold_item(build)):
        if earlier.outcome == Return.Outcome.REFUND:
            return f"This machine was taken back for a refund, as {earlier}."
        if earlier.is_open:
            return f"This machine already has a return, {earlier}."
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
    if found := _own_return(build):
        return f"{build} has a return, {found}, so the record of its dispatch cannot be changed."
    return ""


def _own_return(build: Build) -> Return | None:
    # Reading them all lets a page that shows many machines fetch their returns in one query.
    came_back = build.returns.all() if build.is_shipped else []
    return next((each for each in came_back if not each.cancelled_at), None)
