"""The speed estimate against others' measurements, and refitted with each source left out."""

import csv
import json
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from sizing.machines import DEFAULT_MACHINES, MachineSpec
from sizing.resolved_workload import ResolvedWorkload, resolve_workload
from sizing.speed import FITTED, Constants, Speed, speed_on, training_rate
from sizing.workload import parse_workload

DATA = Path(__file__).with_name("published_speeds.csv")
MACHINES = {machine.slug: machine for machine in DEFAULT_MACHINES}
# From the time that each further token took in SlideFormer's three runs of DeepSpeed.
FLOPS_OF_A_4090 = 118e12
# Each search starts from a machine with no losses, so that it knows nothing of the source left out.
TRIED: dict[str, list[float]] = {
    "card_bytes_a_second": [1792e7 * percent for percent in range(100, 74, -2)],
    "fewest_useful_bits": [0, 3, 3.5, 4, 4.5, 5],
    "seconds_a_layer": [1e-6 * each for each in range(0, 100, 3)],
    "seconds_a_hybrid_layer": [1e-6 * each for each in range(0, 120, 4)],
    "seconds_a_python_layer": [1e-6 * each for each in range(0, 600, 50)],
    "ram_share": [percent / 100 for percent in range(100, 45, -5)],
    "most_ram_bytes_a_second": [1e9 * each for each in range(90, 30, -5)],
    "flops": [1e12 * each for each in range(210, 90, -10)],
    "cpu_step_seconds_a_billion": [tenths / 10 for tenths in range(15)],
    "streaming_seconds_a_billion": [hundredths / 100 for hundredths in range(0, 50, 5)],
}


@dataclass(frozen=True)
class Measured:
    job: ResolvedWorkload
    rate: float
    machine: MachineSpec
    is_5090: bool  # the others count only towards the cost of offload
    source: str

    def estimate(self, fit: Constants = FITTED) -> Speed | None:
        return speed_on(self.job, self.machine, fit)

    def is_in_range(self, fit: Constants = FITTED) -> bool:
        speed = self.estimate(fit)
        return speed is not None and speed.low <= self.rate <= speed.high

    def ratio(self, fit: Constants = FITTED) -> float:
        """The measurement against the middle of the estimate, or 1 if there is no estimate."""
        if not self.is_5090:
            return self.rate / training_rate(self.job, replace(fit, flops=FLOPS_OF_A_4090))
        speed = self.estimate(fit)
        return self.rate / math.sqrt(speed.low * speed.high) if speed else 1


def load() -> list[Measured]:
    return [
        Measured(
            job,
            float(row["tokens_a_second"]),
            MACHINES[row["machine"]],
            row["card"] == "5090",
            "/".join(row["source"].split("/")[3:5]),
        )
        for row in csv.DictReader(DATA.read_text(encoding="utf-8").splitlines())
        if (job := resolve_workload(parse_workload(json.loads(row["workload"]))))
    ]


def refit(rows: Sequence[Measured]) -> Constants:
    def error(fit: Constants) -> float:
        return sum(math.log(row.ratio(fit)) ** 2 for row in rows)

    fit = Constants(**{name: values[0] for name, values in TRIED.items()})
    for name in [*TRIED] * 8:
        fit = min((replace(fit, **{name: value}) for value in TRIED[name]), key=error)
    return fit


def report() -> str:
    rows = load()
    lines = ["| Source | Rows | No figure | In range | With it left out |", "|---" * 5 + "|"]
    totals = [0] * 4
    for source in sorted({row.source for row in rows if row.is_5090}, key=str.lower):
        own = [row for row in rows if row.source == source and row.is_5090]
        fit = refit([row for row in rows if row.source != source])
        counts = [
            len(own),
            sum(row.estimate() is None for row in own),
            sum(row.is_in_range() for row in own),
            sum(row.is_in_range(fit) for row in own),
        ]
        totals = [*map(sum, zip(totals, counts, strict=True))]
        lines.append(f"| {source} | {' | '.join(map(str, counts))} |")
    lines.append(f"| All | {' | '.join(map(str, totals))} |")
    ratios = sorted(row.ratio() for row in rows if not row.is_5090 and row.job.offload != "none")
    offloaded = (
        f"{len(ratios)} offloaded runs on a 4090 went at {ratios[0]:.2f} to {ratios[-1]:.2f}"
    )
    return "\n".join([*lines, "", f"{offloaded} times the likeliest figure."])


if __name__ == "__main__":
    print(report())
