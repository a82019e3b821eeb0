"""Checks what lists show against the facts that it was worked out from."""

from django.utils import timezone

from builds.models import Build, LeadTime
from cobaltshop.selectors import records, summaries
from cobaltshop.selectors.bills import bill_of
from cobaltshop.selectors.queue import Queue
from notifications.models import Call
from notifications.queries import call_rules
from shipping.queries import dispatch_gate
from workshop.models import Workshop


def check_summaries(now=None):
    """The passing of time alone changes nothing until the next replan, so that is the default."""
    last_plan = LeadTime.objects.first()
    queue = Queue(
        Workshop.objects.get(), now or (last_plan and last_plan.planned_at) or timezone.now()
    )
    calls = (c for c in call_rules.for_queue(queue) if c.reason == Call.Reason.DATE_AT_RISK)
    risks = {call.order_id: call.cause for call in calls}
    for order in records.orders():
        items, here = list(order.items.all()), records.builds_in_shop(order)
        for item in items:
            _same(item, summaries.of_item(item))
        _same(order, summaries.of_sale(items, bill_of(order)))
        _same(order, summaries.of_money(order, bill_of(order)))
        here.sort(key=lambda build: (-build.priority, build.pk))
        for build in here:
            _same(build, summaries.of_build(build, here, queue, risks.get(order.pk, frozenset())))
            if build.place == Build.Place.LEAVING:
                going = [each.pk for each in dispatch_gate.ready_builds(order)]
                refusal = dispatch_gate.refusal(build, queue.today, going)
                assert bool(build.blocker) == bool(refusal), (build, build.blocker, refusal)
        if here:
            _same(order, summaries.of_queued(here))


def _same(record, fresh):
    assert {name: getattr(record, name) for name in fresh} == fresh, record
