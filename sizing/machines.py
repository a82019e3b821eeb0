"""What sizing needs to know about a machine."""

from dataclasses import dataclass

COBALT = "cobalt"
COBALT_MAX = "cobalt-max"


@dataclass(frozen=True)
class MachineSpec:
    slug: str
    name: str
    ram_gb: float  # as sold
    ram_visible_gib: float  # as Linux shows it
    ram_budget_gib: float  # what a job may count on
    vram_gib: float  # as PyTorch sees it


DEFAULT_MACHINES = (
    MachineSpec(COBALT, "G6 Cobalt", 64, 60, 54, 31.3),
    MachineSpec(COBALT_MAX, "Cobalt Max", 128, 123, 115, 31.3),
)
