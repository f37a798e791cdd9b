"""A route's diagnoses as a row for each machine, worst first."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from brinell._support.shown import Shown
from brinell.diagnosis.condition.overall import Overall
from brinell.diagnosis.finding import Finding
from brinell.diagnosis.result import CONDITIONS, Condition, Diagnosis


@dataclass(frozen=True)
class Visit:
    """What a work list needs of one recording. `number` is its place on the route."""

    number: int
    file: str
    condition: Condition
    action: str
    urgency: tuple[float, ...]
    finding: Finding | None = None
    levels: Overall | None = None


@dataclass(frozen=True)
class Job:
    """One machine. Its `visits` are worst first."""

    machine: str
    visits: tuple[Visit, ...]

    @property
    def worst(self) -> Visit:
        return self.visits[0]

    @property
    def loudest(self) -> Overall | None:
        """The levels of the axis with the worst zone and the highest velocity, at any point."""
        known = (v.levels for v in self.visits if v.levels and v.levels.velocity is not None)
        return max(known, key=lambda one: one.rank, default=None)

    def to_dict(self) -> dict[str, Any]:
        finding, levels = self.worst.finding, self.loudest
        return {
            "machine": self.machine,
            "condition": self.worst.condition,
            "finding": finding and finding.fault,
            "is_confirmed": finding and finding.is_confirmed,
            "component": finding and finding.component,
            "severity": finding and finding.severity,
            "velocity": levels and round(levels.velocity or 0, 2),
            "zone": levels and levels.zone,
            "channel": levels and levels.channel,
            "action": self.worst.action,
            "points": len(self.visits),
            "file": self.worst.file,
        }


@dataclass
class Worklist(Shown):
    """Recordings of machines with one name go together. Any other is a machine of its own."""

    view = "worklist"

    _visits: dict[tuple[str, int | None], list[Visit]] = field(default_factory=dict)
    recordings: int = 0

    @classmethod
    def of(cls, diagnoses: Iterable[Diagnosis]) -> "Worklist":
        worklist = cls()
        for diagnosis in diagnoses:
            worklist.add(diagnosis)
        return worklist

    @property
    def jobs(self) -> list[Job]:
        jobs = (
            Job(name, tuple(sorted(visits, key=lambda visit: visit.urgency, reverse=True)))
            for (name, _), visits in self._visits.items()
        )
        return sorted(jobs, key=lambda job: job.worst.urgency, reverse=True)

    def add(self, diagnosis: Diagnosis) -> None:
        known = (diagnosis.condition, diagnosis.action, diagnosis.urgency)
        details = (next(iter(diagnosis.findings), None), diagnosis.worst_levels)
        self._add(diagnosis.machine.name, Visit(self.recordings, diagnosis.file, *known, *details))

    def add_failure(self, file: str, machine: str | None, why: str) -> None:
        """A machine with a point that could not be read is not `good`."""
        self._add(
            machine,
            Visit(self.recordings, file, "unknown", why, (CONDITIONS.index("unknown"), 0, 0)),
        )

    def _add(self, machine: str | None, visit: Visit) -> None:
        key = (machine, None) if machine else (visit.file, visit.number)
        self._visits.setdefault(key, []).append(visit)
        self.recordings += 1
