"""Reads and checks every recording of a data set, before any time is spent on training."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from brinell._support.progress import track
from brinell.datasets.duplicates import DuplicateFinder, Marks, digest
from brinell.datasets.entry import Dataset, Entry, states_of
from brinell.errors import BrinellError, warn
from brinell.io import Spool, UnreadableError
from brinell.recording import (
    SLOW_KINDS,
    WAVE_KINDS,
    Channel,
    Kind,
    LazySamples,
    Recording,
    names_of,
)
from brinell.recording.speed import with_speed_decoded
from brinell.recording.time_base import common_span, on_grid


@dataclass(frozen=True, eq=False)
class Loaded:
    entry: Entry
    recording: Recording
    digest: str

    @cached_property
    def marks(self) -> Marks:
        return Marks.of(_leading(self.recording)[0])

    def length(self, rate: float) -> int:
        """Of the span that all its channels share."""
        start, stop = common_span(self.recording, self.recording.channels)
        return round((stop - start) * rate)

    def stretch(self, first: int, last: int, *, rate: float) -> "Loaded":
        """Between two samples at this `rate`. The channels keep their own rates."""
        origin, end = common_span(self.recording, self.recording.channels)
        start, stop = origin + first / rate, min(origin + last / rate, end)
        cut = (on_grid(c, rate=c.rate, start=start, stop=stop) for c in self.recording.channels)
        return replace(self, recording=replace(self.recording, channels=tuple(cut)))


def load(dataset: Dataset, kinds: Sequence[Kind]) -> list[Loaded]:
    """The recordings' channels of these `kinds` and their speed, kept in one temporary file."""
    spool, finder = Spool(), DuplicateFinder()
    loaded: list[Loaded] = []
    taken: defaultdict[str, float] = defaultdict(float)
    for entry in track(dataset.entries, "Reading recordings", total=len(dataset.entries)):
        if (lacking := (dataset.seconds_a_class or math.inf) - taken[entry.label]) < 1e-3:
            continue
        try:
            recording = _checked(_at_most(entry.read(), lacking), kinds, spool)
        except UnreadableError as error:
            if not dataset.skips_damaged:
                raise
            warn(f"{error} It is left out.")
            continue
        waves = _leading(recording)
        item = Loaded(entry, recording, digest(waves))
        if (twin := finder.twin_of(marks := item.marks, item.digest)) is None:
            finder.remember(len(loaded), marks, item.digest)
            loaded.append(item)
            taken[entry.label] += waves[0].duration
        else:
            _report_duplicate(entry, loaded[twin].entry)
    if not loaded:
        raise BrinellError(f"{dataset.name}: holds no readable recording.")
    return loaded


def meanings_of(loaded: Sequence[Loaded]) -> dict[str, str | None]:
    """The state that each label stands for."""
    return states_of([item.entry for item in loaded])


def _leading(recording: Recording) -> tuple[Channel, ...]:
    """A recording is known by one kind alone, whatever else a model takes."""
    return next(filter(None, map(recording.of_kind, WAVE_KINDS)))


def _at_most(recording: Recording, seconds: float) -> Recording:
    channels = (
        c.cut(0, math.ceil(seconds * c.rate))
        if c.kind in WAVE_KINDS and c.duration > seconds
        else c
        for c in recording.channels
    )
    return replace(recording, channels=tuple(channels))


def stored(channel: Channel, spool: Spool) -> Channel:
    """The channel, copied to the end of `spool`."""
    offset = len(spool)
    for block in channel.blocks():
        spool.append(block)
    data = LazySamples(len(spool) - offset, lambda a, b: spool.read(offset + a, offset + b))
    return replace(channel, data=data)


def _checked(recording: Recording, kinds: Sequence[Kind], spool: Spool) -> Recording:
    wanted = with_speed_decoded(recording).of_kind(*kinds, "speed")
    if not any(channel.kind in WAVE_KINDS for channel in wanted):
        needed = " or ".join(kind for kind in kinds if kind in WAVE_KINDS)
        raise recording.error(f"has no {needed} channel. It has: {names_of(recording.channels)}.")
    recording = replace(recording, channels=tuple(stored(channel, spool) for channel in wanted))
    for channel in recording.channels:
        recording.require_finite(channel)
        if channel.kind not in SLOW_KINDS and channel.levels.is_flat:
            raise recording.error(
                f"channel {channel.name} is flat: every sample is {channel.levels.low:g}. "
                "Check the sensor, or leave the channel out."
            )
    return recording


def _report_duplicate(entry: Entry, first: Entry) -> None:
    finding = f"{entry.name}: is a duplicate, in whole or in part, of {first.name}"
    if entry.label != first.label:
        raise BrinellError(
            f"{finding}, but is labelled {entry.label} and not {first.label}. Remove one."
        )
    warn(f"{finding}. It is left out, so that its samples cannot be both trained and tested on.")
