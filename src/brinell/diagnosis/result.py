"""What `diagnose` answers."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from brinell.arrays import FloatArray
from brinell.bearing import FAULTS, NORMAL, PARTS, UNCERTAIN, state_of
from brinell.charts import Figure
from brinell.diagnosis import figures
from brinell.diagnosis.overall import MachineClass, Overall, overall
from brinell.diagnosis.physics import PhysicalFinding
from brinell.display import Blocks, Plots, Plotted
from brinell.recording import Channel, LazySamples, Recording
from brinell.recording.figures import spectrum, waveform

if TYPE_CHECKING:
    from brinell.diagnosis.learned import LearnedFinding


@dataclass(frozen=True)
class Diagnosis(Plotted):
    """The verdict is the model's where one was given, else that of the physics.

    `reason` says why it is `uncertain` and what to do next. `channels` are those that were used.
    """

    file: str
    verdict: str
    confidence: float
    reason: str | None
    physical: PhysicalFinding | None = field(repr=False)
    learned: "LearnedFinding | None" = field(repr=False)
    channels: tuple[Channel, ...] = field(repr=False)
    machine: MachineClass | None = field(default=None, repr=False)

    @property
    def summary(self) -> str:
        """The verdict in plain words."""
        if self.verdict == UNCERTAIN:
            return "No verdict can be given."
        if self.learned:
            return f"The model finds {self.verdict}."
        if self.verdict == NORMAL:
            return "No sign of bearing damage."
        parts = " and ".join(PARTS[f] for f in FAULTS if f in self.verdict.split("+"))
        return f"There is damage to {parts}."

    @property
    def disagreement(self) -> str | None:
        """Set if model and physics both give a verdict, and these name different states."""
        if not (self.learned and self.physical) or self.physical.verdict == UNCERTAIN:
            return None
        if state_of(self.verdict) in (None, self.physical.verdict):
            return None
        return (
            f"The model and the physics disagree: the model says {self.learned.verdict}, and the "
            f"envelope spectrum says {self.physical.verdict}."
        )

    @property
    def state(self) -> str:
        """`normal`, `uncertain` or `fault`, whatever a model's labels are."""
        if self.verdict == UNCERTAIN or self.disagreement:
            return UNCERTAIN
        return NORMAL if state_of(self.verdict) == NORMAL else "fault"

    @property
    def urgency(self) -> tuple[int, float]:
        return (NORMAL, UNCERTAIN, "fault").index(self.state), self.confidence

    @cached_property
    def overall(self) -> tuple[Overall, ...]:
        rpm = self.physical.given_rpm if self.physical else None
        return tuple(overall(channel, rpm=rpm, machine=self.machine) for channel in self.channels)

    @property
    def shown_channel(self) -> Channel:
        """The one with the strongest evidence."""
        view = self.physical.view if self.physical else None
        named = (c for c in self.channels if view and c.name == view.shown.channel)
        return next(named, self.channels[0])

    def plots(self) -> Plots:
        found: dict[str, Callable[[], Figure]] = {}
        if self.physical and self.physical.view:
            found["envelope"] = partial(figures.envelope, self.physical, hertz=False)
            found["envelope_hz"] = partial(figures.envelope, self.physical, hertz=True)
            found["bands"] = partial(figures.band_map, self.physical.view)
        if self.learned:
            found["votes"] = partial(figures.votes, self.learned)
        found["spectrum"] = partial(spectrum, self.shown_channel)
        return found | {"waveform": partial(waveform, self.shown_channel)}

    def blocks(self) -> Blocks:
        confidence = "" if self.reason else f" (confidence {self.confidence:.2f})"
        yield f"{self.file}: {self.verdict}{confidence}"
        yield self.reason or self.summary
        if learned := self.learned:
            ranked = sorted(learned.votes.items(), key=lambda vote: -vote[1])
            votes = ", ".join(f"{label} {count}" for label, count in ranked if count)
            yield f"Votes of {len(learned.window_votes)} windows: {votes}"
        if physical := self.physical:
            if learned:
                yield f"By physics: {physical.verdict}. {physical.reason or ''}".rstrip()
            yield from physical.details()
        if self.disagreement:
            yield self.disagreement
        for own in self.overall if self.machine else ():
            if own.zone:
                yield f"{own.channel}: {own.velocity:.2f} mm/s RMS, ISO 20816 zone {own.zone}"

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
        learned = self.learned.to_dict() if self.learned else None
        return {
            "file": self.file,
            "verdict": self.verdict,
            "confidence": self.confidence,
            "reason": self.reason,
            **({key: learned[key] for key in ("windows", "votes")} if learned else {}),
            "disagreement": self.disagreement,
            "learned": learned,
            "physical": self.physical.to_dict() if self.physical else None,
            "overall": [asdict(levels) for levels in self.overall],
        }


@dataclass
class _ReadAgain:
    read: Callable[[], Recording]

    @cached_property
    def recording(self) -> Recording:
        return self.read()

    def samples(self, name: str, start: int, stop: int) -> FloatArray:
        return self.recording.channel(name).read(start, stop)
