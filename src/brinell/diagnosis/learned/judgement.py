"""What a trained model says of a recording, and what made it say so."""

from dataclasses import dataclass, field
from typing import Any

from brinell.diagnosis.finding import Finding, Judgement, Severity, bearing_action
from brinell.inference.drivers import Driver
from brinell.machine import Mount
from brinell.recording import Channel

JUDGE = "the model"


@dataclass(frozen=True, kw_only=True)
class ModelJudgement(Judgement):
    """`confidence` is the calibrated probability of the likeliest label, `closest`.

    `votes` counts the windows that each label won. A model that reads the recording as a whole
    has one vote, and no `window_seconds`. `drivers` are there if an explanation was asked for.
    """

    judge: str = JUDGE
    closest: str
    votes: dict[str, int]
    unfamiliar_windows: int
    window_seconds: float | None
    channels: tuple[Channel, ...] = field(repr=False)
    drivers: tuple[Driver, ...] = field(default=(), repr=False)

    @property
    def windows(self) -> int:
        return sum(self.votes.values())

    def to_dict(self) -> dict[str, Any]:
        names = "verdict confidence reason closest votes unfamiliar_windows window_seconds windows"
        drivers = [driver._asdict() for driver in self.drivers]
        return {name: getattr(self, name) for name in names.split()} | {"drivers": drivers}


def learned_finding(
    fault: str, mount: Mount | None, *, confidence: float, is_understood: bool = True
) -> Finding:
    severity: Severity = 2 if is_understood else 1
    return Finding(
        fault=fault,
        component=mount.component if mount else "the machine",
        shaft=mount.shaft if mount else None,
        severity=severity,
        confidence=confidence,
        action=bearing_action(severity) if is_understood else "Do what this label calls for.",
        judges=(JUDGE,),
    )
