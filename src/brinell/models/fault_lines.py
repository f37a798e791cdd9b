"""A front end: how deeply each band is modulated at the bearing's fault orders."""

import math

import numpy as np
import torch
from pydantic import PositiveFloat, PositiveInt
from torch import Tensor, nn
from torch.nn import functional

from brinell import dsp
from brinell._support.settings import Settings
from brinell.machine import SLIP
from brinell.models.network import constant
from brinell.models.spectra import Fourier

# The mean of an exponential variable over its geometric mean.
_MEAN_OVER_GEOMETRIC = math.exp(np.euler_gamma)
_TINY = 1e-12


class LineSettings(Settings):
    """Which lines are read, in how many widths of band, and how the readings are scaled."""

    levels: PositiveInt = 3
    harmonics: PositiveInt = 4
    slip: PositiveFloat = SLIP
    slip_steps: PositiveInt = 9
    tone_limit: PositiveFloat = dsp.TONE_LIMIT
    knock_limit: PositiveFloat = dsp.KNOCK_LIMIT
    # The lines over which the noise around a tone is averaged.
    noise_lines: PositiveInt = 32
    # A line counts from this many times the floor, and what lies above that is amplified.
    clear: PositiveFloat = 4.0
    excess_gain: PositiveFloat = 100.0


def _lines_read(harmonics: int) -> np.ndarray:
    """Each line that is read, as a sum of the shaft order and bpfo, bpfi, bsf and ftf."""
    shaft, outer, inner, spin, cage = np.eye(5)
    lines = [
        h * order
        for order in (outer, inner, 2 * spin, cage, shaft)
        for h in range(1, harmonics + 1)
    ]
    for order, step in ((inner, shaft), (2 * spin, cage)):
        lines += [h * order + side * step for h in (1, 2) for side in (-1, 1)]
    return np.array([*lines, spin, shaft - cage])


class FaultLines(nn.Module):
    """Windows, speed and orders to (batch, bands, FEATURES), for the bands of every channel."""

    taper: Tensor
    lines: Tensor
    slips: Tensor

    def __init__(
        self, settings: LineSettings, *, samples: int, channels: int, seconds: float
    ) -> None:
        super().__init__()
        self.settings, lines = settings, _lines_read(settings.harmonics)
        self.count, self.channels, self.seconds = samples // 2, channels, seconds
        self.kept = self.count >> settings.levels
        self.spectrum = Fourier(samples, lines=self.count)
        widths = [self.count >> level for level in range(settings.levels)]
        self.band_signals = nn.ModuleList(Fourier(width, lines=width) for width in widths)
        self.envelope_spectra = nn.ModuleList(Fourier(width, lines=self.kept) for width in widths)
        constant(self, "taper", np.sin(np.pi * (np.arange(samples) + 0.5) / samples) ** 0.5)
        constant(self, "lines", lines.T)
        constant(self, "slips", 1 + np.linspace(-settings.slip, settings.slip, settings.slip_steps))
        self.features = 2 * len(lines) + 3

    def forward(self, windows: Tensor, rpm: Tensor, orders: Tensor) -> Tensor:
        real, imaginary = self._without_tones(windows)
        levels = zip(self.band_signals, self.envelope_spectra, strict=True)
        parts = [self._level(real, imaginary, *transforms) for transforms in levels]
        depths, means, impulsiveness = (torch.cat(each, dim=1) for each in zip(*parts, strict=True))
        multiples = torch.cat([torch.ones_like(rpm), orders], dim=1)[..., 0] @ self.lines
        places = (multiples * rpm[:, 0] * (self.seconds / 60))[..., None] * self.slips
        # The higher of two neighbours, so that a line between them is not missed.
        widened = torch.maximum(depths[..., :-1], depths[..., 1:])
        index = places.clamp(1.0, self.kept - 2.0).floor().long().flatten(1)[:, None]
        read = widened.gather(2, index.expand(-1, depths.shape[1], -1))
        peaks = read.unflatten(2, (-1, self.settings.slip_steps)).amax(dim=-1)
        peaks = peaks * (places[:, None, :, -1] < self.kept)
        floor = (
            torch.log(depths[..., 2:] + _TINY).mean(dim=-1, keepdim=True).exp()
            * _MEAN_OVER_GEOMETRIC
        )
        share = means / means.amax(dim=1, keepdim=True)
        whole = [torch.log(share + 1e-3), torch.log(impulsiveness), torch.log(floor + 1e-6) + 7]
        clear, gain = self.settings.clear * floor, self.settings.excess_gain
        excess = (peaks - clear).clamp(min=0.0)
        return torch.cat([torch.log1p(peaks / clear), torch.log1p(gain * excess), *whole], dim=-1)

    def _without_tones(self, windows: Tensor) -> tuple[Tensor, Tensor]:
        centred = windows - windows.mean(dim=-1, keepdim=True)
        unit = centred / (centred.abs().mean(dim=-1, keepdim=True) + 1e-30)
        real, imaginary = self.spectrum(unit * self.taper)
        block = self.settings.noise_lines
        power = (real * real + imaginary * imaginary).reshape(
            -1, self.count // block, block
        ) + _TINY
        around = functional.avg_pool1d(
            torch.log(power).mean(dim=-1)[:, None], 3, 1, 1, False, False
        )
        ceiling = self.settings.tone_limit * _MEAN_OVER_GEOMETRIC * around[:, 0, :, None].exp()
        gain = (ceiling / torch.maximum(power, ceiling) / self.count).sqrt().flatten(1)
        return real * gain, imaginary * gain

    def _level(
        self, real: Tensor, imaginary: Tensor, signals: nn.Module, spectra: nn.Module
    ) -> tuple[Tensor, Tensor, Tensor]:
        """For each band of one width: its squared depths by line, its power, and its kurtosis."""
        assert isinstance(signals, Fourier) and isinstance(spectra, Fourier)
        bands = self.channels * self.count // signals.lines
        envelope = signals.complex_power(real, imaginary)
        envelope = torch.minimum(
            envelope, self.settings.knock_limit * envelope.mean(dim=-1, keepdim=True)
        )
        mean = envelope.mean(dim=-1, keepdim=True) + _TINY
        # The window's taper is divided out of the mean, and stays on the modulation.
        taper = self.taper[:: 2 * self.count // signals.lines] ** 2
        modulation = envelope / mean - taper / taper.mean()
        depths = spectra.power(modulation) * (2 / signals.lines) ** 2
        kurtosis = (modulation * modulation).mean(dim=-1, keepdim=True) + 1e-3
        return (
            depths.reshape(-1, bands, self.kept),
            mean.reshape(-1, bands, 1),
            kurtosis.reshape(-1, bands, 1),
        )
