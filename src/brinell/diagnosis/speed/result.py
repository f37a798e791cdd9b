"""What is known of the speed, and how it became known."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np

from brinell._support.arrays import FloatArray
from brinell.diagnosis.rotation import Rotation
from brinell.diagnosis.thresholds import THRESHOLDS
from brinell.recording import Channel, Recording
from brinell.recording.time_base import on_grid

Source = Literal["given", "log", "tachometer", "current", "vibration"]
# An induction motor runs up to this far from its nameplate speed.
NAMEPLATE_ERROR = 0.04
# The shaft's own lines, or an instrument, give the speed this closely.
MEASURED_ERROR = 0.005
# Lines can correct an instrument only if it gains or loses this much in one move.
_RESOLVED_REVOLUTIONS = 0.1


@dataclass(frozen=True, kw_only=True)
class Speed:
    """The speed of the machine's first shaft through a recording.

    Attributes
    ----------
    source
        `given`, `log`, `tachometer`, `current` or `vibration`.
    uncertainty
        How far the mean may be off, as a share of it.
    probability
        That this is the shaft's speed, and not a multiple of it or another line's.
    lag, scale
        By how many seconds a log or tachometer was late, and what it had to be multiplied by.
    supply_hertz, poles, slip
        What the motor's current says: its mean frequency, and the share by which the shaft lags.
    notes
        What was corrected or left out.
    doubt
        Why it is not known well enough to call a bearing sound, and what to do.
    """

    rotation: Rotation = field(repr=False)
    source: Source
    uncertainty: float
    probability: float = 1.0
    lag: float = 0.0
    scale: float = 1.0
    supply_hertz: float | None = None
    poles: int | None = None
    slip: float | None = None
    notes: tuple[str, ...] = ()
    doubt: str | None = None

    @property
    def is_known(self) -> bool:
        """A machine that stands still has a known speed too."""
        return bool(self.rotation.spans) or self.doubt is None

    @property
    def is_likely(self) -> bool:
        """Whether it is sure enough for a fault to be named by it."""
        return self.probability >= THRESHOLDS.speed_likely

    @property
    def rpm(self) -> float | None:
        """The mean over the stretches that were used."""
        return self.rotation.rpm if self.is_known else None

    @property
    def stretches(self) -> list[tuple[float, float]]:
        """From when to when, in seconds, the recording was used."""
        times = self.rotation.times
        return [(float(times[first]), float(times[last])) for first, last in self.rotation.spans]

    @property
    def profile(self) -> tuple[FloatArray, FloatArray]:
        """Times in seconds, and the rpm at each."""
        return self.rotation.times, self.rotation.speeds

    def refined(self, share: float) -> "Speed":
        """Once the shaft's lines have shown that it turns at this share of the speed."""
        is_logged = self.source in ("log", "tachometer")
        if is_logged and abs(share - 1) * max(self.rotation.moves) < _RESOLVED_REVOLUTIONS:
            return self
        return replace(
            self,
            rotation=self.rotation.geared(share),
            uncertainty=min(self.uncertainty, MEASURED_ERROR),
            scale=self.scale * share if is_logged else 1.0,
            slip=None if self.slip is None else 1 - (1 - self.slip) * share,
        )

    def while_used(self, channel: Channel) -> Channel:
        """Its longest stretch that was used, so that stops and brakes do not count in its level."""
        if self.rotation.is_used.all() or not self.stretches:
            return channel
        start, stop = max(self.stretches, key=lambda stretch: stretch[1] - stretch[0])
        start, stop = max(start, channel.start), min(stop, channel.start + channel.duration)
        return (
            on_grid(channel, rate=channel.rate, start=start, stop=stop) if stop > start else channel
        )

    def put_into(self, recording: Recording) -> Recording:
        """The recording with this speed in place of its own."""
        times, speeds = self.profile
        kept = tuple(c for c in recording.channels if c.kind not in ("speed", "tacho"))
        if speeds.min() == speeds.max():
            return replace(recording, channels=kept, rpm=float(speeds[0]))
        rate, start = 1 / float(times[1] - times[0]), float(times[0])
        profile = Channel("speed", speeds.astype(np.float32), rate, "speed", "rpm", start)
        return replace(recording, channels=(*kept, profile))

    def to_dict(self) -> dict[str, Any]:
        lowest, highest = self.rotation.limits if self.is_known else (None, None)
        names = "rpm source uncertainty probability lag scale supply_hertz poles slip doubt"
        return {name: getattr(self, name) for name in names.split()} | {
            "lowest_rpm": lowest,
            "highest_rpm": highest,
            "revolutions": self.rotation.revolutions,
            "stretches": self.stretches,
            "notes": list(self.notes),
        }
