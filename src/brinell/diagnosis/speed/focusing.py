"""Refines a rough speed until the lines that follow the shaft are sharp, and says how sharp.

By shaft angle, an error of the speed turns the phase of every such line in proportion to its order.
The strongest lines are therefore demodulated together.
"""

from dataclasses import replace

import numpy as np
from scipy import fft

from brinell import dsp
from brinell._support.arrays import FloatArray
from brinell.diagnosis.rotation import Rotation
from brinell.diagnosis.speed.traces import Traces

# The revolutions in a frame, in each round. Short ones catch large errors, and long ones small.
_ROUNDS = (3, 3, 6, 6)
# An error of some per cent takes a high line for its neighbour, so the first rounds from a far
# start heed the lines up to these orders.
_TOP_ORDERS_FROM_AFAR = (5, 15)
_LINES, _OVERLAP = 32, 3
# No line counts for more than one of this prominence, lest a single tone lead all the others.
_MOST_WEIGHT = 10.0
# A line counts as sharp by how far it stands over this, in a floor of its nearest neighbours.
_SHARP, _NEIGHBOURS, _SHARP_REVOLUTIONS = 10.0, 20, 40


def sharpness(traces: Traces, rotation: Rotation) -> float:
    """It is about 0 for noise, and each line adds 2.3 for every 10 dB."""
    prominence, _ = traces.by_angle(rotation).prominence(_SHARP_REVOLUTIONS, block=_NEIGHBOURS)
    return float(np.log(np.maximum(_peaks(prominence) / _SHARP, 1)).sum())


def is_sharper(new: float, old: float) -> bool:
    """By more than a speed that is fitted to noise would be."""
    return new > 1.15 * old + 8


def focused(traces: Traces, rotation: Rotation, *, is_far: bool = False) -> Rotation:
    """Its mean speed stays as it is. It `is_far` if it may be some per cent off."""
    sharper = rotation
    for top_order in _TOP_ORDERS_FROM_AFAR * is_far:
        sharper = _corrected(traces, sharper, _ROUNDS[0], top_order)
    for revolutions in _ROUNDS[is_far:]:
        sharper = _corrected(traces, sharper, revolutions, np.inf)
    return sharper.geared(rotation.rpm / sharper.rpm) if rotation.spans else rotation


def _peaks(values: FloatArray) -> FloatArray:
    peaks = np.zeros_like(values)
    middle = values[:, 2:-1]
    peaks[:, 2:-1] = middle * ((middle > values[:, 1:-2]) & (middle >= values[:, 3:]))
    return peaks


def _corrected(
    traces: Traces, rotation: Rotation, revolutions: float, top_order: float
) -> Rotation:
    turns = traces.by_angle(rotation)
    size = int(min(revolutions, turns.revolutions / 6) * turns.per_revolution)
    size = fft.prev_fast_len(max(size, 16), real=True)
    hop = size // _OVERLAP
    frames = turns.frames(size, hop)
    power = np.square(np.abs(frames)).mean(axis=1) + np.float32(1e-30)
    prominence = _peaks(power) / dsp.local_floor(power, block=_NEIGHBOURS) * np.log(2)
    excess = (prominence - 1 - 3 / np.sqrt(frames.shape[1])).clip(0)
    orders = np.arange(power.shape[1]) * turns.per_revolution / size
    excess = np.minimum(excess, _MOST_WEIGHT + np.log1p(excess)) / (1 + (orders / top_order) ** 4)
    row, line = np.unravel_index(np.argsort(-excess, axis=None)[:_LINES], excess.shape)
    weights = excess[row, line] / power[row, line] / np.sqrt(line.clip(1))
    chosen = frames[row, :, line]
    advances = chosen[:, 1:] * chosen[:, :-1].conj()
    advances *= np.exp(-1j * np.angle(advances.sum(axis=1, keepdims=True)))
    sizes, angles = np.abs(advances), 2 * np.pi * line * hop / size
    pulls, holds = (weights * angles) @ (sizes * np.angle(advances)), (weights * angles**2) @ sizes
    # Where the lines fade, the speed is left much as it is.
    errors = pulls / (np.maximum(holds, 0.3 * holds.mean()) + 1e-30)
    middles = turns.times[size // 2 + hop // 2 + hop * np.arange(len(errors))]
    factors = np.exp(np.interp(rotation.times, middles, errors))
    return replace(rotation, speeds=rotation.speeds * factors)
