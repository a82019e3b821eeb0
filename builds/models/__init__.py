from builds.models.build import Build, DelayNotice
from builds.models.checks import MemoryCheck, StressTest

__all__ = ["Build", "DelayNotice", "MemoryCheck", "StressTest"]
