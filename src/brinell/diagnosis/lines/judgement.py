"""What the envelope spectra's lines say of a recording, with the evidence."""

from dataclasses import dataclass, field
from typing import Any

from brinell.diagnosis.evidence import Evidence, MachineLine, View
from brinell.diagnosis.finding import Judgement
from brinell.machine import Fault

JUDGE = "the envelope spectrum"


@dataclass(frozen=True, kw_only=True)
class LineJudgement(Judgement):
    """A judgement with the lines behind it.

    Attributes
    ----------
    probabilities
        That each part shows damage, in the bearing where that is likeliest.
    sound
        The probability that the bearings have no damage, seen or unseen.
    heights
        How high the first harmonics of each part stand, however faint, in the leading bearing.
    rpm
        The first shaft's mean speed. It is refined from `given_rpm` if `speed_confirmed`.
    order_tracked
        Whether the speed varied, so that the spectra were taken by shaft angle.
    evidence
        The families of lines at the bearings' orders, likeliest first.
    other_orders
        The strongest families that match no bearing.
    machine_lines
        What the machine makes while it is sound.
    """

    judge: str = JUDGE
    probabilities: dict[Fault, float] = field(default_factory=dict)
    sound: float | None = None
    heights: dict[Fault, float] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    rpm: float | None = None
    given_rpm: float | None = None
    speed_confirmed: bool = False
    order_tracked: bool = False
    evidence: tuple[Evidence, ...] = ()
    other_orders: tuple[Evidence, ...] = ()
    machine_lines: tuple[MachineLine, ...] = ()
    view: View | None = field(default=None, repr=False)

    def to_dict(self) -> dict[str, Any]:
        names = "verdict confidence reason probabilities sound notes rpm given_rpm speed_confirmed"
        return {name: getattr(self, name) for name in names.split()} | {
            "order_tracked": self.order_tracked,
            "evidence": [item.to_dict() for item in self.evidence],
            "other_orders": [item.to_dict() for item in self.other_orders],
            "machine_lines": [line._asdict() for line in self.machine_lines],
        }
