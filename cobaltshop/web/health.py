from django.conf import settings
from django.db import Error
from django.http import HttpRequest, JsonResponse
from django.utils import timezone
from django.views.decorators.cache import never_cache
from redis import Redis, RedisError

from workshop.models import SweepRun


@never_cache
def healthz(request: HttpRequest) -> JsonResponse:
    """503 only without the database, since the shop takes orders through anything else."""
    now, broker = timezone.now(), _broker()
    try:
        age, stopped, database = SweepRun.objects.age(now), SweepRun.objects.stopped(now), "ok"
    except Error:
        age, stopped, database = None, True, "down"
    status = "down" if database == "down" else "degraded" if stopped or broker == "down" else "ok"
    report = {
        "status": status,
        "database": database,
        "broker": broker,
        "last_sweep_age_seconds": None if age is None else round(age.total_seconds()),
    }
    return JsonResponse(report, status=503 if status == "down" else 200)


def _broker() -> str:
    if not settings.REDIS_URL:
        return "not_used"
    try:
        with Redis.from_url(
            settings.REDIS_URL, socket_timeout=1, socket_connect_timeout=1, retry=None
        ) as redis:
            redis.ping()
    except (RedisError, ValueError):
        return "down"
    return "ok"
