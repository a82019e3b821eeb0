"""When a build may be held or reworked. `builds/stages.py` has the moves forward."""

from collections.abc import Callable

from builds.models import Build, StressTest
from orders.models import Event
from stock.models import Card
from workshop.declarations.allowed import Allowed


def _if_open(why: str) -> Callable[[Build], str]:
    return lambda build: f"{build} {why if build.is_open else f'is already {build.stage}'}."


def _why_not_release(build: Build) -> str:
    why = "is held until its sizing call is resolved" if build.is_held else "is not on hold"
    return f"{build} {why}."


def _has_idle_card(build: Build) -> bool:
    return bool(build.is_held and build.card and build.card.status == Card.Status.RESERVED)


def _why_not_pass_on(build: Build) -> str:
    if _has_idle_card(build):
        return f"Card {build.card} is a used one, so someone must choose its next machine."
    return "Only a held build's card can be passed on, and only before it is fitted."


def was_just_swapped(build: Build, part_name: str = "") -> bool:
    """It has not been assembled again since, so a second report may be of the same fault."""
    events = build.item.events.order_by("id")
    swap = events.filter(
        kind=Event.Kind.PART, text__contains=f"({part_name})" if part_name else "("
    ).last()
    return bool(swap and not events.filter(kind=Event.Kind.STAGE, id__gt=swap.pk).exists())


HOLD = Allowed[Build](
    lambda build: build.is_open and not build.hold_reason, _if_open("is already on hold")
)
CHANGE_END_OF_HOLD = Allowed[Build](
    lambda build: build.hold_reason, "{0} has not been put on hold by staff."
)
RELEASE = Allowed[Build](lambda build: build.hold_reason, _why_not_release)
PASS_CARD_ON = Allowed[Build](
    lambda build: _has_idle_card(build) and build.card and not build.card.is_used, _why_not_pass_on
)
SWAP_CARD = Allowed[Build](
    lambda build: build.is_open and build.card, "{0} has no card in the workshop to swap."
)
SWAP_PART = Allowed[Build](
    lambda build: build.is_open and build.is_started,
    _if_open("has not been started, so it has no parts to swap"),
)
READ_CHANGE = Allowed[Build](lambda build: build.unread_change, "{0} has no change to read.")
TAKE_BACK_RESULT = Allowed[StressTest](
    lambda test: test == test.build.result_to_undo,
    "Only the last result can be taken back, and only if it was entered by hand.",
)
