"""SWT-MCNN and CWT-AA-ResNet, as we read their names: two networks on Morlet scalograms."""

import math

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from brinell.frontends import Inputs
from brinell.models.baselines.base import Baseline, BaselineConfig, log_image
from brinell.models.blocks import ConvNorm, GEBlock, SelfAttention
from brinell.models.network import Tensors, constant
from brinell.models.recipe import MTFL_NET_RECIPE

_SIZE = 64
_FRAMES_A_COLUMN = 4


class Scalogram(nn.Module):
    """(batch, 1, samples) to power (batch, 64, 64), by log frequency and time.

    Synchrosqueezing moves each coefficient's power to the row of its instantaneous frequency.
    """

    wavelets: Tensor

    def __init__(self, config: BaselineConfig, *, squeezed: bool) -> None:
        super().__init__()
        self.squeezed, self.hop = squeezed, config.window // _SIZE // _FRAMES_A_COLUMN
        self.lowest, self.highest = config.wavelet_range
        turns = 2 * np.pi * np.geomspace(self.lowest, self.highest, _SIZE)[:, None]
        self.reach = round(3 * config.morlet / turns[0, 0])
        time = np.arange(-self.reach, self.reach + 1)
        wavelets = np.exp(1j * turns * time - (turns * time / config.morlet) ** 2 / 2)
        wavelets /= np.linalg.norm(wavelets, axis=1, keepdims=True)
        slopes = wavelets * (1j * turns - (turns / config.morlet) ** 2 * time)
        parts = [wavelets.real, wavelets.imag, *([slopes.real, slopes.imag] if squeezed else [])]
        constant(self, "wavelets", np.concatenate(parts)[:, None])

    def forward(self, windows: Tensor) -> Tensor:
        parts = functional.conv1d(windows, self.wavelets, stride=self.hop, padding=self.reach)
        real, imaginary, *slopes = parts.split(_SIZE, 1)
        power = real * real + imaginary * imaginary
        if self.squeezed:
            cycles = (real * slopes[1] - imaginary * slopes[0]) / (2 * math.pi * (power + 1e-9))
            height = torch.log(cycles.clamp(self.lowest, self.highest) / self.lowest) / math.log(
                self.highest / self.lowest
            )
            row = height * (_SIZE - 1.001)
            below, upper = row.floor().long(), power * (row - row.floor())
            lower = torch.zeros_like(power).scatter_add(1, below, power - upper)
            power = lower.scatter_add(1, below + 1, upper)
        return functional.avg_pool1d(power, _FRAMES_A_COLUMN)


class _OnScalograms(Baseline):
    recipe = MTFL_NET_RECIPE
    scalogram: Scalogram
    body: nn.Module
    head: nn.Linear

    def front_end(self, batch: Tensors) -> list[Tensor]:
        return [log_image(self.scalogram(self.scaled(batch)), self.config.floor)]

    def classify(self, features: list[Tensor]) -> Tensor:
        logits: Tensor = self.head(self.body(features[0]).mean(dim=(2, 3)))
        return logits


class _SideBySide(nn.ModuleList):
    def forward(self, maps: Tensor) -> Tensor:
        return torch.cat([layer(maps) for layer in self], dim=1)


class SWTMCNN(_OnScalograms):
    """Four stages of 3, 5 and 7 pixel convolutions side by side."""

    def __init__(self, config: BaselineConfig, *, inputs: Inputs, classes: int) -> None:
        super().__init__(config, inputs=inputs, classes=classes)
        self.scalogram, self.body, width = (
            Scalogram(config, squeezed=True),
            nn.Sequential(),
            1,
        )
        for each in (8, 24, 48, 144):
            self.body.append(_SideBySide(ConvNorm(width, each, kernel=k) for k in (3, 5, 7)))
            self.body.append(nn.MaxPool2d(2))
            width = 3 * each
        self.head = nn.Linear(width, classes)


class CWTAAResNet(_OnScalograms):
    """ResNet-18 whose last two stages make an eighth of their maps by self-attention.

    That is the attention-augmented convolution of Bello et al., ICCV 2019.
    """

    def __init__(self, config: BaselineConfig, *, inputs: Inputs, classes: int) -> None:
        super().__init__(config, inputs=inputs, classes=classes)
        self.scalogram, width = Scalogram(config, squeezed=False), 64
        self.body = nn.Sequential(ConvNorm(1, width, kernel=7, stride=2), nn.MaxPool2d(3, 2, 1))
        for stage in range(4):
            for stride in (2 if stage else 1, 1):
                block = GEBlock(width, width := 64 << stage, stride=stride, ghost=False, eca=False)
                if stage >= 2:
                    convolved = ConvNorm(width, width - width // 8, kernel=3, relu=False)
                    attended = SelfAttention(width, width // 8, 4, _SIZE >> stage + 2)
                    block.second = _SideBySide([convolved, attended])
                self.body.append(block)
        self.head = nn.Linear(width, classes)
