"""Spectra as layers that any ONNX runtime computes quickly."""

import math
from typing import Annotated

import numpy as np
import torch
from pydantic import AfterValidator
from torch import Tensor, nn

from brinell._support.arrays import ComplexArray, FloatArray, IntArray
from brinell.models.network import constant

_TINY = 1e-12


def _power_of_two(number: int) -> int:
    if number & (number - 1):
        raise ValueError("must be a power of two")
    return number


PowerOfTwo = Annotated[int, AfterValidator(_power_of_two)]


class Fourier(nn.Module):
    """The first `lines` lines of the DFT of real rows. `samples` and `lines` are powers of two.

    PyTorch runs its own FFT. A model file gets one Cooley-Tukey step as two small matrix products,
    which ONNX Runtime computes faster than its DFT operator.
    """

    columns: Tensor
    twiddles: Tensor
    rows: Tensor

    def __init__(self, samples: int, *, lines: int) -> None:
        super().__init__()
        self.samples = samples
        self.height = min(1 << math.ceil(math.log2(samples) / 2), lines)
        self.width, self.lines = samples // self.height, lines
        down, across = np.arange(self.height), np.arange(self.width)

        def turns(first: IntArray, second: IntArray, period: int) -> ComplexArray:
            return np.exp(-2j * np.pi * np.outer(first, second) / period)

        def apart(values: ComplexArray) -> FloatArray:
            return np.stack([values.real, values.imag], axis=1)

        constant(self, "columns", apart(turns(down, down, self.height)).reshape(-1, self.height))
        twiddles = np.tile(turns(down, across, samples), 2)
        constant(self, "twiddles", np.stack([twiddles.real, twiddles.imag]))
        # The four real products of a complex one stay apart, and these matrices add them up.
        last = turns(across, np.arange(lines // self.height), self.width)
        signed = np.concatenate([last, 1j * last, 1j * last, -last])
        constant(self, "rows", apart(signed).reshape(2, 2 * self.width, -1))

    def _parts(self, signal: Tensor) -> Tensor:
        """(rows, height, 2 * lines / height): real parts, then imaginary ones."""
        folded = self.columns @ signal.reshape(-1, self.height, self.width)
        folded = folded.reshape(-1, self.height, 2 * self.width)
        by_cosine, by_sine = ((folded * self.twiddles[i]) @ self.rows[i] for i in (0, 1))
        return by_cosine + by_sine

    def forward(self, signal: Tensor) -> tuple[Tensor, Tensor]:
        """(rows, samples) to the real and the imaginary part, each (rows, lines)."""
        if not torch.compiler.is_exporting():
            transform = torch.fft.rfft if self.lines <= self.samples // 2 else torch.fft.fft
            lines = transform(signal.reshape(-1, self.samples))[:, : self.lines]
            return lines.real, lines.imag
        parts = self._parts(signal).transpose(1, 2).reshape(-1, 2, self.lines)
        return parts[:, 0], parts[:, 1]

    def power(self, signal: Tensor) -> Tensor:
        return _squared(*self(signal))

    def complex_power(self, real: Tensor, imaginary: Tensor) -> Tensor:
        """Of complex rows. For a band's lines it is the band's squared envelope, backwards."""
        if not torch.compiler.is_exporting():
            lines = torch.fft.fft(torch.complex(real, imaginary).reshape(-1, self.samples))
            return _squared(lines.real, lines.imag)[:, : self.lines]
        (a, b), (c, d) = self(real), self(imaginary)
        return _squared(a - d, b + c)


def _squared(real: Tensor, imaginary: Tensor) -> Tensor:
    return real * real + imaginary * imaginary


class OrderAxis(nn.Module):
    """Reads spectra (batch, planes, lines) of windows `seconds` long, at orders `step` apart."""

    lines_per_rpm: Tensor

    def __init__(self, *, seconds: float, lines: int, step: float, count: int) -> None:
        super().__init__()
        self.last = lines - 1.001
        orders = step * np.arange(1, count + 1)
        constant(self, "lines_per_rpm", orders * seconds / 60)

    def forward(self, spectra: Tensor, rpm: Tensor) -> Tensor:
        line = (rpm * self.lines_per_rpm).clamp(0.0, self.last).expand(-1, spectra.shape[1], -1)
        below = line.floor()
        left, right = spectra.gather(2, below.long()), spectra.gather(2, below.long() + 1)
        return left + (right - left) * (line - below)


class BandEnvelopes(nn.Module):
    """Squared-envelope spectra of whitened bands: their mean and their highest.

    Whitening removes gear tones and the transfer path, and the two summaries do not depend on
    which band a machine rings in. So they carry over to bearings that were not trained on.
    """

    def __init__(self, samples: int, *, bands: int) -> None:
        super().__init__()
        self.bands, self.band_lines = bands, samples // 2 // bands
        self.spectrum = Fourier(samples, lines=samples // 2)
        self.band_signal = Fourier(self.band_lines, lines=self.band_lines)
        self.envelope_spectrum = Fourier(self.band_lines, lines=self.band_lines // 2)

    def forward(self, windows: Tensor) -> Tensor:
        """(batch, channels, samples) to (batch, 2, samples / 4 / bands), near 1 for noise."""
        real, imaginary = self.spectrum(windows)
        size = (real * real + imaginary * imaginary + _TINY).sqrt()
        envelope = self.band_signal.complex_power(real / size, imaginary / size)
        envelope = envelope / self.band_lines - 1
        power = self.envelope_spectrum.power(envelope) / self.band_lines
        power = power.reshape(-1, windows.shape[1] * self.bands, self.band_lines // 2)
        return torch.stack([power.mean(dim=1), power.amax(dim=1)], dim=1)
