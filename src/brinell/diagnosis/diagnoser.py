"""One recording to one diagnosis: by physics, by a model, or by both."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from brinell.bearing import Orders
from brinell.diagnosis.overall import UNITS, ZONE_LIMITS, MachineClass, plain_unit
from brinell.diagnosis.physics import analyse, vibration_channels
from brinell.diagnosis.result import Diagnosis
from brinell.errors import unknown, warn
from brinell.recording import Channel, Recording

if TYPE_CHECKING:
    from brinell.card import Classifier


@dataclass(frozen=True)
class Diagnoser:
    """`unit` is that of vibration channels which state none."""

    bearings: Sequence[Orders] = ()
    model: "Classifier | None" = None
    unit: str | None = None
    machine: MachineClass | None = None

    def __post_init__(self) -> None:
        if self.unit and plain_unit(self.unit) not in UNITS:
            raise unknown("unit", self.unit, UNITS)
        if self.machine and self.machine not in ZONE_LIMITS:
            raise unknown("machine class", self.machine, ZONE_LIMITS)

    def __call__(self, recording: Recording) -> Diagnosis:
        """The recording's own orders serve if no bearing was given."""
        bearings = self.bearings or ([recording.orders] if recording.orders else [])
        recording = replace(recording, orders=bearings[0] if bearings else None)
        learned = physical = None
        if self.model is not None:
            from brinell.diagnosis.learned import find

            learned = find(recording, self.model)
        if bearings or learned is None:
            physical = analyse(recording, bearings)
        leading = learned or physical
        assert leading is not None
        used = learned.channels if learned and not physical else vibration_channels(recording)
        channels = tuple(self._with_unit(channel, recording) for channel in used)
        verdict = (leading.verdict, leading.confidence, leading.reason)
        return Diagnosis(recording.source, *verdict, physical, learned, channels, self.machine)

    def _with_unit(self, channel: Channel, recording: Recording) -> Channel:
        stated = plain_unit(channel.unit or "")
        if self.unit and stated and stated != plain_unit(self.unit):
            raise recording.error(f"says {channel.name} is in {channel.unit}. Leave out --unit.")
        if self.machine and not self.unit and stated not in UNITS:
            warn(f"{recording.source}: an ISO 20816 zone needs the unit. Pass --unit.")
        return replace(channel, unit=self.unit) if self.unit else channel
