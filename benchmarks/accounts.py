"""What a year's report and Xero export cost: `python -m benchmarks.accounts`.

Each page is measured in a process of its own, so that the memory it adds is its alone.
"""

import argparse
import gc
import json
import os
import subprocess
import sys
import time
from collections import defaultdict
from contextlib import ExitStack
from datetime import datetime, timedelta
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import django
from django.apps import apps
from django.core.management import call_command
from django.db import connection, transaction
from django.db.models import F
from django.test import Client
from django.utils import timezone

from harness.servers import Postgres

SMALL, LARGE = 500, 5000
DAYS = 350
RUNS = 5
PAGES = ("report", "export", "preview")
# Both shops have 60 orders that are still open, so the sales grow more than the orders.
MAX_GROWTH = (LARGE - 60) / (SMALL - 60)
MAX_MB = 10
MAX_SHARE_OF_RELEASE = 0.2
HERE = Path(__file__).resolve().parent.parent
SSD = {"sku": "SSD-4TB", "name": "Second SSD", "price": "299.99"}


def fill(orders: int) -> None:
    call_command("migrate", verbosity=0)
    # This is imported after django.setup(), because it imports models.
    import_module("benchmarks.pages.history").fill(orders, now := timezone.now())
    with transaction.atomic():
        _spread_over_a_year(now)
    apps.get_model("workshop.User").objects.create(username="bench", role="owner")
    with connection.cursor() as cursor:
        cursor.execute("VACUUM ANALYZE" if connection.vendor == "postgresql" else "ANALYZE")


def _spread_over_a_year(now: datetime) -> None:
    """No two sales have the same price, so the larger shop gains nothing from repeats."""
    orders, items, builds = (
        apps.get_model(name).objects
        for name in ("orders.Order", "orders.OrderItem", "builds.Build")
    )
    sold = builds.exclude(dispatched_at=None).order_by("id")
    first, ids = sold.first(), list(sold.values_list("id", flat=True))
    by_day = defaultdict(list)
    for n, pk in enumerate(ids):
        by_day[n * DAYS // len(ids)].append(pk)
    for day, theirs in by_day.items():
        shift = timedelta(days=(now - first.dispatched_at).days - DAYS + day)
        builds.filter(pk__in=theirs).update(
            dispatched_at=first.dispatched_at + shift,
            promised_dispatch_date=first.promised_dispatch_date + shift,
            reached={
                stage: (first.stage_began(stage) + shift).isoformat() for stage in first.reached
            },
        )
        confirmed = first.stage_began("queued") + shift
        orders.filter(items__build__in=theirs).update(placed_at=confirmed, confirmed_at=confirmed)
    items.filter(build__in=ids).update(price=4000 + F("id"))
    items.filter(build__in=ids[::4]).update(extras=[SSD])
    orders.filter(items__build__in=ids[::3]).update(carriage=60)
    orders.filter(items__build__in=ids[::5]).update(discount=5)


def _address(page: str, days: int) -> str:
    today = timezone.localdate()
    period = f"first_date={today - timedelta(days=days)}&last_date={today}&dated_by=dispatch"
    preview = f"/admin/invoicing/export/?{period}"
    report = f"/admin/report/?days={days}"
    return {"report": report, "export": f"{preview}&download=1", "preview": preview}[page]


def _cpu_seconds() -> float:
    """PostgreSQL works in a process of its own, whose time counts too."""
    if connection.vendor != "postgresql":
        return time.process_time()
    server = Path(f"/proc/{connection.connection.info.backend_pid}/schedstat")
    return time.process_time() + int(server.read_text().split()[0]) / 1e9


def _megabytes(name: str) -> float:
    status = Path("/proc/self/status").read_text()
    return int(status.partition(f"{name}:")[2].split()[0]) * 1024 / 1e6


def measure(page: str) -> dict[str, float]:
    client, owner = Client(), apps.get_model("workshop.User").objects.get(username="bench")
    client.force_login(owner, "django.contrib.auth.backends.ModelBackend")
    # A short period loads the code and the templates, which a running shop has already.
    client.get(_address(page, 30))
    before, times = _megabytes("VmRSS"), []
    for _ in range(RUNS):
        gc.collect()
        began = _cpu_seconds()
        if (status := client.get(_address(page, 365)).status_code) != 200:
            raise RuntimeError(f"The {page} answered {status}.")
        times.append(_cpu_seconds() - began)
    # Whatever else the machine is doing can only add time, so the least is the truest.
    return {"cpu": min(times), "mb": _megabytes("VmHWM") - before}


def _run(job: str, shop: dict[str, str], code: Path = HERE) -> Any:
    """This file is run by its path, because an earlier release does not have it."""
    env = os.environ | shop | {"PYTHONPATH": str(code), "PYTHONDONTWRITEBYTECODE": "1"}
    return json.loads(subprocess.check_output([sys.executable, __file__, "--job", job], env=env))


def _new_shop(orders: int, stack: ExitStack, server: Postgres | None) -> dict[str, str]:
    shop = {
        "COBALTSHOP_DATA_DIR": stack.enter_context(TemporaryDirectory()),
        "COBALTSHOP_ENV_FILE": "",
        "DATABASE_URL": server.new_database() if server else "",
        "REDIS_URL": "",
        "DJANGO_SETTINGS_MODULE": "cobaltshop.settings",
    }
    _run(str(orders), shop)
    return shop


def _figures(small: dict[str, float], large: dict[str, float]) -> str:
    return (
        f"{small['cpu']:5.3f} s and {large['cpu']:5.3f} s CPU, "
        f"growth {large['cpu'] / small['cpu']:4.1f} times, "
        f"adds {small['mb']:.1f} and {large['mb']:.1f} MB"
    )


def compare(page: str, shops: list[dict[str, str]], release: Path | None) -> bool:
    small, large = (_run(page, shop) for shop in shops)
    print(f"{page:<8}", _figures(small, large), flush=True)
    passed = large["cpu"] / small["cpu"] <= MAX_GROWTH and large["mb"] <= MAX_MB
    if release:
        old_small, old_large = (_run(page, shop, release.resolve()) for shop in shops)
        share = large["cpu"] / old_large["cpu"]
        print(f"{'  was':<8}", _figures(old_small, old_large), f"(now {share:.2f} of that time)")
        passed &= page != "report" or share <= MAX_SHARE_OF_RELEASE
    return bool(passed)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--postgres", action="store_true", help="use PostgreSQL, and not SQLite")
    parser.add_argument("--against", type=Path, help="a checkout of release 1.1, to measure too")
    parser.add_argument("--job", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.job:
        django.setup()
        if args.job not in PAGES:
            fill(int(args.job))
        print(json.dumps(measure(args.job) if args.job in PAGES else None))
        return 0
    print(
        f"Shops of {SMALL:,} and {LARGE:,} orders. Targets: growth of {MAX_GROWTH:.1f} times, "
        f"{MAX_MB} MB added, and for the report {MAX_SHARE_OF_RELEASE} of release 1.1's time."
    )
    with ExitStack() as stack:
        server = stack.enter_context(Postgres(durable=False)) if args.postgres else None
        shops = [_new_shop(orders, stack, server) for orders in (SMALL, LARGE)]
        passed = [compare(page, shops, args.against) for page in PAGES]
    print("Every target that was measured is met." if all(passed) else "A target is missed.")
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
