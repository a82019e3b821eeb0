"""How the pages cope with many open machines, and with an import going on."""

import io
import re
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime, timedelta
from statistics import median
from time import perf_counter, sleep

import requests

from benchmarks import import_speed
from benchmarks.pages.visitor import Visit, Visitor
from workshop.sheets.writing import WRITERS

IMPORTED_ROWS = 10_000
SLOWEST_ANSWER_MS = 1000
MOST_GROWTH_OF_TODAY = 1.7


def report_lengths(visitor: Visitor, lengths: Sequence[int]) -> None:
    cells = defaultdict(list)
    for length in lengths:
        for name, cell in _measured(visitor, visitor.inside("lengthen", str(length))).items():
            cells[name].append(cell)
    print(f"\n| Open machines | {' | '.join(f'{length:,}' for length in lengths)} |")
    print("|---" * (len(lengths) + 1) + "|")
    for name, row in cells.items():
        print(f"| {name} | {' | '.join(row)} |")
    first, *_, last = (float(cell.split()[0].replace(",", "")) for cell in cells["Today"])
    print(f"\nToday grows {last / first:.1f} times (target {MOST_GROWTH_OF_TODAY}).")


def _measured(visitor: Visitor, delivery_id: int) -> dict[str, str]:
    def ms(path: str, headers: dict[str, str] | None = None, times: int = 9) -> str:
        return f"{median(visitor.ask(path, headers).ms for _ in range(times)):,.0f} ms"

    def move(day: date, **headers: str) -> Visit:
        body, path = (
            {"expected_date": day.isoformat()},
            f"/api/v1/supplier-deliveries/{delivery_id}/",
        )
        return visitor.ask(path, visitor.api | headers, body, "PATCH")

    board_kb = len(visitor.ask("/admin/board/", visitor.staff).body) / 1000
    pages = {
        "`availability/`": ms("/api/v1/availability/"),
        "A sizing answer": ms("/sizing/?task=full&params_b=3"),
        "A queued machine's tracking page": ms(visitor.facts["links"][-1]),
        "Today": ms("/admin/", visitor.staff, 41),
        "Board": f"{ms('/admin/board/', visitor.staff)}, {board_kb:.0f} kB",
    }
    today = datetime.now(UTC).date()
    timed = move(today + timedelta(days=90))
    counted = move(today + timedelta(days=180), **{"X-Count": "besides inserts"})
    move(today + timedelta(days=15))
    return pages | {"Moving a supplier's date": f"{timed.ms:,.0f} ms, {counted.queries} queries"}


def report_import(visitor: Visitor) -> bool:
    """Says whether customers were answered in time, all through an import in the admin."""
    paths = {
        "Tracking page": visitor.facts["links"][-1],
        "`availability/`": "/api/v1/availability/",
    }
    times = defaultdict(list)
    with ThreadPoolExecutor(1) as pool:
        began, importing = perf_counter(), pool.submit(_import_sheet, visitor)
        while not importing.done():
            for name, path in paths.items():
                times[name].append(visitor.ask(path).ms)
            # Any faster, and one visitor would meet the rate limit.
            sleep(0.3)
        importing.result()
    print(f"\nPreviewing and importing {IMPORTED_ROWS:,} rows took {perf_counter() - began:.0f} s.")
    print("\n| Meanwhile | Requests | Median ms | Slowest ms |\n|---|---|---|---|")
    for name, each in times.items():
        print(f"| {name} | {len(each)} | {median(each):.0f} | {max(each):.0f} |")
    return all(max(each) < SLOWEST_ANSWER_MS for each in times.values())


def _import_sheet(visitor: Visitor) -> None:
    sheet, browser, url = io.BytesIO(), requests.Session(), f"{visitor.shop.url}/admin/import/"
    WRITERS["csv"](sheet, import_speed.HEADER, import_speed.rows(IMPORTED_ROWS))
    browser.cookies["sessionid"] = visitor.facts["session"]
    csrf = browser.get(url).cookies["csrftoken"]
    form = {"kind": "orders", "confirm": "on", "csrfmiddlewaretoken": csrf}
    preview = browser.post(url, form, files={"file": ("orders.csv", sheet.getvalue())})
    [token] = re.findall(r'name="token" value="(\w+)"', preview.text)
    if f"Added {IMPORTED_ROWS:,} orders" not in browser.post(url, form | {"token": token}).text:
        raise RuntimeError("The import did not add its orders.")
