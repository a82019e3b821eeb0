"""Someone has written to the shop, and is waiting for an answer."""

from collections.abc import Mapping
from datetime import datetime

from cobaltshop.selectors import enquirers
from cobaltshop.workflows.steps import alerts
from cobaltshop.workflows.steps.locking import locked_shop, step
from notifications.models import Call, Message, Reply
from notifications.queries import call_rules
from notifications.services import calls, replies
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
    alert: bool = True,
) -> Call:
    """Past the hourly limit of alerts, it still joins the list and waits for the morning email."""
    calendar = locked_shop().calendar
    call, is_news = calls.record_enquiry(
        who, script, said, calendar, now, order=order, workload=workload
    )
    theirs = Call.objects.filter(order__customer=order.customer_id) if order else None
    calls.try_again_now(Call.objects.filter(pk=call.pk) if theirs is None else theirs, now)
    # One alert that has yet to go says all that a second would.
    is_due = (
        alert and is_news and not call.messages.unfinished().filter(kind=Message.Kind.CALL).exists()
    )
    if is_due and workshop_services.consume_rate_limit(limits.ENQUIRY_ALERTS, "adviser", now):
        alerts.alert_adviser(call, now, str(call.version))
    return call


@step
def hear_reply(
    reply: Reply, now: datetime, *, order: Order | None, who: Contact, alert: bool = True
) -> None:
    """Files a text or an email under its order or its enquirer, who is now waiting."""
    by_text = reply.channel == Reply.Channel.SMS
    script = call_rules.SCRIPT_FOR_A_TEXT if by_text else call_rules.SCRIPT_FOR_AN_EMAIL
    call = hear(who, script, reply.words, now, order=order, alert=alert)
    replies.file_under(reply, order, call, is_theirs=reply.is_from_customer)


@step
def close_as_ordered(enquiry: Call, order: Order, now: datetime) -> None:
    replies.follow_enquirer(enquirers.calls_of(enquiry), order)
    calls.close_as_ordered(enquiry, order, now)
