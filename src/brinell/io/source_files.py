"""A recording's files, each with how it is read and when it starts."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from brinell.io.options import Reading
from brinell.io.reading import read_with
from brinell.recording import Channel, Recording


@dataclass(frozen=True)
class SourceFile:
    """`start` is when its first sample was taken, in seconds on the recording's clock.

    The first `settling` seconds are left out. Of channels that a layout may or may not hold,
    `preferred` lists names, best first, and one is kept. `nominal_rpm` yields to the file's own.
    """

    path: Path
    options: Reading = field(default_factory=Reading)
    start: float | None = None
    settling: float = 0.0
    preferred: tuple[str, ...] = ()
    nominal_rpm: float | None = None

    def read(self) -> Recording:
        recording = read_with(self.path, self.options)
        if self.preferred:
            recording = recording.select([self._preferred_name(recording)])
        origin = min(channel.start for channel in recording.channels)
        shift = 0.0 if self.start is None else self.start - origin
        channels = tuple(self._placed(channel, shift) for channel in recording.channels)
        return replace(recording, channels=channels).or_at_speed(self.nominal_rpm)

    def _preferred_name(self, recording: Recording) -> str:
        for ending in self.preferred:
            names = [c.name for c in recording.channels if c.name.endswith(ending)]
            if len(names) == 1:
                return names[0]
        return self.preferred[0]

    def _placed(self, channel: Channel, shift: float) -> Channel:
        skipped = round(self.settling * channel.rate)
        # A short excerpt has been cut from somewhere else than the beginning.
        if 0 < skipped < len(channel) / 2:
            channel = channel.cut(skipped, len(channel))
        return replace(channel, start=channel.start + shift) if shift else channel


def read_together(files: Sequence[SourceFile]) -> Recording:
    """The channels of all these files as one recording."""
    parts = [file.read() for file in files]
    if len(parts) == 1:
        return parts[0]
    channels: dict[str, Channel] = {}
    for number, part in enumerate(parts, 1):
        for channel in part.channels:
            name = f"{channel.name}_{number}" if channel.name in channels else channel.name
            channels[name] = replace(channel, name=name)
    rpm = next((part.rpm for part in parts if part.rpm), None)
    rpm_range = next((part.rpm_range for part in parts if part.rpm_range), None)
    doubts = tuple(doubt for part in parts for doubt in part.doubts)
    return replace(parts[0], channels=tuple(channels.values()), doubts=doubts).at_speed(
        rpm or rpm_range
    )
