"""Which wavelet-packet bands carry a data set's faults."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from brinell import dsp
from brinell._support.arrays import FloatArray
from brinell.datasets.corpus import Corpus
from brinell.datasets.splits import Part, Span
from brinell.frontends import Aligned
from brinell.machine import FAULTS, SLIP, Orders
from brinell.recording import Kind
from brinell.recording.speed import rpm_at

_BANDS = 8
_HARMONICS = 5
_MOST_RECORDS = 128
_LONGEST_RECORD = 1 << 17


@dataclass(frozen=True)
class BandChoice:
    """`share` is the chosen bands' part of the fault energy, or by kurtosis of all energy."""

    bands: tuple[int, ...]
    ranked_by: Literal["fault harmonics", "kurtosis"]
    share: float


def choose_bands(corpus: Corpus, train: Part, *, kind: Kind, count: int) -> BandChoice:
    """The `count` of 8 bands whose envelopes hold most energy at the fault harmonics.

    The harmonics themselves all lie in the lowest band, so the envelopes must tell. Without
    speed and geometry, the most impulsive bands are taken. Every record has one vote.
    """
    fault_energy, kurtosis, energy = np.zeros((3, _BANDS))
    knows_orders = True
    for span in train.spans[:: -(-len(train.spans) // _MOST_RECORDS)]:
        aligned, orders = corpus.aligned[span.recording], corpus.loaded[span.recording].entry.orders
        stop = span.start + min(span.stop - span.start, _LONGEST_RECORD) // _BANDS * _BANDS
        record = np.array([c.read(span.start, stop) for c in aligned.channels[kind]], np.float64)
        bands = dsp.wavelet_packets(record - record.mean(axis=-1, keepdims=True))
        power = np.mean(bands**2, axis=-1) + 1e-60
        energy += _shares(power)
        kurtosis += np.log(np.mean(bands**4, axis=-1) / power**2 + 1e-9).mean(axis=0)
        turned = _turned(aligned, span, bands.shape[-1])
        if orders is None or turned is None:
            knows_orders = False
        elif turned[-1] > 1:
            fault_energy += _shares(_fault_energy(bands, turned, orders))
    by_orders = knows_orders and fault_energy.any()
    best = np.sort(np.argsort(-(fault_energy if by_orders else kurtosis))[:count])
    counted = fault_energy if by_orders else energy
    return BandChoice(
        bands=tuple(best.tolist()),
        ranked_by="fault harmonics" if by_orders else "kurtosis",
        share=round(float(counted[best].sum() / counted.sum()), 4),
    )


def _shares(energy: FloatArray) -> FloatArray:
    shares: FloatArray = (energy / (energy.sum(axis=-1, keepdims=True) + 1e-60)).mean(axis=0)
    return shares


def _turned(aligned: Aligned, span: Span, samples: int) -> FloatArray | None:
    rate = aligned.inputs.rate
    rpm = rpm_at(
        aligned.recording, aligned.start + (span.start + _BANDS * np.arange(samples)) / rate
    )
    return None if rpm is None else dsp.revolutions(rpm, rate=rate / _BANDS)


def _fault_energy(bands: FloatArray, turned: FloatArray, orders: Orders) -> FloatArray:
    """(channels, bands): the envelope's power above its floor, at the faults' harmonics."""
    per_revolution = len(turned) / float(turned[-1])
    envelope = dsp.by_angle(
        np.abs(dsp.analytic(bands)), turned=turned, per_revolution=per_revolution
    )
    envelope -= envelope.mean(axis=-1, keepdims=True)
    power = np.abs(np.fft.rfft(envelope * np.hanning(envelope.shape[-1]))) ** 2
    order = np.fft.rfftfreq(envelope.shape[-1], 1 / per_revolution)
    lines = np.outer([orders.of(fault) for fault in FAULTS], range(1, _HARMONICS + 1)).ravel()
    is_line = (np.abs(order[:, None] - lines) <= np.maximum(SLIP * lines, order[1] / 2)).any(axis=1)
    # Shaft tones beat with each other at whole orders, in a healthy machine too.
    is_line &= np.abs(order - order.round()) > 2 * order[1]
    # The mean of noise lines is their median over ln 2.
    floor = np.median(power[..., order <= lines.max()], axis=-1, keepdims=True) / np.log(2)
    excess: FloatArray = (power[..., is_line] - floor).sum(axis=-1).clip(0)
    return excess
