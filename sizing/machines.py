"""What sizing needs to know about a machine, and about the shop's range of them."""

from collections.abc import Iterable
from dataclasses import dataclass

COBALT = "cobalt"
COBALT_MAX = "cobalt-max"
STANDARD_RAM_GB = 64
OFFLOAD_RAM_GB = 128
# AMD's figures for the Ryzen 9 9950X.
TWO_MODULES_MTS, FOUR_MODULES_MTS = 5600, 3600


@dataclass(frozen=True)
class MachineSpec:
    slug: str
    name: str
    ram_gb: float  # as sold
    ram_visible_gib: float  # as Linux shows it
    ram_budget_gib: float  # what a job may count on
    vram_gib: float  # as PyTorch sees it
    memory_speed_mts: int = TWO_MODULES_MTS


DEFAULT_MACHINES = (
    MachineSpec(COBALT, "G6 Cobalt", 64, 60, 54, 31.3),
    MachineSpec(COBALT_MAX, "Cobalt Max", 128, 123, 115, 31.3, FOUR_MODULES_MTS),
)


def memory_speed_with(ram_gb: float, *, usual_gb: float, usual_mts: int) -> int:
    """An extra that brings a machine up to the Max's memory takes four modules, as the Max does."""
    return min(usual_mts, FOUR_MODULES_MTS) if ram_gb >= OFFLOAD_RAM_GB > usual_gb else usual_mts


class Range:
    """The machines to choose among. Of two with the same RAM, the one ordered comes first."""

    def __init__(self, machines: Iterable[MachineSpec], chosen: str | None = None) -> None:
        self.machines = sorted(machines, key=lambda each: (each.ram_gb, each.slug != chosen))
        self.largest = max(self.machines, key=lambda each: each.ram_gb)
        # It stands where the guide says "G6 Cobalt".
        self.standard = next(
            (each for each in self.machines if each.ram_gb >= STANDARD_RAM_GB), self.largest
        )

    @property
    def for_offload(self) -> list[MachineSpec]:
        """They stand where the guide says "Cobalt Max"."""
        suitable = (
            each
            for each in self.machines
            if each.ram_gb > self.standard.ram_gb or each.ram_gb >= OFFLOAD_RAM_GB
        )
        return list(suitable) or [self.largest]

    def smallest_with(self, ram_gib: float, among: Iterable[MachineSpec] = ()) -> MachineSpec:
        """The largest, if none has that much RAM for a job."""
        enough = (each for each in among or self.machines if ram_gib <= each.ram_budget_gib)
        return next(enough, self.largest)

    def for_the_card_alone(self, ram_gib: float) -> MachineSpec:
        """A job that fits in the card never needs more than the standard machine."""
        return min(self.smallest_with(ram_gib), self.standard, key=lambda each: each.ram_gb)
