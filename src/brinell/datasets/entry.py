"""One labelled recording of a data set: its files, and what is known of it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from brinell.bearing import Orders
from brinell.datasets.splits import Member, SplitName, strictest_split
from brinell.errors import BrinellError
from brinell.io import ReadOptions, read_with
from brinell.recording import Channel, Recording


@dataclass(frozen=True)
class SourceFile:
    """`start` is when its first sample was taken, in seconds on the recording's clock.

    The first `settling` seconds are left out. Of channels that a layout may or may not hold,
    `preferred` lists names, best first, and one is kept. `nominal_rpm` yields to the file's own.
    """

    path: Path
    options: ReadOptions = field(default_factory=ReadOptions)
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
        return replace(recording, channels=channels, rpm=recording.rpm or self.nominal_rpm)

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


@dataclass(frozen=True)
class Entry:
    files: tuple[SourceFile, ...]
    label: str
    bearing_id: str | None = None
    condition: str | None = None
    orders: Orders | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    # Recordings that are already in memory stand in for files.
    recording: Recording | None = None

    @property
    def is_simulated(self) -> bool:
        return self.columns.get("origin") == "simulated"

    @property
    def name(self) -> str:
        return self.recording.source if self.recording else str(self.files[0].path)

    def member(self, *, length: int) -> Member:
        return Member(self.name, self.label, length, self.bearing_id, self.condition)

    def read(self) -> Recording:
        """The channels of all its files as one recording."""
        recording = self.recording or self._joined([file.read() for file in self.files])
        return replace(recording, orders=self.orders or recording.orders)

    @staticmethod
    def _joined(parts: list[Recording]) -> Recording:
        if len(parts) == 1:
            return parts[0]
        channels: dict[str, Channel] = {}
        for number, part in enumerate(parts, 1):
            for channel in part.channels:
                name = f"{channel.name}_{number}" if channel.name in channels else channel.name
                channels[name] = replace(channel, name=name)
        rpm = next((part.rpm for part in parts if part.rpm), None)
        return replace(parts[0], channels=tuple(channels.values()), rpm=rpm)


@dataclass(frozen=True)
class Dataset:
    """`skips_damaged` is for public sets, whose downloads are known to hold damaged files."""

    name: str
    entries: tuple[Entry, ...]
    skips_damaged: bool = False

    @property
    def is_simulated(self) -> bool:
        return any(entry.is_simulated for entry in self.entries)

    @property
    def strictest_split(self) -> SplitName:
        return strictest_split([entry.member(length=0) for entry in self.entries])

    def of_states(self, states: list[str]) -> "Dataset":
        """Only the named labels, bearings or files. The last two are labelled by bearing."""
        spelling = {state.casefold(): state for state in states}
        kept, found = [], set()
        for entry in self.entries:
            names = (entry.label, entry.bearing_id or "", Path(entry.name).name)
            if named := [name.casefold() for name in names if name.casefold() in spelling]:
                is_by_label = entry.label.casefold() in spelling
                kept.append(
                    entry if is_by_label else replace(entry, label=entry.bearing_id or entry.label)
                )
                found.update(named)
        if absent := spelling.keys() - found:
            missing = ", ".join(spelling[state] for state in sorted(absent))
            raise BrinellError(f"{self.name}: has no label or bearing {missing}.")
        return replace(self, entries=tuple(kept))


def tidy_labels(entries: list[Entry]) -> tuple[Entry, ...]:
    """Names that differ only in letter case or blanks get the first one's spelling."""
    spellings: dict[tuple[str, str], str] = {}

    def tidy(column: str, text: str | None) -> str | None:
        if not text:
            return text
        key = (column, "".join(text.split()).casefold())
        return spellings.setdefault(key, " ".join(text.split()))

    return tuple(
        replace(
            entry,
            label=tidy("label", entry.label) or "",
            bearing_id=tidy("bearing_id", entry.bearing_id),
            condition=tidy("condition", entry.condition),
        )
        for entry in entries
    )
