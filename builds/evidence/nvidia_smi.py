"""The rows of `nvidia-smi --query-gpu=... --format=csv`. A value not given is None, never zero."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from builds.evidence.findings import tidy

LOST = re.compile(
    r"No devices were found|Unable to determine the device handle|GPU is lost|GPU requires reset"
)
NUMBER = re.compile(r"(\d{1,15}(?:\.\d{1,6})?) ?(?:MiB|W|%|us|C)?")
MASK = re.compile(r"0x[0-9A-Fa-f]{1,16}")
REASONS = {
    "gpu_idle": 0x1,
    "sw_power_cap": 0x4,
    "hw_slowdown": 0x8,
    "sw_thermal_slowdown": 0x20,
    "hw_thermal_slowdown": 0x40,
    "hw_power_brake_slowdown": 0x80,
}
COUNTERS = ("hw_thermal_slowdown", "hw_power_brake_slowdown")
TELLING_COLUMNS = {"name", "uuid", "temperature.gpu", "utilization.gpu", "power.draw"}

# With no header, only a value whose form gives it away can be trusted.
SHAPES = {
    "name": re.compile(r"(?:NVIDIA|GeForce|Quadro|Tesla|TITAN) .{1,80}"),
    "uuid": re.compile(r"GPU-[0-9a-fA-F-]{36}"),
    "driver_version": re.compile(r"\d{3}\.\d{2,3}(?:\.\d{2})?"),
}
IDENTITY_ROW = re.compile(r"[^,]{1,80}, ?\d+ MiB, ?[\d.]+, ?\d, ?\d\d?, ?[\d.]+ W")
IDENTITY_COLUMNS = (
    "name",
    "memory.total",
    "driver_version",
    "pcie.link.gen.max",
    "pcie.link.width.max",
    "power.limit",
)


@dataclass(frozen=True)
class Gpu:
    name: str | None = None
    uuid: str | None = None
    serial: str | None = None
    driver: str | None = None
    vbios: str | None = None
    memory_mib: int | None = None
    temp_c: float | None = None
    memory_temp_c: float | None = None
    load_percent: float | None = None
    power_w: float | None = None
    power_limit_w: float | None = None
    default_power_limit_w: float | None = None
    event_mask: int | None = None
    slowdown_us: int | None = None
    pcie_gen: int | None = None
    pcie_gen_max: int | None = None
    pcie_width: int | None = None
    pcie_width_max: int | None = None


def read_gpus(text: str) -> Iterator[Gpu]:
    header: Sequence[str] = ()
    for line in text.removeprefix("\ufeff").splitlines():
        cells = [cell.strip() for cell in line.split(",")]
        if columns := _header(cells):
            header = columns
        elif header and len(cells) == len(header):
            yield from _gpu(dict(zip(header, cells, strict=True)))
        elif not header and len(cells) > 1 and (row := _by_shape(line, cells)):
            yield from _gpu(row)


def slowdowns(event_mask: int | None) -> list[str]:
    """The power cap is left out: a healthy card at full load sits on it."""
    return [name for name, bit in REASONS.items() if "slowdown" in name and (event_mask or 0) & bit]


def _header(cells: Sequence[str]) -> list[str]:
    names = [cell.partition(" [")[0].replace("_throttle_", "_event_") for cell in cells]
    return [] if TELLING_COLUMNS.isdisjoint(names) else names


def _by_shape(line: str, cells: Sequence[str]) -> dict[str, str]:
    if IDENTITY_ROW.fullmatch(line.strip()):
        return dict(zip(IDENTITY_COLUMNS, cells, strict=True))
    row = {name: next(filter(shape.fullmatch, cells), "") for name, shape in SHAPES.items()}
    return row if row["name"] or row["uuid"] else {}


def _gpu(row: Mapping[str, str]) -> Iterator[Gpu]:
    serial = _word(row, "serial")
    counters = [_whole(row, f"clocks_event_reasons_counters.{n}", 10**15) for n in COUNTERS]
    gpu = Gpu(
        name=_word(row, "name"),
        uuid=_word(row, "uuid"),
        serial=serial if serial and serial.strip("0") else None,
        driver=_word(row, "driver_version"),
        vbios=_word(row, "vbios_version"),
        memory_mib=_whole(row, "memory.total", 10**7),
        temp_c=_number(row, "temperature.gpu"),
        memory_temp_c=_number(row, "temperature.memory"),
        load_percent=_number(row, "utilization.gpu", 100),
        power_w=_number(row, "power.draw"),
        power_limit_w=_number(row, "power.limit"),
        default_power_limit_w=_number(row, "power.default_limit"),
        event_mask=_mask(row),
        slowdown_us=None if None in counters else sum(filter(None, counters)),
        pcie_gen=_whole(row, "pcie.link.gen.gpucurrent") or _whole(row, "pcie.link.gen.current"),
        pcie_gen_max=_whole(row, "pcie.link.gen.max"),
        pcie_width=_whole(row, "pcie.link.width.current"),
        pcie_width_max=_whole(row, "pcie.link.width.max"),
    )
    if gpu != Gpu():
        yield gpu


def _word(row: Mapping[str, str], column: str) -> str | None:
    value = tidy(row.get(column, ""))[:100]
    return None if value in ("", "N/A") or value.startswith("[") else value


def _number(row: Mapping[str, str], column: str, most: int = 10_000) -> float | None:
    match = NUMBER.fullmatch(row.get(column, ""))
    return float(match[1]) if match and float(match[1]) <= most else None


def _whole(row: Mapping[str, str], column: str, most: int = 10_000) -> int | None:
    number = _number(row, column, most)
    return None if number is None else int(number)


def _mask(row: Mapping[str, str]) -> int | None:
    states = {bit: row.get(f"clocks_event_reasons.{name}") for name, bit in REASONS.items()}
    named = sum(bit for bit, state in states.items() if state == "Active")
    if MASK.fullmatch(mask := row.get("clocks_event_reasons.active", "")):
        return int(mask, 16) & 0xFFFF | named
    return named if named or "Not Active" in states.values() else None
