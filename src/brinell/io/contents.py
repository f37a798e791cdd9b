"""What a format's reader finds in a file."""

from dataclasses import dataclass, field

from brinell.recording import Kind, Samples


@dataclass(frozen=True)
class Signal:
    """A channel as the file has it: perhaps without a rate, and seldom with its `kind`."""

    name: str
    data: Samples
    rate: float | None = None
    unit: str | None = None
    start: float = 0.0
    kind: Kind | None = None
    breaks: tuple[int, ...] = ()


@dataclass(frozen=True)
class Contents:
    """`rate_source` says where the signals' rates came from, or why they have none."""

    signals: list[Signal]
    rate_source: str
    rpm: float | None = None
    notes: list[str] = field(default_factory=list)
    # Why a recording of it must not be called sound.
    doubts: tuple[str, ...] = ()
