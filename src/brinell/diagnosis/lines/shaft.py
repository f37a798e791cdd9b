"""What the signal's own spectrum says of the shaft's true speed."""

from dataclasses import dataclass

import numpy as np

from brinell._support.arrays import FloatArray
from brinell.diagnosis.envelope_bank import SHAFT_HARMONICS, EnvelopeBank
from brinell.diagnosis.peaks import around, between, peak_lines
from brinell.diagnosis.significance import height
from brinell.diagnosis.speed.result import NAMEPLATE_ERROR

# The true speed is sought this far on either side of the given one.
_REACH = 0.14
_MULTIPLES = np.arange(1, SHAFT_HARMONICS + 1)
# A bearing's lines can pass for the third harmonic and those above it, but not for the first two.
_WEIGHTS = np.r_[1.6, 0.9, 0.6 / np.sqrt(_MULTIPLES[2:] - 1)].astype(np.float32)
_CLEAR_HEIGHT, _PLAIN_HEIGHT = 1.6, 2.5
# A clear peak is measured to within this share of a line.
_PEAK_ERROR = 0.15


@dataclass(frozen=True)
class ShaftLines:
    """`scores` says how well the shaft's harmonics fit each of `ratios`, true speeds over given.

    `ratio` is the best of them, and `harmonics` are the heights there. `spectrum` holds the heights
    of all the signal's first lines.
    """

    ratios: FloatArray
    scores: FloatArray
    ratio: float
    harmonics: FloatArray
    spectrum: FloatArray

    @property
    def is_confirmed(self) -> bool:
        """Any other machine may make one line near the given speed, but hardly its harmonics."""
        clear = self.harmonics > _CLEAR_HEIGHT
        is_near = abs(self.ratio - 1) < NAMEPLATE_ERROR
        return bool(clear[0] and clear.sum() >= (2 if is_near else 3))

    @property
    def proof(self) -> float:
        """Ranks the shafts of one machine by how well they show its speed."""
        return float(self.scores.max()) if self.is_confirmed else 0.0


def shaft_lines(bank: EnvelopeBank, *, reach: float = _REACH) -> ShaftLines:
    per_order, power = bank.lines_per_order, bank.spectra.raw.max(axis=0)
    spectrum = height(power, bank.averages)
    steps = int(reach * per_order * 6) + 1
    ratios = 1 + np.linspace(-reach, reach, 2 * steps + 1)
    clear = (between(spectrum, ratios[:, None] * _MULTIPLES * per_order) - 0.7).clip(0)
    scores = np.sqrt(clear) @ _WEIGHTS * (0.4 + 0.6 * clear[:, 0].clip(0, 1))
    first = float(ratios[np.argmax(scores - implausibility(ratios))] * per_order)
    is_plain = around(spectrum, np.array(first)) > _PLAIN_HEIGHT
    first = (_from_the_first if is_plain else _from_all)(power, spectrum, first)
    harmonics = around(spectrum, first * _MULTIPLES)
    return ShaftLines(ratios, scores, first / per_order, harmonics, spectrum)


def _from_all(power: FloatArray, spectrum: FloatArray, first: float) -> float:
    """The fractional line of the shaft's speed that fits its harmonics' peaks best."""
    lines = first * _MULTIPLES
    peaks = peak_lines(power, lines)
    weights = (around(spectrum, lines) - 1).clip(0) ** 2 * (np.abs(peaks - lines) < 0.8) * _WEIGHTS
    return float((weights @ (peaks * _MULTIPLES) + 1e-9 * first) / (weights @ _MULTIPLES**2 + 1e-9))


def _from_the_first(power: FloatArray, spectrum: FloatArray, first: float) -> float:
    """A harmonic counts only where those below it put it, so that a fault beside it does not."""
    first = float(peak_lines(power, np.array([first]))[0])
    peaks = peak_lines(power, first * _MULTIPLES)
    weight = 1.0
    for multiple, peak, level in zip(
        _MULTIPLES[1:], peaks[1:], around(spectrum, peaks)[1:], strict=True
    ):
        off = peak - multiple * first
        if level > _CLEAR_HEIGHT and abs(off) < _PEAK_ERROR * (1.5 + multiple / weight**0.5):
            weight += multiple**2
            first += off * multiple / weight
    return float(first)


def implausibility(ratios: FloatArray) -> FloatArray:
    """Breaks ties between speeds in favour of the one that was given."""
    penalty: FloatArray = 0.3 * (np.abs(ratios - 1) / NAMEPLATE_ERROR)
    return penalty
