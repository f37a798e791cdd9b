"""A quick proof that a given speed holds throughout, which spares following it."""

import math

import numpy as np
from scipy import fft

from brinell.diagnosis.speed.result import NAMEPLATE_ERROR
from brinell.diagnosis.speed.vibration import Vibration
from brinell.recording import Channel
from brinell.recording.units import MAINS_HERTZ

_PIECE_REVOLUTIONS, _MOST_SAMPLES = 160, 1 << 21
_SIDE_LINES, _STEPS = 4, 16
# In radians and as a share: how far the line's phase and amplitude may wander.
_WANDER = 0.13
_MAINS_ERROR = 0.0015


def is_plainly_steady(vibration: Vibration, rpm: float) -> bool:
    """Whether every piece has a line near this speed, whose phase advances evenly."""
    seconds = vibration.stop - vibration.start
    by_size = seconds * vibration.rate / _MOST_SAMPLES
    count = math.ceil(max(seconds * rpm / 60 / _PIECE_REVOLUTIONS, by_size))
    first = None
    for piece in range(count):
        start = vibration.start + piece * seconds / count
        channels = vibration.between(start, start + seconds / count)
        hertz = next(filter(None, (_steady_line(channel, rpm / 60) for channel in channels)), None)
        first = first or hertz
        if not hertz or not first or abs(hertz - first) * seconds / count > 0.25:
            return False
    return True


def _steady_line(channel: Channel, near: float) -> float | None:
    signal = channel.read(0, fft.prev_fast_len(max(len(channel), 1), real=True))
    seconds = len(signal) / channel.rate
    low, high = (near * seconds * (1 + side * 1.5 * NAMEPLATE_ERROR) for side in (-1, 1))
    if low < 2 * _SIDE_LINES or high + 2 * _SIDE_LINES > len(signal) / 2:
        return None
    spectrum = fft.rfft(signal)
    peak = int(low) + int(np.abs(spectrum[int(low) : int(high) + 2]).argmax())
    # A Hann taper, applied to the few lines that matter, keeps the record's ends from ringing.
    around = spectrum[peak - _SIDE_LINES - 1 : peak + _SIDE_LINES + 2].astype(complex)
    course = fft.ifft(np.convolve(around, [-0.25, 0.5, -0.25], "valid"), _STEPS)[2:-1]
    steps = np.arange(2, _STEPS - 1)
    course /= np.sin(np.pi * steps / _STEPS) ** 2 * np.exp(
        2j * np.pi * _SIDE_LINES * steps / _STEPS
    )
    slope = float(np.angle(np.vdot(course[:-1], course[1:])))
    course *= np.exp(-1j * slope * steps)
    hertz = (peak + slope * _STEPS / (2 * np.pi)) / seconds
    is_mains = any(abs(hertz / mains - 1) < _MAINS_ERROR for mains in MAINS_HERTZ)
    return hertz if course.std() < _WANDER * abs(course.mean()) and not is_mains else None
