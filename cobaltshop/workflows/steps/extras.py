"""Changing a machine's extras and its workshop note, and telling whoever is building it."""

from collections import Counter
from collections.abc import Sequence

from builds.delays import Cause
from builds.services import checks, moves
from builds.stages import Stage
from cobaltshop.selectors import records
from cobaltshop.selectors.parts import CountedParts
from cobaltshop.workflows.steps import machine_changes, parts
from cobaltshop.workflows.steps.locking import step
from orders import extras
from orders import services as order_services
from orders.drafts import ExtraDraft
from orders.models import Event, Extra, OrderItem
from orders.services import event_log
from workshop.acts import Act
from workshop.errors import Refused
from workshop.money import pounds


@step
def change(item: OrderItem, wanted: Sequence[ExtraDraft], note: str, act: Act) -> None:
    if not records.is_in_shop(item):
        raise Refused(f"{item} has been dispatched or cancelled.")
    had, old_note, hardware = item.sold_extras, item.workshop_note, _hardware(item)
    sold = extras.as_sold(wanted, Extra.objects.finder(), item.extras)
    with parts.following_change(item, "The extra was taken off.", act):
        order_services.update(item, {"extras": sold, "workshop_note": note})
    before, after = (Counter(each.name for each in held) for held in (had, item.sold_extras))
    names = [name for name in before | after if before[name] != after[name]]
    news = [_described(name, before[name], after[name]) for name in names]
    if note != old_note:
        news.append("Workshop note changed." if note else "Workshop note removed.")
    if news:
        was = f"The note was: {old_note}" if old_note and note != old_note else ""
        event_log.record(act, item, Event.Kind.EXTRAS, " ".join(news), was)
        _put_in_front_of_builder(item, " ".join(news), act, is_opened=_hardware(item) != hardware)
        if item.effect("ram_gb") != hardware[0] and item.sizing.workload:
            machine_changes.assess_by_todays_rules(item, act)
    elif had != item.sold_extras:
        prices = ", ".join(f"{each.name} {pounds(each.price)}" for each in item.sold_extras)
        event_log.record(act, item, Event.Kind.PRICE, f"Extras' prices changed to: {prices}.")


def _hardware(item: OrderItem) -> tuple[int | None, Counter[str]]:
    """All that the shop knows to be inside it."""
    return item.effect("ram_gb"), CountedParts().for_item(item)


def _described(name: str, was: int, now: int) -> str:
    if was + now == 1:
        return f"Extra {'added' if now else 'removed'}: {name}."
    return f"{name}: it had {was or 'none'}, and must now have {now or 'none'}."


def _put_in_front_of_builder(item: OrderItem, news: str, act: Act, *, is_opened: bool) -> None:
    build = records.build_of(item)
    if build is None or not build.is_started:
        return
    moves.flag_change(build, news)
    if is_opened and build.stage != Stage.ASSEMBLY:
        checks.void(build, Cause.PART_CHANGED, "Its extras changed.", act)
        event_log.record(act, item, Event.Kind.PART, "A part changes, so both checks start again.")
    elif build.stage == Stage.READY:
        moves.step_back(build)
        text = "It was packed before this change, so it needs its final check again."
        event_log.record(act, item, Event.Kind.UNDONE, text)
