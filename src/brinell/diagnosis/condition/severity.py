"""How bad a finding is: by absolute levels where the unit is known, and else by its growth."""

import bisect
import math
from collections.abc import Sequence
from typing import cast

from brinell.diagnosis.condition.limits import LIMITS
from brinell.diagnosis.finding import Severity
from brinell.machine.zones import ZONE_LIMITS


def on_scale(value: float, steps: Sequence[float]) -> Severity:
    """`steps` are where the highest severities begin. Below them is the one before, or 1."""
    return cast(Severity, max(4 - len(steps) + bisect.bisect_right(steps, value), 1))


def of_velocity(velocity: float, iso_class: str) -> Severity:
    """1 up to zone B, 2 and 3 in the halves of zone C, and 4 in zone D."""
    _, unsatisfactory, harmful = ZONE_LIMITS[iso_class]
    return on_scale(velocity, (unsatisfactory, math.sqrt(unsatisfactory * harmful), harmful))


def pace(rpm: float) -> float:
    """What the limits in g are multiplied by. A slow machine's noise does not fall without end."""
    return min(max(rpm / LIMITS.usual_rpm, 0.2), 2.5)
