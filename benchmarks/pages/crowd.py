"""Fifty customers refresh without a pause while two members of staff work."""

import re
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from time import monotonic

from benchmarks.pages.visitor import Visitor

CUSTOMERS, STAFF, SECONDS = 50, 2, 20


def crowd(visitor: Visitor) -> Counter[str]:
    deadline = monotonic() + SECONDS

    def repeat(name: str, work: Callable[[], object]) -> Counter[str]:
        done: Counter[str] = Counter()
        while monotonic() < deadline:
            try:
                work()
                done[name] += 1
            except (OSError, RuntimeError):
                done["errors"] += 1
        return done

    links = visitor.facts["links"][:CUSTOMERS]
    with ThreadPoolExecutor(CUSTOMERS + STAFF) as pool:
        people = [pool.submit(repeat, "refreshes", partial(visitor.ask, link)) for link in links]
        for _ in range(STAFF):
            people.append(pool.submit(repeat, "rounds", lambda: list(visitor.staff_round())))
        return sum((person.result() for person in people), Counter())


def peak_mb(pid: int) -> int:
    return int(re.findall(r"VmHWM:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) // 1000
