"""Prints the tables in docs/reference/measurements.md. Needs Linux and PostgreSQL's programs."""

import sys
from argparse import ArgumentParser
from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.pages import long_queues
from benchmarks.pages.crowd import crowd, peak_mb
from benchmarks.pages.visitor import Visitor
from harness.processes import Deployment
from harness.servers import Postgres

SMALL, LARGE, WARMING = 2_000, 50_000, 10
QUEUE_LENGTHS = (60, 600, 3_000)
# What django-oscar's like page takes in ms, and how many times faster ours should be. The times
# hold only on the hardware in docs/reference/measurements.md, which has their run.
TARGETS = {
    "Tracking page": (32.6, 3),
    "List of 50 orders": (90.8, 4),
    "Order page": (55.9, 2.5),
    "Place an order": (63.8, 2.5),
    "Today": (90.8, 2),
}


def time_pages(small: Visitor, large: Visitor, rounds: int) -> None:
    """The two shops take turns, so that whatever else the machine is doing slows both."""
    times: dict[tuple[Visitor, str], list[float]] = defaultdict(list)
    for _ in range(WARMING + rounds):
        for visitor in (small, large):
            for name, visit in visitor.round():
                times[visitor, name].append(visit.ms)
    ms = {key: median(values[WARMING:]) for key, values in times.items()}
    small.counting = True
    queries = {name: visit.queries for name, visit in small.round()}
    small.counting = False
    print(f"| Page | Queries | ms | Target, ms | With {LARGE:,} orders |")
    print("|---|---|---|---|---|")
    for name, count in queries.items():
        own, target = ms[small, name], ""
        if name in TARGETS:
            oscar, times_faster = TARGETS[name]
            target = f"{oscar / times_faster:.1f} (Oscar's {oscar} / {times_faster})"
        print(f"| {name} | {count} | {own:.1f} | {target} | {ms[large, name] / own:.2f}x |")


def report_profile(visitor: Visitor) -> None:
    facts = (str(visitor.facts[name]) for name in ("token", "session", "link", "order"))
    shares = visitor.inside("profile", *facts)
    print("\n| Page |", " | ".join(next(iter(shares.values()))), "|")
    for name, parts in shares.items():
        print(f"| {name} |", " | ".join(f"{share:.0%}" for share in parts.values()), "|")


def report_crowd(name: str, visitor: Visitor) -> None:
    done = crowd(visitor)
    print(
        f"{name}: {done['refreshes']:,} refreshes and {done['rounds']} rounds of staff work, "
        f"{done['errors']} errors."
    )


def main() -> int:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=80)
    with ExitStack() as stack:
        folder, postgres = Path(stack.enter_context(TemporaryDirectory())), Postgres()
        stack.enter_context(postgres)

        def shop(name: str, orders: int, database: str = "") -> Visitor:
            deployment = Deployment(folder / name, {"DATABASE_URL": database})
            return Visitor(stack.enter_context(deployment), orders)

        small, large = (shop(str(n), n, postgres.new_database()) for n in (SMALL, LARGE))
        sweeps = [visitor.inside("sweep") for visitor in (small, large)]
        for visitor in (small, large):
            visitor.shop.gunicorn(app="benchmarks.pages.site")
        time_pages(small, large, parser.parse_args().rounds)
        report_profile(small)
        print("\nAn idle pass of every sweep: {:.1f} ms, then {:.1f} ms.".format(*sweeps))
        report_crowd("PostgreSQL and gunicorn", small)
        long_queues.report_lengths(small, QUEUE_LENGTHS)
        embedded = shop("embedded", SMALL)
        embedded.shop.serve()
        report_crowd("Embedded", embedded)
        print(f"The embedded shop peaked at {peak_mb(embedded.shop.processes['web'].pid)} MB.")
        return 0 if long_queues.report_import(embedded) else 1


sys.exit(main())
