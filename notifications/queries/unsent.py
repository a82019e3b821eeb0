"""Whether the outbox is keeping up, for Today and the health check."""

from datetime import datetime, timedelta

from django.db.models import Min

from notifications.models import Message
from workshop.prepared import totals

_OLDEST = totals(Message.objects.unfinished(), Min("due_at"), Min("first_tried_at"))


def longest_wait(now: datetime) -> timedelta:
    """How long the oldest unsent message has been overdue, or has been failing."""
    return now - min([now, *filter(None, _OLDEST.get())])
