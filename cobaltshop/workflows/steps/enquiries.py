"""Someone has written to the shop, and is waiting for an answer."""

from collections.abc import Mapping
from datetime import datetime

from cobaltshop.workflows.steps import alerts
from cobaltshop.workflows.steps.locking import locked_shop, step
from notifications.models import Call
from notifications.services import calls
from orders.drafts import Contact
from orders.models import Order
from workshop import limits
from workshop import services as workshop_services


@step
def hear(
    who: Contact,
    script: str,
    said: str,
    now: datetime,
    *,
    order: Order | None = None,
    workload: Mapping[str, object] | None = None,
) -> Call:
    """Past the hourly limit of alerts, it still joins the list and waits for the morning email."""
    calendar = locked_shop().calendar
    call, is_news = calls.record_enquiry(
        who, script, said, calendar, now, order=order, workload=workload
    )
    theirs = Call.objects.filter(order__customer=order.customer_id) if order else None
    calls.try_again_now(Call.objects.filter(pk=call.pk) if theirs is None else theirs, now)
    # One alert that has yet to go says all that a second would.
    is_due = is_news and not call.messages.unfinished().exists()
    if is_due and workshop_services.consume_rate_limit(limits.ENQUIRY_ALERTS, "adviser", now):
        alerts.alert_adviser(call, now, str(call.version))
    return call
