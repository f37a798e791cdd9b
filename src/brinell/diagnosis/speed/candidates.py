"""The speeds that a recording's lines might stand for, and what speaks for each.

The shipped weights were learned on exactly these features: after any change here, run `make judge`.
"""

import numpy as np

from brinell._support.arrays import FloatArray
from brinell.diagnosis.speed.landmarks import STEP, Landmarks, at
from brinell.machine import Bearing
from brinell.machine.bearing import ANY_BEARING
from brinell.recording.units import MAINS_HERTZ

CANDIDATES = 20
_FOR_EACH_FAULT = 3
# A fault's line lies this near to its order: with little slip, with much, and by an estimate.
_REACHES = (0.012, 0.03, 0.08)
_HARMONICS = np.r_[np.arange(1, 11), 1 / 2, 3 / 2, 5 / 2, 1 / 3, 2 / 3, 4 / 3]
_MAINS_HERTZ = np.array(MAINS_HERTZ)


def fault_orders(bearing: Bearing | None) -> FloatArray:
    """Of the fixed race, the turning one, a ball and the cage."""
    orders: FloatArray = (bearing or ANY_BEARING).line_orders.mean(axis=0)[[0, 1, 2, 4]]
    return orders


def propose(
    landmarks: Landmarks, lowest: float, highest: float, bearing: Bearing | None
) -> FloatArray:
    """Shaft speeds in Hz: those with the best harmonics, and those that make a family a fault."""
    hertz = lowest * np.exp(np.arange(0, np.log(highest / lowest) + STEP, STEP))
    shaft = at(landmarks.raw_comb, hertz) + at(landmarks.envelope_comb, hertz)
    is_free, chosen = np.ones(len(hertz), bool), []

    def distances(best: int) -> FloatArray:
        apart: FloatArray = np.abs(hertz / hertz[best] - 1)
        return apart

    def take(best: int) -> None:
        if is_free[best]:
            chosen.append(hertz[best])
            is_free[distances(best) < max(0.008, 0.8 * landmarks.line_hertz / hertz[best])] = False

    def take_best_harmonics(count: int) -> None:
        for _ in range(count):
            take(int(np.argmax((shaft + 1) * is_free)))

    take_best_harmonics(6)
    for order in fault_orders(bearing)[:3]:
        family = at(landmarks.envelope_comb, hertz * order)
        for _ in range(_FOR_EACH_FAULT):
            fitting = int(family.argmax())
            family[distances(fitting) < 0.03] = -1
            take(int(np.argmax(np.maximum(shaft, 1) - 50 * distances(fitting))))
    take_best_harmonics(CANDIDATES - len(chosen))
    return np.array(chosen)


def features_of(
    landmarks: Landmarks, speeds: FloatArray, bearing: Bearing | None, *, span: float
) -> FloatArray:
    """(speeds, features). `span` is the highest speed that was sought over the lowest."""
    hertz, orders = speeds[:, None], fault_orders(bearing)
    raw, envelope = landmarks.raw, landmarks.envelope
    combs = (landmarks.raw_comb, landmarks.envelope_comb)
    multiples = np.arange(1, 25) * hertz
    slower = np.r_[orders, 1 - orders[3]]
    of_mains = hertz * [1, 2, 3, 4] / _MAINS_HERTZ[:, None, None]
    parts = [
        *(at(heights, hertz * _HARMONICS) for heights in (raw, envelope)),
        *(at(comb, hertz * [1, 2, 3, 1 / 2, 1 / 3, 1 / 4, 1 / 5]) for comb in combs),
        *(at(h, multiples[:, odd::2]).mean(axis=1) for h in (raw, envelope) for odd in (0, 1)),
        *(at(h, multiples + hertz / 2).mean(axis=1) for h in (raw, envelope)),
        # It may itself be a fault's line, or its sideband, of another speed.
        *(_best_near(comb, hertz / slower, 0.02)[0] for comb in combs),
        *(_best_near(comb, hertz * slower[3:], 0.02)[0] for comb in combs),
        1 / (1 + (np.abs(of_mains / np.rint(of_mains).clip(1, 2) - 1).min(axis=0) / 0.003) ** 2),
        np.log(hertz / 25).clip(-2, 2),
        np.log(hertz / landmarks.line_hertz),
        np.log(landmarks.top_hertz / hertz).clip(0, 4),
        *_of_faults(landmarks, hertz, orders),
    ]
    overall = [
        np.log(span),
        np.log1p(landmarks.moves),
        bearing is None,
        bearing is not None and bearing.is_estimated,
        *np.abs(orders[:2] / np.rint(orders[:2]) - 1).clip(0, 0.05),
        *(comb.max() for comb in combs),
        *((heights > 1.5).mean() for heights in (raw, envelope)),
    ]
    parts.append(np.broadcast_to(np.array(overall), (len(speeds), len(overall))))
    features: FloatArray = np.column_stack(parts).astype(np.float32)
    return features


def _of_faults(landmarks: Landmarks, hertz: FloatArray, orders: FloatArray) -> list[FloatArray]:
    comb, envelope = landmarks.envelope_comb, landmarks.envelope
    scores, lines = zip(*(_best_near(comb, hertz * orders, r) for r in _REACHES), strict=True)
    parts = [*scores, scores[1] / (comb.max() + 0.1), np.log(lines[1] / hertz / orders)]
    for line in (lines[1][:, :3, None], lines[2][:, :2, None]):
        parts.append(at(envelope, line * [1, 2, 3, 1 / 2]))
        for spacing in (hertz[..., None], hertz[..., None] * orders[3]):
            steps = spacing * [1, 1, 2]
            sides = [at(envelope, line * [1, 2, 1] + side * steps) for side in (-1, 1)]
            parts.append(np.minimum(*sides))
    return [part.reshape(len(hertz), -1) for part in parts]


def _best_near(
    values: FloatArray, hertz: FloatArray, reach: float
) -> tuple[FloatArray, FloatArray]:
    """The highest of `values` within `reach` of each frequency, and where it lies."""
    offsets = np.arange(-reach, reach + STEP / 2, STEP)
    found = at(values, hertz[..., None] * np.exp(offsets))
    best = (found - np.abs(offsets)).argmax(axis=-1)
    return found.max(axis=-1), hertz * np.exp(offsets[best])
