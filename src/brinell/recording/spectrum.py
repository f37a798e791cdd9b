"""The power spectrum of a channel of any length."""

import numpy as np

from brinell._support.arrays import FloatArray
from brinell.recording.channel import Channel


def power_spectrum(channel: Channel, *, seconds: float = 2.0) -> tuple[FloatArray, FloatArray]:
    """Hz, and the mean square on each line, by Welch's method on segments of about `seconds`."""
    from scipy import fft

    segment = min(1 << int(np.ceil(np.log2(seconds * channel.rate))), len(channel), 1 << 22)
    taper = np.square(np.sin(np.arange(1, segment + 1, dtype=np.float32) * (np.pi / (segment + 1))))
    count = -(-2 * (len(channel) - segment) // segment) + 1
    power = np.zeros(segment // 2 + 1)
    for start in np.linspace(0, len(channel) - segment, count).astype(int).tolist():
        part = channel.read(start, start + segment)
        lines = fft.rfft((part - part.mean()) * taper)
        power += np.square(np.abs(lines), dtype=np.float64)
    gain = count * segment * float(np.square(taper).sum())
    return fft.rfftfreq(segment, 1 / channel.rate), 2 * power / gain
