"""A stress test's readings, drawn as SVG paths."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from builds.evidence.series import POINTS
from builds.models import StressTest

# Title, unit, top of the scale, and each line's name and reading.
_CHARTS = [
    ("Temperature", "°C", 100, [("GPU", "gpu_temp_c"), ("CPU", "cpu_temp_c")]),
    ("GPU power", "W", 600, [("Power", "power_w")]),
    ("GPU load", "%", 100, [("Load", "load_percent")]),
]


@dataclass(frozen=True)
class Line:
    """`path` is for a box that is POINTS wide and 100 high."""

    name: str
    # Rounded down, as the temperature checks do, so that one peak is never given as two figures.
    peak: int
    path: str


@dataclass(frozen=True)
class Chart:
    title: str
    unit: str
    top: int
    lines: list[Line]


def charts(test: StressTest | None) -> list[Chart]:
    """A reading that never came gets no line."""
    if not (test and test.readings):
        return []
    peaks, series = test.readings["peaks"], test.readings["series"]
    drawn = []
    for title, unit, usual_top, wanted in _CHARTS:
        if read := [(name, key) for name, key in wanted if peaks[key] is not None]:
            top = max(usual_top, *(round(peaks[key]) for _, key in read))
            lines = [
                Line(name, int(peaks[key]), "".join(_path(series[key], top))) for name, key in read
            ]
            drawn.append(Chart(title, unit, top, lines))
    return drawn


def _path(values: Sequence[int | None], top: int) -> Iterator[str]:
    """The line breaks at a gap in the readings."""
    points = [
        None if value is None else f"{n},{100 - round(100 * value / top)}"
        for n, value in enumerate(values[:POINTS])
    ]
    for has_readings, run in groupby(points, key=bool):
        if has_readings:
            yield f"M{' '.join(map(str, run))}h1"
