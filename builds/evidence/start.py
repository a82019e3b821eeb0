"""May this machine begin a stress test?"""

from dataclasses import dataclass

from builds.evidence.card import judge_card
from builds.evidence.findings import Finding, Outcome, explain
from builds.evidence.memory import MemoryTarget, MemoryVerdict, judge_dmidecode
from builds.evidence.report import Identity
from builds.evidence.thresholds import DEFAULTS, Thresholds


@dataclass(frozen=True)
class StartVerdict:
    """`refusal` says why not, and is empty when the test may begin."""

    card: tuple[Finding, ...]
    memory: MemoryVerdict
    refusal: str


def judge_start(
    identity: Identity,
    target: MemoryTarget,
    *,
    bound_uuid: str | None,
    memory_due: bool,
    limits: Thresholds = DEFAULTS,
) -> StartVerdict:
    card = tuple(judge_card(identity.nvidia_smi, bound_uuid, limits))
    memory = judge_dmidecode(identity.dmidecode, target, identity.mem_total_kb)
    # An earlier pass excuses what dmidecode cannot tell, but not a BIOS that has since reset.
    binding = [f for f in memory.findings if memory_due or f.outcome == Outcome.FAILED]
    return StartVerdict(card, memory, explain([*card, *binding]))
