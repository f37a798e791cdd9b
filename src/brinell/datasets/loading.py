"""Reads and checks every recording of a data set, before any time is spent on training."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from brinell._support.progress import track
from brinell.datasets.duplicates import DuplicateFinder, digest
from brinell.datasets.entry import Dataset, Entry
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


@dataclass(frozen=True, eq=False)
class Loaded:
    entry: Entry
    recording: Recording
    digest: str


def load(dataset: Dataset, kinds: Sequence[Kind]) -> list[Loaded]:
    """The recordings' channels of these `kinds` and their speed, kept in one temporary file."""
    spool, finder = Spool(), DuplicateFinder()
    loaded: list[Loaded] = []
    for entry in track(dataset.entries, "Reading recordings", total=len(dataset.entries)):
        try:
            recording = _checked(entry.read(), kinds, spool)
        except UnreadableError as error:
            if not dataset.skips_damaged:
                raise
            warn(f"{error} It is left out.")
            continue
        # Only the leading kind, so that the digest does not depend on what else a model takes.
        waves = next(filter(None, map(recording.of_kind, WAVE_KINDS)))
        item = Loaded(entry, recording, digest(waves))
        twin = finder.twin_of(len(loaded), waves[0], item.digest)
        if twin is None:
            loaded.append(item)
        else:
            _report_duplicate(entry, loaded[twin].entry)
    if not loaded:
        raise BrinellError(f"{dataset.name}: holds no readable recording.")
    return loaded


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
