"""When a build may have a card that was set aside for another."""

from builds.models import Build, StressTest
from builds.stages import BEFORE_ANY_CHECK
from orders.models import Event
from stock.models import Card


def may_scan_card(build: Build) -> bool:
    return build.stage in BEFORE_ANY_CHECK


def is_under_suspicion(card: Card) -> bool:
    """It was in a test that failed, and neither a pass nor a person has cleared it since."""
    tests = StressTest.objects.filter(card=card).defer("readings").order_by("-id")
    failed_at = next((test.failed_at for test in tests if test.passed or test.failed_at), None)
    return bool(failed_at and not (card.cleared_at and card.cleared_at >= failed_at))


def refusal(build: Build, card: Card, holder: Build | None, *, used: bool = False) -> str:
    """Why `card`, which `holder` has now, cannot be recorded as the one in `build`.

    `used` says that someone has chosen to fit a card that a customer has had.
    """
    if not may_scan_card(build):
        return (
            f"{build} is past its memory check. Undo its stages first, so that it is checked again."
        )
    if not card.is_good:
        return f"Card {card} is {card.status}, so it must not be fitted."
    if holder and holder != build and is_under_suspicion(card):
        return f"Card {card} was in a failed test in {holder}. Say there whether it is faulty."
    if card.is_used and holder and holder != build:
        return f"Card {card} is a used one, and is recorded against {holder}. Take it out first."
    if card.is_used and not (holder or used):
        return f"Card {card} is a used one. Say that you mean to fit a used card."
    if holder is None or holder == build or not (holder.is_open and holder.is_started):
        return ""
    # Two builders may have picked up each other's cards.
    own = build.card
    if may_scan_card(holder) and own and not (own.is_used or is_under_suspicion(own)):
        return ""
    return f"Card {card} is recorded as fitted in {holder}. Check that machine first."


def build_with_spare_card(build: Build) -> Build | None:
    """For a build whose card failed, the build whose unfitted card it may take."""
    if build.card or not build.is_open or build.is_held or not (build.is_started or build.priority):
        return None
    spare = Build.objects.select_related("item__card", "item__order").with_spare_cards()
    behind = (b for b in spare if (-b.priority, b.pk) > (-build.priority, build.pk))
    return next(iter(spare) if build.is_started else behind, None)


def build_waiting_for_own(card: Card) -> Build | None:
    """For a card in quarantine, the machine that it came out of, if that has had no other since."""
    last = card.events.exclude(item=None).order_by("id").last()
    if card.status != Card.Status.QUARANTINED or not last or last.kind != Event.Kind.CARD_REMOVED:
        return None
    since = Event.objects.filter(item=last.item_id, id__gt=last.pk).exclude(card=None)
    waiting = Build.objects.open().filter(item=last.item_id, item__card=None)
    return None if since.exists() else waiting.first()
