"""Recording a supplier's delivery, or a change to it."""

from collections.abc import Mapping
from datetime import date, timedelta

from builds.queries.delay_notices import WAIT_BEFORE_SENDING
from cobaltshop.workflows.steps import promises
from cobaltshop.workflows.steps.locking import current_changes, step
from orders.models import Event
from orders.services import event_log
from stock.models import Delivery
from workshop import services as workshop_services
from workshop.acts import Act
from workshop.calendar import local_date
from workshop.errors import Invalid

# A delivery may be entered when it is already overdue, but an older date is a typing mistake.
LONGEST_OVERDUE = timedelta(days=30)


@step
def save(
    delivery: Delivery, changes: Mapping[str, object], act: Act, *, typed: bool = False
) -> None:
    """If a person `typed` it, news of a first date waits, so that a slip can be put right."""
    current_changes().first_dates_wait |= typed
    is_new = delivery.pk is None
    _refuse_unlikely_date(delivery, changes.get("expected_date"), act, typed=typed)
    # A quantity that staff enter is what was ordered, whatever was assumed before.
    if changes.get("quantity", delivery.quantity) != delivery.quantity:
        changes = {**changes, "extra": 0}
    changed = [
        name for name in workshop_services.apply_changes(delivery, changes) if name != "extra"
    ]
    # A date that is changed at once was mistyped, and is not one that the supplier missed.
    if delivery.ordered_at and act.now - delivery.ordered_at <= WAIT_BEFORE_SENDING:
        workshop_services.apply_changes(delivery, {"first_expected_date": delivery.expected_date})
    if not is_new:
        promises.correct_unsent(act)
    what = "ordered" if is_new else f"changed ({', '.join(changed)})"
    event_log.record(act, None, Event.Kind.DELIVERY, f"Supplier delivery {what}: {delivery}.")


def _refuse_unlikely_date(delivery: Delivery, day: object, act: Act, *, typed: bool) -> None:
    if not isinstance(day, date) or day == delivery.expected_date:
        return
    if day < local_date(act.now) - LONGEST_OVERDUE:
        why = f"{day:%d %B %Y} is more than {LONGEST_OVERDUE.days} days ago. Check the year."
        raise Invalid({"expected_date": why})
    if typed and day > local_date(act.now) + timedelta(days=366):
        raise Invalid({"expected_date": f"{day:%d %B %Y} is over a year away. Check the year."})
