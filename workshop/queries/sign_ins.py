"""Who is locked out, and who has what to sign in with."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import datetime

from axes.models import AccessAttempt
from django.conf import settings
from django.db.models import QuerySet, Sum
from django_otp.plugins.otp_static.models import StaticToken

from workshop.models import User

# Axes counts by name and address together, so on its own it would never stop a change of name.
MOST_FAILURES_FROM_AN_ADDRESS = 20


@dataclass(frozen=True)
class Lock:
    """`names` is empty if the address is locked for everyone."""

    last_attempt: AccessAttempt
    names: list[str]

    @property
    def until(self) -> datetime:
        ends_at: datetime = self.last_attempt.attempt_time + settings.AXES_COOLOFF_TIME
        return ends_at


def _recent_failures(now: datetime) -> QuerySet[AccessAttempt]:
    recent: QuerySet[AccessAttempt] = AccessAttempt.objects.order_by("attempt_time", "id")
    return recent.filter(attempt_time__gte=now - settings.AXES_COOLOFF_TIME)


def is_address_locked(address: str, now: datetime) -> bool:
    from_there = _recent_failures(now).filter(ip_address=address)
    failures: int = from_there.aggregate(n=Sum("failures_since_start", default=0))["n"]
    return failures >= MOST_FAILURES_FROM_AN_ADDRESS


def locks(now: datetime) -> list[Lock]:
    """One for each address. Those that keep a member of staff out come first."""
    failures: dict[str, Counter[str]] = defaultdict(Counter)
    last = {}
    for attempt in _recent_failures(now).defer("get_data", "post_data"):
        failures[attempt.ip_address][attempt.username] += attempt.failures_since_start
        last[attempt.ip_address] = attempt
    staff, found = set(User.objects.values_list("username", flat=True)), []
    for address in sorted(failures, key=lambda each: staff.isdisjoint(failures[each])):
        counts = failures[address]
        if counts.total() >= MOST_FAILURES_FROM_AN_ADDRESS:
            found.append(Lock(last[address], []))
        elif names := [n for n, count in counts.items() if count >= settings.AXES_FAILURE_LIMIT]:
            # A name that is nobody's may be a password that was typed in the wrong box.
            shown = dict.fromkeys(name if name in staff else "An unknown name" for name in names)
            found.append(Lock(last[address], list(shown)))
    return found


def recovery_codes(user: User) -> list[str]:
    codes = StaticToken.objects.filter(device__user=user).order_by("id")
    return list(codes.values_list("token", flat=True))
