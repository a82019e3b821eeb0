"""Lowering what is due: as goodwill, or for a machine that came back."""

from decimal import Decimal

from billing import services
from billing.models import Credit
from billing.queries import refunds
from cobaltshop.selectors import records
from cobaltshop.workflows.steps import documents
from cobaltshop.workflows.steps.locking import step
from orders.models import Event, Order
from orders.services import event_log
from returns import services as return_services
from returns.models import Return
from workshop.acts import Act
from workshop.calendar import local_date


@step
def give(order: Order, amount: Decimal, reason: str, act: Act, **about: Return | Credit) -> None:
    """A negative amount takes some back. `about` is the row's `for_return` or `undoes`."""
    credit = Credit(order=order, amount=amount, date=local_date(act.now), reason=reason, **about)
    credit.recorded_at = act.now
    services.add_credit(credit)
    event_log.record(act, order, Event.Kind.INVOICE, f"{credit}.", reason)
    documents.credit_excess(order, act, reason)


@step
def bring_to(order: Order, return_: Return, amount: Decimal, act: Act) -> None:
    """Adds the row that makes this the return's credit."""
    if difference := amount - refunds.credited_for(return_):
        give(order, difference, return_.title, act, for_return=return_)


@step
def follow_returns(order: Order, act: Act) -> None:
    """Until a refund is paid, its credit and its amount follow the order's prices and payments."""
    if not records.has_sent_any(order):
        return
    due = list(Return.objects.refund_due().filter(item__order=order).order_by("id"))
    for refund in list(refunds.work_out(order, due)) if due else []:
        bring_to(order, refund.return_, refund.credit, act)
        if refund.amount != refund.return_.refund_amount:
            return_services.update(refund.return_, refund_amount=refund.amount)
