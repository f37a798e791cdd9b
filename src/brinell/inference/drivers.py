"""Which frequencies and orders made a model give its label.

Each is taken out of some windows in turn, and the model is asked again. That needs no gradients,
so it serves a model file as well as a run.
"""

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np

from brinell._support.arrays import FloatArray
from brinell.frontends import align, prepared
from brinell.frontends.inputs import joined
from brinell.inference.model_card import Classifier
from brinell.inference.prediction import Stretches
from brinell.recording import Recording

_WINDOWS = 4
_BANDS = 16
_HIGHEST_ORDER, _FINEST_ORDER = 12.0, 0.25
# A band is turned down to this share and not silenced, as no training window had a hole in it.
_TURNED_DOWN = 0.25


class Driver(NamedTuple):
    """A band of the signal in Hz, or of its envelope in orders of the machine's first shaft.

    `weight` is how far the logarithm of the label's odds falls without it.
    """

    axis: Literal["Hz", "order"]
    low: float
    high: float
    weight: float

    def geared(self, ratio: float) -> "Driver":
        """From the orders of a shaft that turns `ratio` times as fast as the first."""
        if self.axis == "Hz":
            return self
        return self._replace(low=self.low * ratio, high=self.high * ratio)


def margins(logits: FloatArray, label: int) -> FloatArray:
    """The logarithm of a label's odds against all others."""
    others: FloatArray = np.logaddexp.reduce(np.delete(logits, label, axis=-1), axis=-1)
    return logits[..., label] - others


def window_drivers(
    recording: Recording, model: Classifier, label: str, stretches: Stretches | None
) -> tuple[Driver, ...]:
    """In the vibration or the sound. There are orders only where the speed is known."""
    card, aligned = model.card, align(recording, model.card.inputs)
    stream = card.inputs.stream("vibration") or card.inputs.stream("sound")
    if stream is None:
        return ()
    within = [start for span in stretches or () for start in aligned.tiling(1, within=span)]
    tiles = within or list(aligned.tiling(1))
    starts = tiles[:: math.ceil(len(tiles) / _WINDOWS)]
    cuts, speeds = [aligned.windows(s) for s in starts], aligned.rpm(np.concatenate(starts))
    batch = prepared(joined(cuts), card.hilbert)

    def margin(windows: FloatArray) -> float:
        logits = model.graph_logits({**batch, stream.kind: windows.astype(np.float32)})
        return float(margins(logits / card.limits.temperature, card.labels.index(label)).mean())

    windows, rate = batch[stream.kind], card.inputs.rate
    whole, trials = margin(windows), [_without_bands(windows, rate)]
    if speeds is not None and speeds.min() > 0:
        trials.append(_without_orders(windows, card.inputs.seconds * speeds / 60))
    return tuple(
        driver._replace(weight=whole - margin(altered))
        for trial in trials
        for driver, altered in trial
    )


def _without_bands(windows: FloatArray, rate: float) -> Iterator[tuple[Driver, FloatArray]]:
    spectra, hertz = np.fft.rfft(windows), np.fft.rfftfreq(windows.shape[-1], 1 / rate)
    for low, high in pairwise(np.linspace(0, rate / 2, _BANDS + 1).tolist()):
        gains = np.where((hertz > low) & (hertz <= high), _TURNED_DOWN, 1)
        yield Driver("Hz", low, high, 0), np.fft.irfft(spectra * gains, windows.shape[-1])


def _without_orders(
    windows: FloatArray, revolutions: FloatArray
) -> Iterator[tuple[Driver, FloatArray]]:
    """Each window is divided by the part of its envelope that repeats at these orders."""
    from scipy.signal import hilbert

    mean = windows.mean(axis=-1, keepdims=True)
    envelopes = np.abs(hilbert(windows - mean))
    spectra = np.fft.rfft(np.log(envelopes + envelopes.mean(axis=-1, keepdims=True) + 1e-30))
    orders = np.arange(spectra.shape[-1]) / revolutions[:, None, None]
    step = max(_FINEST_ORDER, 1 / float(revolutions.min()))
    for low, high in pairwise(np.arange(step / 2, _HIGHEST_ORDER, step).tolist()):
        swell = np.fft.irfft(spectra * ((orders > low) & (orders <= high)), windows.shape[-1])
        # The logarithm was taken above a floor, which halves its swing.
        yield Driver("order", low, high, 0), mean + (windows - mean) * np.exp(-2 * swell)
