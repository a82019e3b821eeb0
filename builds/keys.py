"""The key that lets a machine on the bench report for one build. It is short enough to type."""

import base64
import re
from datetime import date, datetime, timedelta

from django.utils.crypto import constant_time_compare, salted_hmac

from workshop.calendar import local_date
from workshop.models import User

VALID_FOR = timedelta(days=14)
_KEY = re.compile(r"(([0-9]{1,18})-([0-9]{8})-([0-9]{1,18}))-([a-z2-7]{16})")


def expiry_date(now: datetime) -> date:
    return local_date(now) + VALID_FOR


def issue(build_id: int, builder: User, now: datetime) -> str:
    """The key is signed instead of stored, so that printing a ticket writes nothing."""
    facts = f"{build_id}-{expiry_date(now):%Y%m%d}-{builder.pk}"
    return f"{facts}-{_signature(facts)}"


def verify(key: str, now: datetime) -> int:
    """Returns the build's id."""
    found = _KEY.fullmatch(key)
    if not found or not constant_time_compare(found[5], _signature(found[1])):
        raise ValueError("This is not a bench key. Check it against the ticket.")
    _, build_id, last_day, builder_id, _ = found.groups()
    if date.fromisoformat(last_day) < local_date(now):
        raise ValueError("This key has expired. Print the bench ticket again.")
    if not any(user.builds for user in User.objects.filter(pk=builder_id)):
        raise ValueError(
            "Whoever printed this key is no longer a builder here. Print a new ticket."
        )
    return int(build_id)


def _signature(facts: str) -> str:
    digest = salted_hmac("bench key", facts, algorithm="sha256").digest()
    return base64.b32encode(digest[:10]).decode().lower()
