from builds.models.build import Build, DelayNotice
from builds.models.checks import MemoryCheck, StressTest
from builds.models.evidence import Chunk, Log, PassMarks, Sample, Witness, evidence_of

__all__ = [
    "Build",
    "Chunk",
    "DelayNotice",
    "Log",
    "MemoryCheck",
    "PassMarks",
    "Sample",
    "StressTest",
    "Witness",
    "evidence_of",
]
