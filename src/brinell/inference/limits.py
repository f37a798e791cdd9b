"""What a trained model may be asked: the spectra and speeds it knows, and how sure it may be."""

from functools import cached_property

import numpy as np
from pydantic import Field, PositiveFloat

from brinell._support.arrays import BoolArray, FloatArray, IntArray
from brinell._support.settings import Settings
from brinell.inference.calibration import fit_temperature, softmax
from brinell.inference.signature import Signature

_WINDOWS_A_PROTOTYPE = 8
_MOST_PROTOTYPES = 128
# Twice the amplitude: remounting a sensor or changing the load alters a spectrum by less.
_LEAST_RADIUS_DB = 6.0
_RADIUS_MARGIN = 1.25
_SPEED_MARGIN = 0.1
_MOSTLY = 0.8
_FAINT_SNR, _SNR_STEP = 45.0, 2.0
# The bands of one window of white noise lie within this many dB.
_LEVEL_DB = 8.0


class Limits(Settings):
    """`prototypes` are signatures of training data; a window is familiar within `radius` dB.

    Those of a model on measures are its own spectra. A model that is meant for other machines has
    no radius and no range of `rpm`. `lowest_snr` is set if training added noise.
    """

    signature: Signature
    temperature: PositiveFloat
    prototypes: tuple[tuple[float, ...], ...] = Field(min_length=1)
    radius: PositiveFloat | None
    rpm: tuple[float, float] | None
    lowest_snr: float | None = Field(default=None, ge=-60)

    @cached_property
    def _prototypes(self) -> FloatArray:
        return np.array(self.prototypes)

    @cached_property
    def _noisy_prototypes(self) -> FloatArray:
        """The prototypes under white noise, at each level down to `lowest_snr`."""
        power = 10 ** (
            self._prototypes.reshape(len(self.prototypes), -1, self.signature.bands) / 10
        )
        floors = 10 ** (-np.arange(self.lowest_snr or 0, _FAINT_SNR, _SNR_STEP) / 10)
        noisy = power + floors[:, None, None, None] * power.mean(axis=-1, keepdims=True)
        decibels: FloatArray = 10 * np.log10(noisy)
        return decibels.reshape(-1, self._prototypes.shape[1])

    def probabilities(self, logits: FloatArray) -> FloatArray:
        return softmax(logits / self.temperature)

    def distances(self, signatures: FloatArray) -> FloatArray:
        """Each signature's root-mean-square difference in dB from the nearest prototype."""
        distances = _distances(signatures, self._prototypes)
        far = ~self.is_near(distances)
        if self.lowest_snr is not None and far.any():
            # Noise makes all spectra more alike, so a noisy one must match twice as closely.
            noisy = 2 * _distances(signatures[far], self._noisy_prototypes)
            distances[far] = np.minimum(distances[far], noisy)
        return distances

    def is_near(self, distances: FloatArray) -> BoolArray:
        return distances <= (self.radius or np.inf)

    def is_alike_but_for_gain(self, signatures: FloatArray) -> bool:
        """Whether most of these would be familiar, were they as loud as the training data."""
        shapes = (s - s.mean(axis=1, keepdims=True) for s in (signatures, self._prototypes))
        return bool(self.is_near(_distances(*shapes)).mean() > _MOSTLY)

    def speed_is_known(self, rpm: FloatArray) -> BoolArray:
        """False where the speed is outside training's. An unknown one (NaN) is not."""
        low, high = self.rpm or (0.0, np.inf)
        return ~((rpm < low * (1 - _SPEED_MARGIN)) | (rpm > high * (1 + _SPEED_MARGIN)))

    def is_featureless(self, signature: FloatArray) -> bool:
        """Whether a mean signature is far more level than any that was trained on."""
        contrast, trained = (
            _contrast(s, self.signature.bands) for s in (signature, self._prototypes)
        )
        return bool(contrast < min(float(trained.min()) / 2, _LEVEL_DB))


def fit_limits(
    signature: Signature,
    *,
    train: FloatArray,
    train_recordings: IntArray,
    train_rpm: FloatArray,
    validation: FloatArray,
    logits: FloatArray,
    targets: IntArray,
) -> Limits:
    """From the signatures of training windows in time order, and of scored validation windows."""
    means = [
        group.mean(axis=0)
        for of_recording in np.split(train, np.flatnonzero(np.diff(train_recordings)) + 1)
        for group in np.array_split(of_recording, max(len(of_recording) // _WINDOWS_A_PROTOTYPE, 1))
    ]
    prototypes = prototypes_of(np.array(means))
    reach = max(np.quantile(_distances(part, prototypes), 0.99) for part in (train, validation))
    has_speed = not np.isnan(train_rpm).any()
    return Limits(
        signature=signature,
        temperature=fit_temperature(logits, targets),
        prototypes=prototypes.tolist(),
        radius=max(_LEAST_RADIUS_DB, _RADIUS_MARGIN * float(reach)),
        rpm=(float(train_rpm.min()), float(train_rpm.max())) if has_speed else None,
    )


def _contrast(signatures: FloatArray, bands: int) -> FloatArray:
    by_channel = signatures.reshape(*signatures.shape[:-1], -1, bands)
    contrast: FloatArray = np.ptp(by_channel, axis=-1).max(axis=-1)
    return contrast


def _distances(signatures: FloatArray, prototypes: FloatArray) -> FloatArray:
    squares = (prototypes**2).sum(axis=1) - 2 * signatures @ prototypes.T
    nearest = squares.min(axis=1) + (signatures**2).sum(axis=1)
    distances: FloatArray = np.sqrt(nearest.clip(0) / signatures.shape[1])
    return distances


def prototypes_of(signatures: FloatArray) -> FloatArray:
    return signatures[far_apart(signatures, _MOST_PROTOTYPES)].round(1)


def far_apart(candidates: FloatArray, count: int) -> list[int]:
    """The places of so many `candidates` that leave none of the others far from one."""
    chosen, nearest = [0], np.full(len(candidates), np.inf)
    while len(chosen) < min(count, len(candidates)):
        nearest = np.minimum(nearest, _distances(candidates, candidates[chosen[-1:]]))
        chosen.append(int(nearest.argmax()))
    return chosen
