"""Telling a customer how their return stands."""

from datetime import datetime

from cobaltshop.selectors import records
from cobaltshop.workflows.steps import notices
from cobaltshop.workflows.steps.locking import current_changes, step
from notifications.models import Message
from notifications.services import outbox
from returns.models import Return

Kind = Message.Kind


@step
def announce(return_: Return, now: datetime, occasion: str = "") -> None:
    """It is written after the replan, which gives any work its date."""
    outbox.withdraw(return_.item.messages.filter(kind__in=Message.ABOUT_A_RETURN))
    cause = f"{return_.pk}:{occasion or return_.version}"
    about = Message(
        kind=Kind.RETURN, cause=cause, order_id=return_.item.order_id, item_id=return_.item_id
    )

    def tell(queue: object) -> None:
        records.prefetch_subjects(about)
        notices.tell_customer(about, now)

    current_changes().after_replan.append(tell)
