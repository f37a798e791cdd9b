"""The units of vibration and of speed, and the mains' frequencies."""

import math
from typing import NamedTuple


class Unit(NamedTuple):
    """`scale` converts to mm/s², or for a velocity to mm/s."""

    scale: float
    is_acceleration: bool


UNITS = {
    "g": Unit(9806.65, True),
    "mg": Unit(9.80665, True),
    "m/s2": Unit(1000.0, True),
    "mm/s2": Unit(1.0, True),
    "m/s": Unit(1000.0, False),
    "mm/s": Unit(1.0, False),
    "in/s": Unit(25.4, False),
}
RPM_IN = {
    **dict.fromkeys(("rpm", "1/min", "r/min", "u/min", "rev/min", "min-1", "tr/min"), 1.0),
    **dict.fromkeys(("hz", "rps", "1/s", "r/s", "rev/s"), 60.0),
    **dict.fromkeys(("rad/s", "rad/sec"), 30 / math.pi),
}
MAINS_HERTZ = (50.0, 60.0)


def plain_unit(unit: str | None) -> str:
    """As `UNITS` spells it; empty for none."""
    return (unit or "").casefold().replace("²", "2").replace("^", "").replace(" ", "")


def unit_named(unit: str | None) -> Unit | None:
    return UNITS.get(plain_unit(unit))
