"""Corrects a measured speed by the vibration, where that makes its lines clearly sharper.

A log rounds the speed, cuts the corners of its ramps, and may be noisier than the shaft. A motor's
slip changes with its load.
"""

from dataclasses import replace

import numpy as np

from brinell.diagnosis.rotation import Rotation
from brinell.diagnosis.speed.focusing import focused, is_sharper, sharpness
from brinell.diagnosis.speed.landmarks import Landmarks, landmarks_of
from brinell.diagnosis.speed.traces import Traces
from brinell.diagnosis.speed.vibration import Vibration

# A speed whose thirds agree within this share may be a steady one that was measured with noise.
_NARROW = 0.005


def sharpened(
    rotation: Rotation, vibration: Vibration, probe: slice, *, within: float
) -> tuple[Rotation, Landmarks]:
    """And its lines. Where the `probe` gains nothing, the rest is not tried.

    The mean of one section may be off from another's by the factor `within`.
    """
    traces, part = vibration.traces(probe), rotation.part(probe)
    sharper = _sharpest(traces, part) if part.spans else None
    if sharper is part or (sharper and len(part.times) == len(rotation.times)):
        return rotation if sharper is part else sharper, landmarks_of(traces, sharper)
    return vibration.followed(rotation, _sharpest, within=within)


def _sharpest(traces: Traces, rotation: Rotation) -> Rotation:
    steady = replace(rotation, speeds=np.full(len(rotation.times), rotation.rpm))
    thirds = [part.mean() for part in np.array_split(rotation.speeds, min(3, len(rotation.speeds)))]
    is_narrow = rotation.is_used.all() and np.ptp(thirds) < _NARROW * rotation.rpm
    is_narrow &= rotation.speeds.std() < 4 * _NARROW * rotation.rpm
    best, to_beat = rotation, sharpness(traces, rotation)
    for trial in (*[steady] * bool(is_narrow), focused(traces, rotation)):
        if is_sharper(found := sharpness(traces, trial), to_beat):
            best, to_beat = trial, found
    return best
