"""Bearing kinematics: from geometry to the orders at which each fault repeats."""

import math
from dataclasses import asdict, dataclass, fields
from typing import Literal, get_args

from brinell.errors import BrinellError

Fault = Literal["inner", "outer", "ball", "cage"]
FAULTS: tuple[Fault, ...] = get_args(Fault)


@dataclass(frozen=True)
class Orders:
    """Characteristic frequencies in multiples of the shaft speed.

    `bsf` is the spin frequency itself. A ball fault strikes both races, so it shows at twice that.
    """

    bpfo: float
    bpfi: float
    bsf: float
    ftf: float

    def __post_init__(self) -> None:
        for name, order in asdict(self).items():
            if not 0 < order < 1000:
                raise BrinellError(f"{name} is {order}, but an order lies between 0 and 1000.")
        if self.ftf >= 1:
            raise BrinellError(
                f"ftf is {self.ftf:g}, but the cage turns slower than the shaft. "
                "Give orders (multiples of the shaft speed), not Hz."
            )

    def of(self, fault: Fault) -> float:
        """How often a revolution `fault` strikes."""
        orders = {"inner": self.bpfi, "outer": self.bpfo, "ball": 2 * self.bsf, "cage": self.ftf}
        return orders[fault]

    def hertz(self, rpm: float) -> dict[str, float]:
        return {name: order * rpm / 60 for name, order in asdict(self).items()}


ORDER_NAMES = tuple(field.name for field in fields(Orders))


@dataclass(frozen=True)
class Geometry:
    """A bearing with a fixed outer ring. Both diameters are in one unit; the angle in degrees.

    >>> round(Geometry(balls=9, ball=7.94, pitch=39.04).orders.bpfo, 3)
    3.585
    """

    balls: int
    ball: float
    pitch: float
    angle: float = 0.0

    def __post_init__(self) -> None:
        if self.balls < 3 or not 0 < self.ball < self.pitch or not 0 <= self.angle <= 90:
            raise BrinellError(
                f"{self} is no bearing: it needs at least 3 balls, a ball diameter below the "
                "pitch diameter, and a contact angle from 0 to 90 degrees."
            )

    @property
    def orders(self) -> Orders:
        ratio = self.ball / self.pitch * math.cos(math.radians(self.angle))
        return Orders(
            bpfo=self.balls / 2 * (1 - ratio),
            bpfi=self.balls / 2 * (1 + ratio),
            bsf=self.pitch / (2 * self.ball) * (1 - ratio**2),
            ftf=(1 - ratio) / 2,
        )
