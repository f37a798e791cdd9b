"""Findings, the judges that give them, and the verdict that follows from them."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, Literal

from brinell.diagnosis.evidence import Evidence
from brinell.machine import FAULTS, NORMAL, UNCERTAIN

Severity = Literal[1, 2, 3, 4]
SENSOR = "sensor"
_ACTIONS: dict[Severity, str] = {
    1: "Measure again in a week or two, and see whether it grows.",
    2: "Order the bearing, check its lubrication, and follow it with a trend.",
    3: "Replace the bearing at the next stop, and measure often until then.",
    4: "Replace the bearing now.",
}


@dataclass(frozen=True, kw_only=True)
class Finding:
    """One thing that is wrong with a machine, or may be.

    Attributes
    ----------
    fault
        `inner`, `outer`, `ball`, `cage`; `roughness`, `unbalance`, `misalignment`, `looseness`,
        `gear`, `belt`, `flow`, `rotor-bar`, `stator`; `changed`; `sensor`; or a model's label.
    component
        Where it is, in words. `shaft` names its shaft, if the judge can tell.
    severity
        From 1, an early sign, to 4.
    confidence
        From 0 to 1.
    action
        What to do about it.
    is_confirmed
        False for a suspicion, which is listed but is no part of the verdict.
    judges
        Who found it.
    evidence
        The families of lines that show it.
    observed, channel
        What was measured, in words, and at which sensor.
    rivals, check
        Other causes that look alike, and how to tell them apart.
    level
        Ranks the findings of one recording that are equally severe.
    """

    fault: str
    component: str
    severity: Severity
    confidence: float
    action: str
    shaft: str | None = None
    is_confirmed: bool = True
    judges: tuple[str, ...] = ()
    evidence: tuple[Evidence, ...] = ()
    observed: str | None = None
    channel: str | None = None
    rivals: tuple[str, ...] = ()
    check: str | None = None
    level: float = 0.0

    def is_same_as(self, other: "Finding") -> bool:
        """A judge that cannot tell the bearings apart may mean any of them."""
        is_placed = self.shaft is not None and other.shaft is not None
        return self.fault == other.fault and (not is_placed or self.component == other.component)

    def to_dict(self) -> dict[str, Any]:
        plain = {
            item.name: getattr(self, item.name) for item in fields(self) if item.name != "level"
        }
        return plain | {"evidence": [item.to_dict() for item in self.evidence]}


def bearing_action(severity: Severity) -> str:
    return _ACTIONS[severity]


@dataclass(frozen=True, kw_only=True)
class Judgement:
    """What one judge, or all of them together, make of a recording.

    Attributes
    ----------
    judge
        Its name in a sentence, such as "the model".
    findings
        Worst first.
    confidence
        In the verdict, from 0 to 1.
    reason
        Why there is no verdict, and what to do next. It is None where there is one.
    label
        A model's own word for what it found.
    is_understood
        False for a label that says nothing of the bearings' parts, and so contradicts no judge.
    sees_beyond_lines
        Whether it knows damage that makes no lines, so that their absence does not contradict it.
    """

    judge: str
    findings: tuple[Finding, ...] = ()
    confidence: float = 0.0
    reason: str | None = None
    label: str | None = None
    is_understood: bool = True
    sees_beyond_lines: bool = False

    @property
    def named(self) -> tuple[Finding, ...]:
        """The findings that the verdict stands for. Named parts go before a model's labels."""
        confirmed = [f for f in self.findings if f.is_confirmed and f.fault != SENSOR]
        return tuple([f for f in confirmed if f.fault in FAULTS] or confirmed)

    @property
    def verdict(self) -> str:
        """`normal`, `uncertain`, faults joined by `+`, or a model's label."""
        if self.reason is not None:
            return UNCERTAIN
        return self.label or joined_faults(self.named) or NORMAL


def joined_faults(findings: Sequence[Finding]) -> str:
    faults = dict.fromkeys(finding.fault for finding in findings)
    return "+".join([*(f for f in FAULTS if f in faults), *(f for f in faults if f not in FAULTS)])


def worst_first(findings: Sequence[Finding]) -> tuple[Finding, ...]:
    return tuple(
        sorted(findings, key=lambda f: (-f.severity, not f.is_confirmed, -f.level, -f.confidence))
    )
