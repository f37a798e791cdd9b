"""What an analyst can check: families of lines, and the spectrum that they stand in."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from brinell import dsp
from brinell._support.arrays import FloatArray
from brinell.diagnosis.envelope_bank import Row
from brinell.machine import Fault


class Line(NamedTuple):
    """`sideband` counts steps of the modulating order; 0 is the harmonic itself."""

    harmonic: int
    sideband: int
    order: float
    prominence: float


class LineCounts:
    lines: tuple[Line, ...]

    @property
    def harmonics(self) -> int:
        return sum(line.sideband == 0 for line in self.lines)

    @property
    def sidebands(self) -> int:
        return len(self.lines) - self.harmonics


@dataclass(frozen=True)
class Evidence(LineCounts):
    """One family of lines. Its orders are multiples of the true speed of the bearing's shaft.

    `fault` and `component` are None if it matches no bearing. `current_prominence` is that of its
    sidebands in the motor current, if that was recorded.
    """

    fault: Fault | None
    component: str | None
    order: float
    hertz: float
    strength: float
    depth: float
    is_suspect: bool
    channel: str
    band: dsp.Band
    lines: tuple[Line, ...]
    current_prominence: float | None

    def to_dict(self) -> dict[str, Any]:
        return {**vars(self), "lines": [line._asdict() for line in self.lines]}


class MachineLine(NamedTuple):
    """A line that the machine makes while it is sound, and so no evidence against a bearing."""

    name: str
    hertz: float


@dataclass(frozen=True)
class View:
    """The envelope spectrum of the band `shown`, and a map of its channel's bands.

    Its orders are those of a shaft that turns at `rpm`. `cursors` holds each fault's order in
    `component`, and the order of its sidebands.
    """

    shown: Row
    rpm: float
    component: str | None
    orders: FloatArray
    depths: FloatArray
    noise_limit: FloatArray
    rows: tuple[Row, ...]
    kurtosis: FloatArray
    strength: FloatArray
    cursors: dict[Fault, tuple[float, float | None]]
