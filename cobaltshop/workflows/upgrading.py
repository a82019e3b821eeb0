"""What an upgrade needs that a migration cannot do, because it takes today's rules."""

from datetime import datetime

from django.db.models import Max, Q

from cobaltshop.import_export.matching import batches
from cobaltshop.selectors import records
from cobaltshop.selectors.queue import Queue
from cobaltshop.workflows.steps import credits, payments, summaries, webshop_money
from cobaltshop.workflows.steps.locking import locked_shop
from cobaltshop.workflows.use_case import use_case_without_replan
from notifications.queries import call_rules
from orders.models import Order, Webhook
from orders.services import inbox
from returns.models import Return
from workshop.acts import Act


@use_case_without_replan
def fill_summaries(now: datetime) -> None:
    """It does not replan, so it moves no date and sends nothing."""
    for batch in batches(list(Order.objects.filter(machines=None).values_list("pk", flat=True))):
        summaries.store_afresh(batch)
    for order in records.orders().filter(_has_money_to_work_out()):
        payments.settle(order, Act.of_the_shop(now))
        credits.follow_returns(order, Act.of_the_shop(now))
        summaries.store_for_orders([order])
    _compare_web_orders()
    queue = Queue(locked_shop(), now)
    summaries.store_for_queue(queue, call_rules.for_queue(queue))


def _has_money_to_work_out() -> Q:
    """It was marked as paid before it had a price, or has a refund to pay with no amount."""
    due = Return.objects.refund_due().filter(refund_amount=None).values("item__order")
    was_marked = Q(paid_at__isnull=False, paid_amount=None, total__gt=0)
    return was_marked | Q(pk__in=due, paid_amount__gt=0)


def _compare_web_orders() -> None:
    """An earlier release left out delivery charges and refunds. No figure is changed here."""
    unread = Webhook.objects.filter(money_differs=None)
    handled = unread.exclude(order=None).exclude(
        status__in=[Webhook.Status.WAITING, Webhook.Status.ERASED]
    )
    for pk in list(handled.values("order").annotate(last=Max("id")).values_list("last", flat=True)):
        webshop_money.compare(Webhook.objects.get(pk=pk))
    inbox.note_money(unread, differs=False)
