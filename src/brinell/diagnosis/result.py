"""What `diagnose` answers."""

from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from brinell.bearing import FAULTS, NORMAL, state_of
from brinell.charts import Figure as Chart
from brinell.diagnosis import figures
from brinell.diagnosis.overall import MachineClass, Overall, overall
from brinell.diagnosis.physics import PhysicalFinding
from brinell.diagnosis.physics.judgement import PARTS, UNCERTAIN
from brinell.errors import unknown
from brinell.recording import Channel

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

    from brinell.diagnosis.learned import LearnedFinding


@dataclass(frozen=True)
class Diagnosis:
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

    def figures(self) -> dict[str, Chart]:
        """Every plot that this diagnosis has, as plain Plotly specifications."""
        found = {
            "waveform": figures.waveform(self.shown_channel),
            "spectrum": figures.spectrum(self.shown_channel),
        }
        if self.physical and self.physical.view:
            found["bands"] = figures.band_map(self.physical.view)
            found["envelope"] = figures.envelope(self.physical, hertz=False)
            found["envelope_hz"] = figures.envelope(self.physical, hertz=True)
        if self.learned:
            found["votes"] = figures.votes(self.learned)
        return found

    def plot(self, name: str | None = None) -> "Figure":
        """`envelope`, `envelope_hz`, `bands`, `spectrum`, `waveform` or `votes`, for a notebook."""
        from plotly.graph_objects import Figure

        found = self.figures()
        name = name or ("envelope" if "envelope" in found else list(found)[-1])
        if name not in found:
            raise unknown("plot", name, found)
        return Figure(found[name])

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
