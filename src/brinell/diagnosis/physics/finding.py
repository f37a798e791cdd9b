"""What the analysis of one recording found, and the evidence for it."""

from dataclasses import dataclass, field
from typing import Any

from brinell import dsp
from brinell.arrays import FloatArray
from brinell.bearing import FAULTS, Fault
from brinell.diagnosis.physics.envelope_bank import Row
from brinell.diagnosis.physics.evidence import Line, LineCounts
from brinell.diagnosis.physics.motor_current import IN_CURRENT
from brinell.display import Blocks, Table, number


@dataclass(frozen=True)
class Evidence(LineCounts):
    """One family of lines. `fault` is None if it matches none. Orders are of the true speed.

    `current_prominence` is that of its sidebands in the motor current, if that was recorded.
    """

    fault: Fault | None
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


@dataclass(frozen=True)
class View:
    """The envelope spectrum of the band `shown`, and a map of its channel's bands.

    `cursors` holds each fault's order and the order of its sidebands.
    """

    shown: Row
    orders: FloatArray
    depths: FloatArray
    noise_limit: FloatArray
    rows: tuple[Row, ...]
    kurtosis: FloatArray
    strength: FloatArray
    cursors: dict[Fault, tuple[float, float | None]]


@dataclass(frozen=True)
class PhysicalFinding:
    """`rpm` is the mean speed: refined from `given_rpm` if `speed_confirmed` by its harmonics.

    `confidence` grades the evidence from 0.5 to 0.99, and is 0 for `uncertain`.
    It is not a calibrated probability.
    """

    verdict: str
    confidence: float
    reason: str | None
    notes: tuple[str, ...] = ()
    rpm: float | None = None
    given_rpm: float | None = None
    speed_confirmed: bool = False
    order_tracked: bool = False
    evidence: tuple[Evidence, ...] = ()
    other_orders: tuple[Evidence, ...] = ()
    view: View | None = field(default=None, repr=False)

    @property
    def speed_in_words(self) -> str:
        tracked = " on average, order-tracked" if self.order_tracked else ""
        if not self.speed_confirmed:
            return f"Speed {self.rpm:.0f} rpm{tracked}, as given: no shaft harmonics confirm it."
        return f"Speed {self.rpm:.0f} rpm{tracked}, by its harmonics ({self.given_rpm:.0f} given)."

    def reading(self, item: Evidence) -> str:
        """What a family of lines means for this verdict."""
        named = self.verdict.split("+")
        if item.fault in named:
            words = "damage"
        elif item.fault == "cage" and set(named) & set(FAULTS):
            words = "comes with the damage"
        elif item.is_suspect:
            words = "suspect" if item.fault else "unexplained"
        else:
            words = "too weak for damage" if item.fault else "weak"
        return words + (
            ", also in the current" if (item.current_prominence or 0) > IN_CURRENT else ""
        )

    def details(self) -> Blocks:
        yield from self.notes
        if self.rpm:
            yield self.speed_in_words
        rows = [
            (
                item.fault or "other",
                self.reading(item),
                number(item.order, ".3f"),
                number(item.hertz, ".1f"),
                number(item.harmonics),
                number(item.sidebands),
                number(item.strength, ".2f"),
            )
            for item in self.evidence + (self.other_orders if self.reason else ())
        ]
        if rows:
            yield Table(
                ("lines", "reading", "order", "Hz", "harmonics", "sidebands", "strength"), rows
            )

    def to_dict(self) -> dict[str, Any]:
        plain = {name: value for name, value in vars(self).items() if name != "view"}
        lists = ("evidence", "other_orders")
        return plain | {name: [item.to_dict() for item in plain[name]] for name in lists}
