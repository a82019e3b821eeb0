"""One check's answer: what was seen, beside what was expected."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum

QUOTE_CHARS = 200


class Outcome(StrEnum):
    CLEAN = "clean"
    FAILED = "failed"
    INCOMPLETE = "incomplete"


@dataclass(frozen=True)
class Finding:
    check: str
    outcome: Outcome
    seen: str
    expected: str

    @property
    def text(self) -> str:
        return f"{self.check}: saw {self.seen}; expected {self.expected}."

    def as_dict(self) -> dict[str, str]:
        return {
            "check": self.check,
            "outcome": self.outcome.value,
            "seen": self.seen,
            "expected": self.expected,
            "text": self.text,
        }

    @classmethod
    def from_dict(cls, data: Mapping[str, str]) -> "Finding":
        return cls(data["check"], Outcome(data["outcome"]), data["seen"], data["expected"])


def require(check: str, met: bool, seen: str, expected: str) -> Finding:
    """A check whose miss is a fault in the machine."""
    return Finding(check, Outcome.CLEAN if met else Outcome.FAILED, seen, expected)


def prove(check: str, met: bool, seen: str, expected: str) -> Finding:
    """A check whose miss only leaves the machine unproven."""
    return Finding(check, Outcome.CLEAN if met else Outcome.INCOMPLETE, seen, expected)


def unknown(check: str, expected: str) -> Finding:
    return Finding(check, Outcome.INCOMPLETE, "no reading", expected)


def worst(findings: Iterable[Finding]) -> Outcome:
    """No findings at all prove nothing, so they are incomplete."""
    outcomes = {finding.outcome for finding in findings}
    if Outcome.FAILED in outcomes:
        return Outcome.FAILED
    return Outcome.CLEAN if outcomes == {Outcome.CLEAN} else Outcome.INCOMPLETE


def explain(findings: Iterable[Finding]) -> str:
    return " ".join(finding.text for finding in findings if finding.outcome != Outcome.CLEAN)


def tidy(text: str) -> str:
    """A tool's words, made short and safe for any database to store."""
    start = text.strip()[:QUOTE_CHARS]
    return " ".join("".join(c if c.isprintable() else " " for c in start).split())
