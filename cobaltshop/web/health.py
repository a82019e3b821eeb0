from datetime import timedelta

from django.conf import settings
from django.db import Error
from django.http import HttpRequest, JsonResponse
from django.utils import timezone
from django.views.decorators.cache import never_cache

from cobaltshop import disk
from notifications.queries.conversations import mailbox_problem
from notifications.queries.unsent import longest_wait
from notifications.timing import STUCK_AFTER
from workshop.connections import Connections
from workshop.models import SweepRun
from workshop.models.upkeep import SWEEPS_STOPPED_AFTER
from workshop.queries import backups


@never_cache
def healthz(request: HttpRequest) -> JsonResponse:
    """503 only without the database, since the shop takes orders through anything else."""
    now, broker, room = timezone.now(), _broker(), disk.overall()
    database = "full" if disk.database() == "full" else "ok"
    mail = copy = "unknown"
    try:
        given = Connections()
        mail = "down" if mailbox_problem(given) else "ok" if given["IMAP_URL"] else "not_used"
        copy = backups.second_copy(given, now).state
        age, wait = SweepRun.objects.age(now), longest_wait(now)
    except Error:
        age, wait, database = None, None, "full" if database == "full" else "down"
    outbox = "stuck" if wait and wait > STUCK_AFTER else "ok"
    stopped = age is None or age > SWEEPS_STOPPED_AFTER
    is_well = (
        not stopped and "down" not in (broker, mail) and copy != "old" and room == outbox == "ok"
    )
    report = {
        "status": "down" if database != "ok" else "ok" if is_well else "degraded",
        "database": database,
        "broker": broker,
        "disk": room,
        "outbox": outbox,
        "mailbox": mail,
        "backup": copy,
        "last_sweep_age_seconds": _seconds(age),
        "oldest_unsent_age_seconds": _seconds(wait),
    }
    return JsonResponse(report, status=200 if database == "ok" else 503)


def _seconds(time: timedelta | None) -> int | None:
    return None if time is None else round(time.total_seconds())


def _broker() -> str:
    if not settings.REDIS_URL:
        return "not_used"
    # The library takes 7 MB, which an embedded shop is spared.
    from redis import Redis, RedisError  # noqa: PLC0415

    try:
        with Redis.from_url(
            settings.REDIS_URL, socket_timeout=1, socket_connect_timeout=1, retry=None
        ) as redis:
            redis.ping()
    except (RedisError, ValueError):
        return "down"
    return "ok"
