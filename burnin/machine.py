"""What this machine says about itself. The shop does the judging."""

from __future__ import annotations

import contextlib
import os
import re
import subprocess
import time
from pathlib import Path

from burnin.console import Stop
from burnin.thinning import readable

ROOT = Path("/")
ENVIRONMENT = {**os.environ, "TZ": "UTC", "LC_ALL": "C"}
TIMEOUT_S = 30
MAX_SAMPLE_CHARS = 4000
CPU_CHIPS = ("k10temp", "zenpower", "coretemp")

CARD = "name,serial,uuid,pci.device_id,driver_version,vbios_version,memory.total"
POWER = "power.limit,power.default_limit"
SAMPLE = (
    "uuid,temperature.gpu,utilization.gpu,power.draw,clocks_event_reasons.active,"
    "pcie.link.gen.gpucurrent,pcie.link.width.current"
)
COUNTERS = (
    "clocks_event_reasons_counters.hw_thermal_slowdown,"
    "clocks_event_reasons_counters.hw_power_brake_slowdown"
)


def uptime_s() -> float:
    """Nobody can set this clock, and it runs on through a suspend, which then shows as a gap."""
    return time.clock_gettime(time.CLOCK_BOOTTIME)


def boot_id() -> str:
    return (ROOT / "proc/sys/kernel/random/boot_id").read_text().strip()


def memory_kb(name: str) -> int:
    return int(_proc("meminfo", name).removesuffix(" kB"))


def identity() -> dict[str, object]:
    return {
        "boot_id": boot_id(),
        "nvidia_smi": nvidia_smi(f"{CARD},{POWER}"),
        "dmidecode": demand("dmidecode", "-t", "memory"),
        "cpu": _proc("cpuinfo", "model name"),
        "mem_total_kb": memory_kb("MemTotal"),
    }


def sample_query() -> str:
    """A driver refuses a whole query for one field that it lacks, and the counters are recent."""
    if run("nvidia-smi", *_query(f"{SAMPLE},{COUNTERS}"))[0] == 0:
        return f"{SAMPLE},{COUNTERS}"
    demand("nvidia-smi", *_query(SAMPLE))
    return SAMPLE


def nvidia_smi(fields: str) -> str:
    return run("nvidia-smi", *_query(fields))[1][:MAX_SAMPLE_CHARS]


def cpu_temp_c() -> float | None:
    # The hwmon numbers move between boots, so the chip is found by name.
    for chip in sorted(ROOT.glob("sys/class/hwmon/hwmon*")):
        with contextlib.suppress(OSError, ValueError):
            if (chip / "name").read_text().strip() in CPU_CHIPS:
                temp = int((chip / "temp1_input").read_text()) / 1000
                return temp if 0 < temp < 250 else None
    return None


def demand(*command: str) -> str:
    code, output = run(*command)
    if code != 0:
        raise Stop(f"{command[0]} does not work here: {output.strip()[-300:]}")
    return output


def run(*command: str) -> tuple[int | None, str]:
    try:
        process = subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, env=ENVIRONMENT
        )
    except OSError as error:
        return None, str(error)
    try:
        output = process.communicate(timeout=TIMEOUT_S)[0]
    except subprocess.TimeoutExpired:
        # A process stuck in the driver may never die, so nothing waits for it.
        process.kill()
        return None, f"{command[0]} gave no answer in {TIMEOUT_S} seconds"
    return process.returncode, readable(output)


def _query(fields: str) -> tuple[str, str]:
    return f"--query-gpu={fields}", "--format=csv"


def _proc(file: str, name: str) -> str:
    match = re.search(rf"^{name}\s*: *(.*)", (ROOT / "proc" / file).read_text(), re.MULTILINE)
    return match[1].strip() if match else ""
