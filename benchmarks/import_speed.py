"""How an import's cost grows with its rows: `python -m benchmarks.import_speed [--confirm]`.

Each run is a process of its own on a new SQLite shop, so its peak memory is the import's alone.
"""

import argparse
import json
import os
import resource
import subprocess
import sys
import time
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

import django
from django.core.management import call_command

from workshop.acts import Act
from workshop.sheets.writing import WRITERS

SMALL, LARGE = 1000, 10_000
MAX_GROWTH = 12
MAX_MB = 300
RSS_UNITS_IN_A_MB = 1e6 if sys.platform == "darwin" else 1e6 / 1024
HEADER = ["reference", "date", "name", "email", "phone", "address1", "town", "postcode", "machine"]
HEADER += ["params_b", "task", "offload", "needed_by", "notes"]
USES = [
    ("G6 Cobalt", "inference", "none"),
    ("Cobalt Max", "full", "zero2"),
    ("G6 Cobalt", "qlora", "none"),
]


def rows(count: int, prefix: str = "A") -> Iterator[list[object]]:
    """No two have the same workload, so the larger sheet gains nothing from repeats."""
    first = datetime.now(UTC).date() - timedelta(days=50)
    for n in range(count):
        machine, task, offload = USES[n % len(USES)]
        ordered, size = first + timedelta(days=n % 50), round(1 + 30 * n / count, 4)
        who = [f"Buyer {n}", f"buyer{n}@example.com", f"07700 900{n % 1000:03}"]
        where = [f"{n} High Street", "Leeds", "LS1 4AP"]
        needed_by = ordered + timedelta(days=140)
        yield [
            f"{prefix}-{n}",
            ordered,
            *who,
            *where,
            machine,
            size,
            task,
            offload,
            needed_by,
            "Ring first",
        ]


def import_in_this_process(sheet: Path, confirm: bool) -> dict[str, float]:
    django.setup()
    call_command("migrate", verbosity=0)
    # This is imported after django.setup(), because it imports models.
    imports = import_module("cobaltshop.workflows.imports")
    began: dict[str, float] = {}

    def note(step: str, done: int, total: int) -> None:
        began.setdefault(step, time.perf_counter())

    start, cpu = time.perf_counter(), time.process_time()
    act, options = Act("benchmark", datetime.now(UTC)), imports.ImportOptions(confirm=confirm)
    outcome = imports.import_orders(sheet.read_bytes(), act, options, note)
    end = time.perf_counter()
    if outcome.issues.problems:
        raise RuntimeError(f"The sheet was refused: {outcome.issues.problems[0]}")
    return {
        "orders": len(outcome.new),
        "seconds": end - start,
        "cpu": time.process_time() - cpu,
        "locked": end - began["Storing"],
        "mb": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / RSS_UNITS_IN_A_MB,
    }


def measure(kind: str, count: int, confirm: bool) -> dict[str, float]:
    with TemporaryDirectory() as folder:
        with (sheet := Path(folder, f"orders.{kind}")).open("wb") as file:
            WRITERS[kind](file, HEADER, rows(count))
        isolated_env = {
            "COBALTSHOP_DATA_DIR": folder,
            "COBALTSHOP_ENV_FILE": "",
            "DATABASE_URL": "",
            "DJANGO_SETTINGS_MODULE": "cobaltshop.settings",
        }
        command = [sys.executable, "-m", "benchmarks.import_speed", "--one", str(sheet)]
        printed = subprocess.check_output(
            command + ["--confirm"] * confirm, env=os.environ | isolated_env
        )
    return dict(json.loads(printed))


def compare(kind: str, confirm: bool) -> bool:
    # The short run is the most affected by noise, so the median of three is used.
    before, large, *after = [measure(kind, n, confirm) for n in (SMALL, LARGE, SMALL, SMALL)]
    small = sorted([before, *after], key=lambda run: run["seconds"])[1]
    for run in (small, large):
        line = "{orders:>6,} orders {seconds:6.1f} s, {cpu:5.1f} s CPU, {locked:5.1f} s locked"
        print(f"{kind:<4}", line.format(**run), f"{run['mb']:4.0f} MB")
    # Judged by CPU time, because the clock also counts whatever else the machine is doing.
    growth, by_clock = large["cpu"] / small["cpu"], large["seconds"] / small["seconds"]
    print(f"{kind:<4} growth {growth:.1f} times in CPU, {by_clock:.1f} by the clock")
    return growth <= MAX_GROWTH and large["mb"] <= MAX_MB


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--confirm", action="store_true", help="queue and plan every order too")
    parser.add_argument("--kinds", nargs="+", choices=WRITERS, default=list(WRITERS))
    parser.add_argument("--one", type=Path, help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.one:
        print(json.dumps(import_in_this_process(args.one, args.confirm)))
        return 0
    passed = [compare(kind, args.confirm) for kind in args.kinds]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
