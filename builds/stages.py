"""The stages of a machine."""

from enum import StrEnum


class Stage(StrEnum):
    QUEUED = "queued"
    ASSEMBLY = "assembly"
    MEMORY_CHECK = "memory_check"
    STRESS_TEST = "stress_test"
    FINAL_CHECK = "final_check"
    READY = "ready"
    DISPATCHED = "dispatched"
    DELIVERED = "delivered"
    CANCELLED = "cancelled"
