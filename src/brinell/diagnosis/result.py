"""What `diagnose` answers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Literal

from brinell._support.arrays import FloatArray
from brinell._support.shown import Plotted
from brinell.diagnosis.condition.actions import OF_ZONE, ROUTINE
from brinell.diagnosis.condition.overall import Overall
from brinell.diagnosis.condition.spectrum import OrderSpectrum
from brinell.diagnosis.finding import SENSOR, Finding, Judgement, worst_first
from brinell.diagnosis.lines import LineJudgement
from brinell.diagnosis.speed import Speed
from brinell.machine import DAMAGED, NORMAL, UNCERTAIN, Machine
from brinell.recording import Channel, LazySamples, Recording
from brinell.recording.units import UNITS, unit_named

if TYPE_CHECKING:
    from brinell.diagnosis.learned.judgement import ModelJudgement

Condition = Literal["good", "unknown", "watch", "plan", "act"]
CONDITIONS: tuple[Condition, ...] = ("good", "unknown", "watch", "plan", "act")
OF_SEVERITY: dict[int, Condition] = {1: "watch", 2: "plan", 3: "plan", 4: "act"}
_OF_ZONE: dict[str | None, Condition] = {"C": "plan", "D": "act"}


@dataclass(frozen=True, kw_only=True, repr=False)
class Diagnosis(Plotted):
    """What is wrong with a machine, by one recording.

    Attributes
    ----------
    file
        The recording's name.
    judgement
        Of the bearings, by all judges together. `verdict`, `confidence` and `reason` are its own.
    of_machine
        The other findings, such as unbalance.
    overall
        Each channel's RMS, crest factor, kurtosis, velocity and zone.
    disagreement
        In words, if one judge contradicts another. The verdict is then `uncertain`.
    notes
        What was left out.
    speed
        The first shaft's, with its source. It is None if only a model judged, and needed none.
    physical, learned
        The judgement of the envelope spectrum's lines, and that of a trained model.
    channels
        Those that were judged.
    machine
        As it was understood.
    baselines
        For each channel that was compared, the velocity spectrum of its nearest reference.
    """

    view = "diagnosis"

    file: str
    judgement: Judgement
    of_machine: tuple[Finding, ...]
    overall: tuple[Overall, ...]
    disagreement: str | None
    notes: tuple[str, ...]
    speed: Speed | None
    physical: LineJudgement | None
    learned: "ModelJudgement | None"
    channels: tuple[Channel, ...]
    machine: Machine = field(default_factory=Machine)
    baselines: dict[str, OrderSpectrum] = field(default_factory=dict)
    is_fully_compared: bool = False

    def __repr__(self) -> str:
        return (
            f"Diagnosis(file={self.file!r}, condition={self.condition!r}, verdict={self.verdict!r})"
        )

    @property
    def verdict(self) -> str:
        """The bearings' state: `normal`, `uncertain`, faults joined by `+`, or a model's label."""
        return self.judgement.verdict

    @property
    def confidence(self) -> float:
        """In the verdict, from 0 to 1. It is 0 for `uncertain`."""
        return self.judgement.confidence

    @property
    def reason(self) -> str | None:
        """Why the verdict is `uncertain`, and what to do next."""
        return self.judgement.reason

    @property
    def findings(self) -> tuple[Finding, ...]:
        """Of the bearings and of the whole machine, worst first."""
        return worst_first([*self.judgement.findings, *self.of_machine])

    @property
    def state(self) -> str:
        """The bearings': `normal`, `uncertain` or `fault`, whatever a model's labels are."""
        return UNCERTAIN if self.reason else DAMAGED if self.judgement.named else NORMAL

    @property
    def is_like_its_reference(self) -> bool:
        """Whether a reference vouches for a machine whose bearings are not known."""
        if self.machine.mounts or self.learned or self.findings or not self.physical:
            return False
        is_doubted = self.physical.notes or (self.speed and self.speed.doubt)
        return self.is_fully_compared and self.physical.sound is not None and not is_doubted

    @cached_property
    def condition(self) -> Condition:
        """The whole machine's: `good`, `watch`, `plan`, `act` or `unknown`."""
        is_sound = self.reason is None or self.is_like_its_reference
        return condition_of(self.findings, self.overall, is_otherwise_sound=is_sound)

    @property
    def action(self) -> str:
        """What to do next: for the worst finding or zone, or to get a verdict."""
        findings = (f for f in self.findings if _condition_of(f) == self.condition)
        if finding := next(findings, None):
            return finding.action
        zone = self.worst_levels.zone
        if _OF_ZONE.get(zone) == self.condition and zone:
            return OF_ZONE[zone]
        return self.reason if self.reason and self.condition != "good" else ROUTINE

    @property
    def worst_levels(self) -> Overall:
        """Those of the channel with the worst zone and the highest velocity."""
        return max(self.overall, key=lambda levels: levels.rank)

    @property
    def urgency(self) -> tuple[float, ...]:
        """Sorts from the least urgent to the most. Of equally severe ones, the louder leads."""
        severity = max((finding.severity for finding in self.findings), default=0)
        scales = ((unit_named(levels.unit) or UNITS["g"]).scale for levels in self.overall)
        loudest = max(
            scale * levels.rms for scale, levels in zip(scales, self.overall, strict=True)
        )
        return CONDITIONS.index(self.condition), severity, loudest

    @property
    def shown_channel(self) -> Channel:
        """The one with the strongest evidence."""
        view = self.physical.view if self.physical else None
        named = (c for c in self.channels if view and c.name == view.shown.channel)
        return next(named, self.channels[0])

    def with_samples_from(self, read: Callable[[], Recording]) -> "Diagnosis":
        """A copy that holds no samples. It calls `read` if a plot needs them."""
        source = _ReadAgain(read)
        channels = tuple(
            replace(c, data=LazySamples(len(c), partial(source.samples, c.name)))
            for c in self.channels
        )
        learned = self.learned and replace(self.learned, channels=channels)
        return replace(self, channels=channels, learned=learned)

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        learned = self.learned.to_dict() if self.learned else None
        return {
            "file": self.file,
            "machine": self.machine.name,
            "condition": self.condition,
            "action": self.action,
            "verdict": self.verdict,
            "confidence": self.confidence,
            "reason": self.reason,
            "findings": [finding.to_dict() for finding in self.findings],
            "notes": list(self.notes),
            "speed": self.speed.to_dict() if self.speed else None,
            **({key: learned[key] for key in ("windows", "votes")} if learned else {}),
            "disagreement": self.disagreement,
            "learned": learned,
            "physical": self.physical.to_dict() if self.physical else None,
            "overall": [levels.to_dict() for levels in self.overall],
        }


def condition_of(
    findings: Sequence[Finding], overall: Sequence[Overall], *, is_otherwise_sound: bool
) -> Condition:
    """The worst that any finding or zone calls for."""
    called_for: list[Condition] = ["good" if is_otherwise_sound else "unknown"]
    called_for += map(_condition_of, findings)
    called_for += [_OF_ZONE.get(levels.zone, "good") for levels in overall]
    return max(called_for, key=CONDITIONS.index)


def _condition_of(finding: Finding) -> Condition:
    return "unknown" if finding.fault == SENSOR else OF_SEVERITY[finding.severity]


class Diagnoses(Plotted, list[Diagnosis]):
    """A list, in the order of the sources. It shows the most urgent first."""

    view = "diagnoses"

    def __repr__(self) -> str:
        return str(self)


@dataclass
class _ReadAgain:
    read: Callable[[], Recording]

    @cached_property
    def recording(self) -> Recording:
        return self.read()

    def samples(self, name: str, start: int, stop: int) -> FloatArray:
        return self.recording.channel(name).read(start, stop)
