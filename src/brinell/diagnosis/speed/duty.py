"""The parts of a duty cycle that can be judged: no stops, no creeping, and no brake knocks."""

import numpy as np

from brinell import dsp
from brinell._support.arrays import BoolArray, FloatArray
from brinell.diagnosis.rotation import Rotation
from brinell.diagnosis.speed.vibration import PROFILE_RATE

# Below this share of the top speed, damage hardly rings and a log is mostly error.
_CREEPING = 0.12
# A standing machine's power is under this share of a running one's.
_STANDING = 0.12
_LEVEL_STEPS = int(0.15 * PROFILE_RATE)
# A brake acts within this many seconds of a move's end, and this much louder than all between.
_BRAKING_SECONDS, _KNOCK = 0.7, 2.5
_RINGING_STEPS = int(0.03 * PROFILE_RATE)


def turning(speeds: FloatArray) -> BoolArray:
    return speeds > _CREEPING * float(speeds.max())


def background(power: FloatArray) -> FloatArray:
    """The power without impacts, as the median of each short span."""
    blocks = np.pad(power, (0, -len(power) % _LEVEL_STEPS), mode="edge").reshape(-1, _LEVEL_STEPS)
    middles = (np.arange(len(blocks)) + 0.5) * _LEVEL_STEPS
    return np.interp(np.arange(len(power)), middles, np.median(blocks, axis=1))


def running(power: FloatArray) -> BoolArray:
    """By the vibration alone. A stop that is hardly quieter than a move is not seen."""
    level = background(power)
    quietest, loud = np.quantile(level, [0.02, 0.9])
    if quietest > _STANDING * loud:
        return np.ones(len(level), bool)
    is_running: BoolArray = level > max(1.6 * quietest, _CREEPING**2 * loud)
    return is_running


def without_brakes(is_moving: BoolArray, power: FloatArray) -> BoolArray:
    is_used = is_moving.copy()
    for first, stop in dsp.runs(is_moving):
        reach = min(int(_BRAKING_SECONDS * PROFILE_RATE), (stop - first) // 4)
        is_knock = power[first:stop] > _KNOCK * power[first + reach : stop - reach].max()
        knocks = first + np.flatnonzero(is_knock)
        early, late = knocks[knocks < first + reach], knocks[knocks >= stop - reach]
        if first > 0 and len(early):
            is_used[first : early[-1] + _RINGING_STEPS] = False
        if stop < len(is_moving) and len(late):
            is_used[late[0] - 1 : stop] = False
    return is_used


def in_words(rotation: Rotation) -> list[str]:
    if rotation.is_used.all() or not rotation.spans:
        return []
    whole, count = float(rotation.times[-1] - rotation.times[0]), len(rotation.spans)
    stretches = "one stretch" if count == 1 else f"{count} stretches"
    return [
        f"{rotation.seconds:.1f} of {whole:.1f} s were judged, in {stretches} with "
        f"{rotation.revolutions:.0f} revolutions. Stops, knocks of a brake and times of unknown "
        "speed were left out."
    ]
