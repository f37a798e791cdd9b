"""A picture of the lines that a speed was found from, or that it can be checked against."""

from typing import NamedTuple

import numpy as np
from scipy import fft

from brinell import dsp
from brinell._support.arrays import FloatArray
from brinell.diagnosis.speed.result import Speed
from brinell.diagnosis.speed.traces import Traces, tapered_frames
from brinell.diagnosis.speed.vibration import Vibration
from brinell.recording import Channel

_COLUMNS, _ROWS = 160, 110
_USUAL_RPM = 1500.0
_FRAME_REVOLUTIONS = 8


class Spectrogram(NamedTuple):
    """`decibels` is (hertz, times): how far the signal's or an envelope's lines stand out."""

    times: FloatArray
    hertz: FloatArray
    decibels: FloatArray


def spectrogram_of(channel: Channel, speed: Speed) -> Spectrogram | None:
    """None if the channel is too short or flat. Its size is the same for any length."""
    times, top = speed.rotation.times, speed.rotation.limits[1] or _USUAL_RPM
    vibration = Vibration([channel], float(times[0]), float(times[-1]), top)
    if not vibration.is_readable or channel.levels.is_flat:
        return None
    first = vibration.traces(vibration.sections[0])
    seconds = min(60 * _FRAME_REVOLUTIONS / top, first.seconds / 8)
    lowest = min(max(top / 60 / 4, 1.5 / seconds), first.top_hertz / 4)
    edges = np.geomspace(lowest, first.top_hertz, _ROWS + 1)
    count = max(_COLUMNS // len(vibration.sections), 1)
    parts = [_columns(vibration.traces(part), seconds, edges, count) for part in vibration.sections]
    middles, columns = (np.concatenate(arrays) for arrays in zip(*parts, strict=True))
    return Spectrogram(middles, np.sqrt(edges[:-1] * edges[1:]), 10 * np.log10(columns.T.clip(1)))


def _columns(
    traces: Traces, seconds: float, edges: FloatArray, count: int
) -> tuple[FloatArray, FloatArray]:
    size = max(int(seconds * traces.rate), 8)
    hop = max((traces.rows.shape[1] - size) // count, size // 4)
    power = np.square(np.abs(fft.rfft(tapered_frames(traces.rows, size, hop), 4 * size)))
    prominence = power / (dsp.local_floor(power, block=160) + 1e-6 * power.mean())
    lines = np.maximum(prominence[0] / 2, prominence[1:].mean(axis=0))
    starts = np.rint(edges * 4 * size / traces.rate).astype(np.intp)
    middles = traces.start + (size / 2 + hop * np.arange(len(lines))) / traces.rate
    return middles, np.maximum.reduceat(lines, starts, axis=1)[:, :-1]
