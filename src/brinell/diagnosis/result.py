"""What `diagnose` answers."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Literal

from brinell._support.arrays import FloatArray
from brinell._support.shown import Plotted
from brinell.diagnosis.finding import SENSOR, Finding, Judgement
from brinell.diagnosis.lines import LineJudgement
from brinell.diagnosis.overall import Overall, overall
from brinell.diagnosis.speed import Speed
from brinell.machine import DAMAGED, NORMAL, UNCERTAIN, Machine
from brinell.recording import Channel, LazySamples, Recording

if TYPE_CHECKING:
    from brinell.diagnosis.model_judge import ModelJudgement

Condition = Literal["good", "unknown", "watch", "plan", "act"]
CONDITIONS: tuple[Condition, ...] = ("good", "unknown", "watch", "plan", "act")
_OF_SEVERITY: dict[int, Condition] = {1: "watch", 2: "plan", 3: "plan", 4: "act"}
_OF_ZONE: dict[str | None, Condition] = {"C": "plan", "D": "act"}


@dataclass(frozen=True, kw_only=True, repr=False)
class Diagnosis(Plotted):
    """What is wrong with a machine, by one recording.

    Attributes
    ----------
    file
        The recording's name.
    judgement
        That of all judges together. `verdict`, `confidence`, `reason` and `findings` are its own.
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
    """

    view = "diagnosis"

    file: str
    judgement: Judgement
    disagreement: str | None
    notes: tuple[str, ...]
    speed: Speed | None
    physical: LineJudgement | None
    learned: "ModelJudgement | None"
    channels: tuple[Channel, ...]
    machine: Machine = field(default_factory=Machine)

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
        """Worst first."""
        return self.judgement.findings

    @property
    def state(self) -> str:
        """`normal`, `uncertain` or `fault`, whatever a model's labels are."""
        return UNCERTAIN if self.reason else DAMAGED if self.judgement.named else NORMAL

    @cached_property
    def condition(self) -> Condition:
        """The whole machine's: `good`, `watch`, `plan`, `act` or `unknown`."""
        called_for: list[Condition] = ["unknown" if self.reason else "good"]
        called_for += [
            "unknown" if finding.fault == SENSOR else _OF_SEVERITY[finding.severity]
            for finding in self.findings
        ]
        if self.machine.iso_class:
            called_for += [_OF_ZONE.get(levels.zone, "good") for levels in self.overall]
        return max(called_for, key=CONDITIONS.index)

    @property
    def urgency(self) -> tuple[int, int, float]:
        """Sorts diagnoses from the least urgent to the most."""
        severity = max((finding.severity for finding in self.findings), default=0)
        return CONDITIONS.index(self.condition), severity, self.confidence

    @cached_property
    def overall(self) -> tuple[Overall, ...]:
        """Each channel's RMS, crest factor, kurtosis, velocity and zone."""
        rpm, iso_class = self.physical.given_rpm if self.physical else None, self.machine.iso_class
        channels = map(self.speed.while_used, self.channels) if self.speed else self.channels
        return tuple(overall(channel, rpm=rpm, iso_class=iso_class) for channel in channels)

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
        light = replace(self, channels=channels, learned=learned)
        vars(light)["overall"] = self.overall
        return light

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        learned = self.learned.to_dict() if self.learned else None
        return {
            "file": self.file,
            "machine": self.machine.name,
            "condition": self.condition,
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
            "overall": [asdict(levels) for levels in self.overall],
        }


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
