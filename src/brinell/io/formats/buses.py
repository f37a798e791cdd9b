"""Formats in which every channel has times of its own."""

from collections.abc import Iterable

from brinell._support.arrays import FloatArray
from brinell.io.contents import Contents, Signal
from brinell.io.failures import FormatError
from brinell.io.options import Reading
from brinell.io.time_columns import with_times
from brinell.io.variables import no_channel


def contents_of_timed(
    groups: Iterable[tuple[list[Signal], FloatArray]], options: Reading, notes: list[str]
) -> Contents:
    """Each group shares its times, in seconds. One that is uneven does not spoil the others."""
    signals, failures = [], []
    for group, times in groups:
        if len(times) < 2:
            notes += [no_channel(signal.name, "under two samples") for signal in group]
            continue
        try:
            signals += with_times(group, times, seconds=1.0, options=options)
        except FormatError as error:
            failures.append(error)
            notes.append(f"{', '.join(s.name for s in group[:5])}: no even times, so no channel")
    if failures and not signals:
        raise failures[0]
    return Contents(signals, "each channel's times", notes=notes)
