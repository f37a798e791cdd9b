"""What an analyst can check: families of lines, and the spectrum that they stand in."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from brinell import dsp
from brinell._support.arrays import FloatArray
from brinell.diagnosis.envelope_bank import Row
from brinell.diagnosis.thresholds import THRESHOLDS
from brinell.machine import Fault


class Line(NamedTuple):
    """One measured peak. `sideband` counts steps of the modulating order; 0 is the harmonic."""

    harmonic: int
    sideband: int
    order: float
    hertz: float
    prominence: float


@dataclass(frozen=True)
class Evidence:
    """One family of lines. Its orders are multiples of the true speed of the bearing's shaft.

    `probability` is that it shows damage to `fault` in `component`. All three are None if it
    matches no bearing. `current_prominence` is that of its sidebands in a recorded motor current.
    """

    fault: Fault | None
    component: str | None
    probability: float | None
    order: float
    hertz: float
    strength: float
    depth: float
    channel: str
    band: dsp.Band
    lines: tuple[Line, ...]
    current_prominence: float | None

    @property
    def harmonics(self) -> int:
        return sum(line.sideband == 0 for line in self.lines)

    @property
    def sidebands(self) -> int:
        return len(self.lines) - self.harmonics

    @property
    def is_suspect(self) -> bool:
        if self.probability is None:
            return self.strength >= THRESHOLDS.unexplained
        return self.probability >= THRESHOLDS.suspected

    def to_dict(self) -> dict[str, Any]:
        lines = [line._asdict() for line in self.lines]
        return {**vars(self), "is_suspect": self.is_suspect, "lines": lines}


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
