"""Bearing kinematics: from geometry to the orders at which each fault repeats."""

import math
from dataclasses import asdict, dataclass, fields
from typing import Literal, get_args

from brinell.errors import BrinellError

Fault = Literal["inner", "outer", "ball", "cage"]
FAULTS: tuple[Fault, ...] = get_args(Fault)
# Rolling elements slip, so a fault's line lies up to this share from its calculated order.
SLIP = 0.018
# The share of the pitch circle that the elements fill. Real bearings have 0.45 to 1.
USUAL_FILL, _LEAST_FILL = 0.7, 0.2
# A planet's orders are multiples of another shaft's speed, which it may outrun a few times.
FASTEST_RING = 4.0


@dataclass(frozen=True)
class Orders:
    """A bearing's characteristic frequencies, in multiples of its shaft's speed.

    Parameters
    ----------
    bpfo, bpfi
        How often an element passes a point of the outer and of the inner race.
    bsf
        The spin of an element. A ball fault strikes both races, so it shows at twice this.
        Left out, it follows from `bpfo` and `bpfi`, for a contact angle of 0.
    ftf
        The speed of the cage. Left out, it follows from `bpfo` and `bpfi`.

    Examples
    --------
    >>> round(Orders(bpfo=3.585, bpfi=5.415).ftf, 3)
    0.398
    """

    bpfo: float
    bpfi: float
    bsf: float = math.nan
    ftf: float = math.nan

    def __post_init__(self) -> None:
        for name, order in asdict(self).items():
            if not 0 < order < 1000 and not (name in ("bsf", "ftf") and math.isnan(order)):
                raise BrinellError(f"{name} is {order}, but an order lies between 0 and 1000.")
        if self.ftf > FASTEST_RING / 2:
            raise BrinellError(
                f"ftf is {self.ftf:g}, but a cage turns at about 0.4 times its shaft's speed. "
                "Give orders (multiples of the shaft speed), not Hz."
            )
        passes = self.bpfo + self.bpfi
        if math.isnan(self.ftf):
            object.__setattr__(self, "ftf", self.bpfo / passes)
        if math.isnan(self.bsf):
            # A thrust bearing's race orders are equal, and so do not tell the size of its elements.
            size = USUAL_FILL * math.pi / passes if self.is_thrust else abs(self.ratio)
            object.__setattr__(self, "bsf", (1 - self.ratio**2) / (2 * size))

    @property
    def ratio(self) -> float:
        """The element's diameter over the pitch diameter, times the contact angle's cosine."""
        return (self.bpfi - self.bpfo) / (self.bpfi + self.bpfo)

    @property
    def is_thrust(self) -> bool:
        """Whether the two races are passed so nearly alike that slip could swap them."""
        return abs(self.ratio) < SLIP

    @property
    def is_geared(self) -> bool:
        """Whether these are multiples of another shaft's speed, as a planet bearing's are.

        In a bearing's own orders, the two races' add up to its whole number of elements.
        """
        passes = self.bpfo + self.bpfi
        return self.ftf > 0.7 or abs(passes - round(passes)) > 0.15

    def of(self, fault: Fault) -> float:
        """How often a revolution `fault` strikes."""
        orders = {"inner": self.bpfi, "outer": self.bpfo, "ball": 2 * self.bsf, "cage": self.ftf}
        return orders[fault]

    def hertz(self, rpm: float) -> dict[str, float]:
        """The four frequencies at this speed, by name."""
        return {name: order * rpm / 60 for name, order in asdict(self).items()}


ORDER_NAMES = tuple(field.name for field in fields(Orders))


def kinematic_orders(elements: int, diameter: float, pitch: float, angle: float = 0.0) -> Orders:
    """With the outer ring fixed."""
    ratio = diameter / pitch * math.cos(math.radians(angle))
    return Orders(
        bpfo=elements / 2 * (1 - ratio),
        bpfi=elements / 2 * (1 + ratio),
        bsf=pitch / (2 * diameter) * (1 - ratio**2),
        ftf=(1 - ratio) / 2,
    )


@dataclass(frozen=True)
class Geometry:
    """The inside of a bearing.

    Parameters
    ----------
    balls
        The number of balls or rollers in one row.
    ball, pitch
        The diameters of one element and of the circle through their centres, in the same unit.
    angle
        The contact angle in degrees: 0 for a radial bearing, and 90 for a thrust bearing.

    Examples
    --------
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
                "pitch diameter in the same unit, and a contact angle from 0 to 90 degrees."
            )
        fill = self.balls * math.asin(self.ball / self.pitch) / math.pi
        if fill < _LEAST_FILL:
            raise BrinellError(
                f"{self} is no bearing: its balls would fill only {fill:.0%} of the pitch circle. "
                "Give both diameters in the same unit."
            )
        if fill > 1.02:
            raise BrinellError(
                f"{self} is no bearing: so many balls do not fit on the pitch circle. Count one "
                "row only, and give the pitch as a diameter."
            )

    @property
    def orders(self) -> Orders:
        """With the outer ring fixed."""
        return kinematic_orders(self.balls, self.ball, self.pitch, self.angle)


GEOMETRY_NAMES = tuple(field.name for field in fields(Geometry))
