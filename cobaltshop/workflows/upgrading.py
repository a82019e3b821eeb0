"""What an upgrade needs that a migration cannot do, because it takes today's rules."""

from datetime import datetime

from cobaltshop.import_export.matching import batches
from cobaltshop.selectors.queue import Queue
from cobaltshop.workflows.steps import summaries
from cobaltshop.workflows.steps.locking import locked_shop
from cobaltshop.workflows.use_case import use_case_without_replan
from notifications.queries import call_rules
from orders.models import Order


@use_case_without_replan
def fill_summaries(now: datetime) -> None:
    """It does not replan, so it moves no date and sends nothing."""
    for batch in batches(list(Order.objects.filter(machines=None).values_list("pk", flat=True))):
        summaries.store_afresh(batch)
    queue = Queue(locked_shop(), now)
    summaries.store_for_queue(queue, call_rules.for_queue(queue))
