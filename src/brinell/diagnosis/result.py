"""What `diagnose` answers."""

from dataclasses import dataclass
from typing import Any

from brinell.diagnosis.learned import LearnedFinding


@dataclass(frozen=True)
class Diagnosis:
    """`reason` says why the verdict is `uncertain`, and is None otherwise."""

    file: str
    verdict: str
    confidence: float
    reason: str | None
    learned: LearnedFinding

    def to_dict(self) -> dict[str, Any]:
        learned = self.learned.to_dict()
        return {
            "file": self.file,
            "verdict": self.verdict,
            "confidence": self.confidence,
            "reason": self.reason,
            "windows": learned["windows"],
            "votes": learned["votes"],
            "learned": learned,
        }
