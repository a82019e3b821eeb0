"""What follows for an order's money from any edit to it."""

from datetime import datetime
from decimal import Decimal

from billing.queries import margins
from cobaltshop.selectors import records
from cobaltshop.selectors.balances import is_in_doubt
from cobaltshop.workflows.steps import credits, documents, notices, payments
from cobaltshop.workflows.steps.locking import current_changes, step
from notifications.models import Message
from orders import services as order_services
from orders.models import Order
from workshop.acts import Act


@step
def reconcile(order: Order, now: datetime) -> None:
    act = Act.of_the_shop(now)
    credits.follow_returns(order, act)
    documents.credit_excess(order, act)
    payments.settle(order, act)
    # A later change of cost must not rewrite the margin on a machine that has left.
    costs, left = margins.Costs(), (b.item for b in records.builds_of(order) if b.is_shipped)
    for item in left:
        if item.cost is None and not item.work and (cost := costs.of_parts(item)) is not None:
            order_services.update(item, {"cost": cost})


@step
def tell_new_total(order: Order, was: Decimal | None, now: datetime) -> None:
    """Unless another message gives it. A quote's changes are told by its next revision."""
    changes = current_changes()
    if order.worth in (was, None) or not order.confirmed_at or order.pk in changes.untold_order_ids:
        return
    if is_in_doubt(order) or records.is_past_sale(order) or order.is_erased:
        return

    def tell(queue: object) -> None:
        with_total = order.messages.exclude(total=None).exclude(status=Message.Status.WITHDRAWN)
        last = with_total.order_by("written_at", "id").last()
        # A message that is still waiting is written again when it goes.
        if not (last and (last.total == order.worth or last.status == Message.Status.PENDING)):
            cause = f"{order.pk}:{order.messages.count()}"
            notices.tell_customer(Message(kind=Message.Kind.TOTAL, cause=cause, order=order), now)

    changes.after_replan.append(tell)
