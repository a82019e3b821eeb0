"""Replanning the queue: cards, dates, promises, delay notices and the calls about them."""

from datetime import datetime

from builds.models import Build
from builds.planning.supplies import IN_STOCK
from builds.queries import delay_causes
from builds.services import dates, moves
from cobaltshop.selectors.queue import Queue
from cobaltshop.workflows.steps import cards, collections, date_news, parts, summaries
from cobaltshop.workflows.steps.locking import current_changes, locked_shop, step
from notifications.models import Call
from notifications.queries import call_rules
from notifications.services import calls
from orders.models import Event
from orders.services import event_log
from workshop.acts import Act


@step
def replan(now: datetime) -> list[Build]:
    """Returns the queue, with its new dates. `@use_case` calls this, so nothing else has to."""
    act = Act.of_the_shop(now)
    queue = Queue(locked_shop(), now)
    events = [*_end_holds(queue, act), *_hand_out(queue, act)]
    to_tell = collections.update(queue)
    slots, lead_time = queue.plan_with_lead_time()
    promises = queue.first_promises(slots)
    cause = current_changes().cause_of_delay
    delays = {b.pk: delay_causes.updated_delays(queue, b, slots[b.pk], cause) for b in queue.builds}
    dates.store_plan(queue.builds, slots, promises, delays)
    dates.store_lead_time(lead_time)
    events += date_news.announce(queue, {pk: day for pk, (day, _) in promises.items()}, act)
    for order_id in to_tell:
        collections.announce(order_id, now)
    existing = Call.objects.filter(reason__in=call_rules.ABOUT_THE_QUEUE)
    needed = list(call_rules.for_queue(queue))
    calls.reconcile(existing, needed, queue.shop.calendar, now)
    summaries.store_for_queue(queue, needed)
    event_log.record_all(events)
    return queue.builds


def _end_holds(queue: Queue, act: Act) -> list[Event]:
    ended = [b for b in queue.builds if b.hold_until and b.hold_until <= queue.today]
    if ended:
        moves.end_holds(ended)
    text = "The hold reached its end date."
    return [event_log.entry(act, build.item, Event.Kind.RELEASED, text) for build in ended]


def _hand_out(queue: Queue, act: Act) -> list[Event]:
    """Puts cards, and the parts that started builds are owed, where the forecast has them."""
    if all(build.card and not build.parts_owed for build in queue.builds):
        return []
    kits = queue.kits()
    for build in queue.builds:
        if build.parts_owed and kits[build.pk].last_part[0] == IN_STOCK:
            parts.fit_what_is_owed(build, queue.parts, act)
    gets_one = {build.pk for build in queue.builds if kits[build.pk].card == IN_STOCK}
    takers = [build for build in queue.builds if build.pk in gets_one and not build.card]
    lenders = [build for build in queue.builds if build.card and build.pk not in gets_one]
    lent, events = cards.take_from_waiting(lenders, act)
    queue.free_cards += lent
    pairs = list(zip(queue.free_cards, takers, strict=False))
    del queue.free_cards[: len(pairs)]
    return events + cards.give_cards(pairs, act)
