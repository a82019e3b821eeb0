"""The test certificate of a machine that has passed."""

from collections.abc import Sequence
from dataclasses import dataclass

from builds.evidence.dmidecode import Dimm, read_dmidecode
from builds.evidence.findings import Finding, Outcome
from builds.evidence.sample_checks import format_duration
from builds.models import Build, MemoryCheck, StressTest, Witness
from builds.queries.charts import Chart, charts

# What a buyer is told about each check that passed, by the check's name. The other checks are about
# the evidence itself, which is the workshop's business.
_RESULTS = {
    "GPU load": "The graphics card was kept under heavy load.",
    "Errors in the gpu-burn log": "Its calculations were checked as it ran, and none was wrong.",
    "Slowdown": "It never had to slow down because of heat or a power fault.",
    "PCIe link": "Its link to the motherboard ran at full speed (PCIe {seen}).",
    "GPU temperature": "The graphics card stayed within its temperature limit.",
    "CPU temperature": "The processor stayed within its temperature limit.",
    "Memory tested": "The memory was written and read back throughout ({seen}), with no errors.",
    "Errors in the kernel log": "The operating system reported no hardware faults.",
}


@dataclass(frozen=True)
class Certificate:
    build: Build
    memory: MemoryCheck
    test: StressTest
    witness: Witness | None

    @property
    def duration(self) -> str:
        by_the_shop = self.test.elapsed(self.test.started_at).total_seconds()
        return format_duration(
            by_the_shop if self.test.by_hand else self.test.readings["duration_s"]
        )

    @property
    def results(self) -> list[str]:
        """None are claimed for a result that was entered by hand."""
        findings = [] if self.test.by_hand else map(Finding.from_dict, self.test.findings)
        passed = {each.check: each.seen for each in findings if each.outcome == Outcome.CLEAN}
        return [
            text.format(seen=passed[check]) for check, text in _RESULTS.items() if check in passed
        ]

    @property
    def dimms(self) -> Sequence[Dimm]:
        return read_dmidecode(self.memory.dmidecode).dimms

    @property
    def charts(self) -> list[Chart]:
        return charts(self.test)


def certificate(build: Build) -> Certificate | None:
    """Only for a machine that is proven on the parts now in it."""
    memory, test = build.latest_memory_check, build.latest_test
    if not (memory and test and build.is_proven) or build.item.cancelled_at:
        return None
    return Certificate(build, memory, test, Witness.objects.filter(test=test).first())
