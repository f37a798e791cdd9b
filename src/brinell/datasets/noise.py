"""Noise and filters for testing and augmentation, on raw windows before any front end."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Literal, get_args

import numpy as np

from brinell._support.arrays import FloatArray
from brinell.frontends import Batch, Inputs
from brinell.recording import WAVE_KINDS, Channel, Kind, Recording

NoiseKind = Literal["white", "impulsive", "mains"]
NOISE_KINDS: tuple[NoiseKind, ...] = get_args(NoiseKind)
_KNOCKS_A_SECOND = 20.0
_MAINS_HARMONICS = 25
_PATH_KNOTS = 9


def noise(
    shape: tuple[int, ...], *, kind: NoiseKind, rate: float, rng: np.random.Generator
) -> FloatArray:
    """Noise of unit power, (..., samples) at `rate` Hz.

    `impulsive` is knocks at random times that ring at a random frequency. `mains` is the hum of
    a 50 or 60 Hz grid: odd harmonics that fall off as a rectifier's do.
    """
    if kind == "white":
        return rng.standard_normal(shape, dtype=np.float32)
    raw = _knocks(shape, rate, rng) if kind == "impulsive" else _hum(shape, rate, rng)
    power = np.mean(raw**2, axis=-1, keepdims=True)
    scaled: FloatArray = (raw / np.sqrt(np.maximum(power, 1e-30))).astype(np.float32)
    return scaled


def with_noise(
    batch: Batch,
    inputs: Inputs,
    *,
    snr: float | FloatArray,
    kind: NoiseKind,
    rng: np.random.Generator,
    powers: Mapping[Kind, FloatArray] | None = None,
) -> Batch:
    """Adds noise `snr` dB (one value, or one a window) below `powers`, or each window's own."""
    noisy = dict(batch)
    gain = np.reshape(10 ** (-np.asarray(snr, dtype=np.float32) / 10), (-1, 1, 1))
    for stream in inputs.waves:
        clean = batch[stream.kind]
        power = powers[stream.kind] if powers else clean.var(axis=-1, keepdims=True)
        added = noise(clean.shape, kind=kind, rate=inputs.rate / stream.step, rng=rng)
        noisy[stream.kind] = clean + added * np.sqrt(power * gain)
    return noisy


def noisy_recording(
    recording: Recording, *, snr: float, kind: NoiseKind, rng: np.random.Generator
) -> Recording:
    def noisy(channel: Channel) -> Channel:
        added = noise((len(channel),), kind=kind, rate=channel.rate, rng=rng)
        return replace(
            channel, data=channel.samples + added * channel.levels.std / 10 ** (snr / 20)
        )

    channels = (noisy(c) if c.kind in WAVE_KINDS else c for c in recording.channels)
    return replace(recording, channels=tuple(channels))


def through_random_paths(
    windows: FloatArray, decibels: float, rng: np.random.Generator
) -> FloatArray:
    """Each row through a smooth filter of its own, as if its sensor sat on another housing."""
    from scipy import fft

    spectra = fft.rfft(windows)
    position = np.linspace(0, _PATH_KNOTS - 1, spectra.shape[-1])
    weights = (1 - np.abs(position - np.arange(_PATH_KNOTS)[:, None])).clip(0).astype(np.float32)
    knots = rng.standard_normal((*windows.shape[:-1], _PATH_KNOTS), dtype=np.float32)
    gains = np.exp(np.einsum("...k,kl->...l", knots * np.float32(decibels / 8.686), weights))
    filtered: FloatArray = fft.irfft(spectra * gains, windows.shape[-1])
    return filtered


def _knocks(shape: tuple[int, ...], rate: float, rng: np.random.Generator) -> FloatArray:
    samples, each = shape[-1], (*shape[:-1], 1)
    hits = rng.random(shape) < _KNOCKS_A_SECOND / rate
    # A window without a knock could not have the power that is asked for.
    np.put_along_axis(hits, rng.integers(samples, size=each), True, axis=-1)
    strikes = np.zeros(shape)
    strikes[hits] = rng.lognormal(0, 0.7, hits.sum()) * rng.choice([-1, 1], hits.sum())
    frequency = np.fft.rfftfreq(samples) / rng.uniform(0.05, 0.4, each)
    response = frequency / (1 - frequency**2 + 2j * rng.uniform(0.02, 0.1, each) * frequency)
    return np.fft.irfft(np.fft.rfft(strikes) * response, samples)


def _hum(shape: tuple[int, ...], rate: float, rng: np.random.Generator) -> FloatArray:
    each = (*shape[:-1], 1)
    grid = rng.choice([50.0, 60.0], each) + rng.normal(0, 0.05, each)
    angle = (2 * np.pi * grid / rate * np.arange(shape[-1])).astype(np.float32)
    hum = np.zeros(shape, np.float32)
    for harmonic in range(1, _MAINS_HARMONICS + 1, 2):
        phase = rng.uniform(0, 2 * np.pi, each).astype(np.float32)
        hum += (
            (harmonic * grid < rate / 2) / np.float32(harmonic) * np.sin(harmonic * angle + phase)
        )
    return hum
