"""The estimate against figures that others have published. `--each` lists every run."""

import argparse
import csv
import json
import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from sizing.assessment import assess
from sizing.catalogue import BUILT_IN
from sizing.estimate import estimate
from sizing.machines import DEFAULT_MACHINES, MachineSpec
from sizing.memory import GIB, Estimate, Fit, MemoryRange
from sizing.resolved_workload import resolve_workload
from sizing.workload import FIELDS, Workload, parse_workload

DATA = Path(__file__).with_name("published_runs.csv")
RAN = DATA.with_name("ran_on_5090.csv")
MAX = DEFAULT_MACHINES[-1]
SUMMARY = ("Runs", "Count", "Wrongly promised", "Wrongly refused", "Undecided", "Peaks over safe")
EACH = ("Run", "VRAM published", "VRAM estimate", "RAM published", "RAM estimate", MAX.name)


@dataclass(frozen=True)
class Figure:
    """What a run needed, in GiB. "<" ran in that much memory, and ">" ran out of it."""

    sign: str
    gib: float | None

    @classmethod
    def read(cls, cell: str, unit: str) -> "Figure":
        number = cell.lstrip("<>")
        scale = 1 if unit == "GiB" else 1e9 / GIB
        return cls(cell.removesuffix(number), float(number) * scale if number else None)

    @property
    def at_least(self) -> float:
        return 0 if self.gib is None or self.sign == "<" else self.gib

    @property
    def at_most(self) -> float:
        return math.inf if self.gib is None or self.sign == ">" else self.gib

    def __str__(self) -> str:
        words = {"<": "under ", ">": "over ", "": ""}[self.sign]
        return "" if self.gib is None else f"{words}{self.gib:,.1f}"


@dataclass(frozen=True)
class Run:
    workload: Workload
    vram: Figure
    ram: Figure
    measured: bool
    describable: bool
    set: str
    source: str
    note: str

    def fit(self, machine: MachineSpec) -> Fit:
        return assess(self.workload, DEFAULT_MACHINES).fit[machine.slug]

    def estimate(self) -> Estimate | None:
        """With the offload that the run used, whether or not our card would need it."""
        resolved = resolve_workload(self.workload)
        if resolved is None:
            return assess(self.workload, DEFAULT_MACHINES).estimate
        return estimate(resolved, DEFAULT_MACHINES[0].vram_gib)

    def wrongly_promised(self, machine: MachineSpec) -> bool:
        too_big = (
            self.vram.at_least > machine.vram_gib or self.ram.at_least > machine.ram_visible_gib
        )
        return too_big and self.fit(machine) is Fit.FITS

    def wrongly_refused(self, machine: MachineSpec) -> bool:
        """An offloaded run counts as fitting only where its RAM figure is known too."""
        ram_known = self.ram.gib is not None or self.workload.offload not in (None, "none")
        fits = self.vram.at_most <= machine.vram_gib and (
            not ram_known or self.ram.at_most <= machine.ram_visible_gib
        )
        return fits and self.fit(machine) is Fit.DOES_NOT_FIT


def load_runs() -> list[Run]:
    return [
        Run(
            workload=parse_workload({key: row[key] for key in FIELDS if key in row}),
            vram=Figure.read(row["vram"], row["unit"]),
            ram=Figure.read(row["ram"], row["unit"]),
            measured=row["evidence"] == "measured",
            describable=row["describable"] == "yes",
            set=row["set"],
            source=row["source"],
            note=row["note"],
        )
        for row in csv.DictReader(DATA.read_text(encoding="utf-8").splitlines())
    ]


def summary() -> str:
    runs = [run for run in load_runs() if run.describable]
    sets = dict.fromkeys(run.set for run in runs)
    return _table(SUMMARY, (_totals(name, [r for r in runs if r.set == name]) for name in sets))


def ran_on_a_5090() -> dict[str, Counter[Fit]]:
    """The verdicts on jobs that their owners say ran, by whether the catalogue has the model."""
    verdicts: dict[str, Counter[Fit]] = {"known": Counter(), "not known": Counter()}
    for row in csv.DictReader(RAN.read_text(encoding="utf-8").splitlines()):
        workload = parse_workload(json.loads(row["workload"]))
        kind = "known" if workload.look_up_in(BUILT_IN).model else "not known"
        verdicts[kind][assess(workload, DEFAULT_MACHINES).fit[MAX.slug]] += 1
    return verdicts


def _ran() -> str:
    rows = ((kind, *(fits[fit] for fit in Fit)) for kind, fits in ran_on_a_5090().items())
    return _table(("Ran on a 5090, model", *Fit), rows)


def each_run() -> str:
    return _table(EACH, (_cells(run) for run in load_runs() if run.describable))


def _table(headings: tuple[str, ...], rows: Iterable[tuple[object, ...]]) -> str:
    lines = [headings, ("---",) * len(headings), *rows]
    return "\n".join(f"| {' | '.join(map(str, cells))} |" for cells in lines)


def _totals(name: str, runs: list[Run]) -> tuple[object, ...]:
    pairs = [(run, machine) for run in runs for machine in DEFAULT_MACHINES]
    peaks = [
        (run.vram.at_least, need.vram.safe_gib)
        for run in runs
        if run.measured and run.vram.gib and not run.vram.sign and not run.ram.gib
        if (need := run.estimate())
    ]
    return (
        name.capitalize(),
        len(runs),
        sum(run.wrongly_promised(machine) for run, machine in pairs),
        sum(run.wrongly_refused(machine) for run, machine in pairs),
        sum(run.fit(MAX) in (Fit.TIGHT, Fit.UNKNOWN) for run in runs),
        f"{sum(peak > safe for peak, safe in peaks)} of {len(peaks)}",
    )


def _cells(run: Run) -> tuple[object, ...]:
    need = run.estimate()
    link = f"[{run.workload.describe()}]({run.source}){'' if run.measured else ' (claimed)'}"
    vram, ram = (_span(need.vram), _span(need.ram)) if need else ("", "")
    return link, run.vram, vram, run.ram, ram, run.fit(MAX).value


def _span(need: MemoryRange) -> str:
    return f"{need.floor_gib:,.1f} to {need.safe_gib:,.1f}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--each", action="store_true")
    print(each_run() if parser.parse_args().each else f"{summary()}\n\n{_ran()}")
