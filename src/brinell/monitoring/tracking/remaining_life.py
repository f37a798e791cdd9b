"""How long a degrading bearing may last, from how fast its level grows."""

import math
from collections.abc import Sequence

import numpy as np

# Run-to-failure tests are commonly stopped between these multiples of the healthy level.
_FAILURE_RISE = (4.0, 20.0)
_FEWEST_POINTS = 6
# Spalls grow in bursts, so the pace may yet double or halve.
_PACE_DOUBT = 2.0


def remaining_life(rises: Sequence[tuple[float, float]]) -> tuple[float, float] | None:
    """The shortest and longest time left, from (time, level over baseline) since the onset.

    It takes the growth to be exponential. None if the level is not clearly growing.
    """
    if len(rises) < _FEWEST_POINTS:
        return None
    times, levels = np.array(rises).T
    logs, centred = np.log(levels), times - times.mean()
    if not centred.any():
        return None
    pace = float(centred @ logs / (centred @ centred))
    scatter = float(np.std(logs - pace * centred, ddof=2))
    if pace <= 2 * scatter / math.sqrt(centred @ centred):
        return None
    now = float(np.median(logs[-3:]))
    soonest, latest = (math.log(rise) - now for rise in _FAILURE_RISE)
    # No bearing is promised more time than its growth has been watched for.
    promised = min(max(soonest, 0) / pace / _PACE_DOUBT, float(np.ptp(times)))
    return promised, max(latest, math.log(1.5)) / pace * _PACE_DOUBT
