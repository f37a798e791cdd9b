"""What the baselines share: the scaled signal, or its spectrogram."""

import math
from typing import ClassVar

import torch
from pydantic import Field
from torch import Tensor
from torch.nn import functional

from brinell import dsp
from brinell.frontends import Inputs
from brinell.models.network import Tensors, constant
from brinell.models.one_channel import OneChannel, OneChannelConfig


class BaselineConfig(OneChannelConfig):
    window: int = Field(default=1024, ge=1024, le=1 << 14, multiple_of=1024)
    # The least power of a picture, and the lowest and highest wavelet in cycles a sample.
    floor: float = Field(default=1e-4, gt=0)
    wavelet_range: tuple[float, float] = (0.02, 0.45)
    # Radians of a Morlet wavelet's phase in one deviation.
    morlet: float = Field(default=6.0, gt=0)


class Baseline(OneChannel[BaselineConfig]):
    default_config = BaselineConfig()

    def scaled(self, batch: Tensors) -> Tensor:
        windows = batch["vibration"]
        return (windows - windows.mean(dim=-1, keepdim=True)) / self.config.level

    def front_end(self, batch: Tensors) -> list[Tensor]:
        return [self.scaled(batch)]


class ImageBaseline(Baseline):
    """An image network that reads the window's log spectrogram, `size` pixels each way."""

    size: ClassVar[int] = 64
    fourier: Tensor

    def __init__(self, config: BaselineConfig, *, inputs: Inputs, classes: int) -> None:
        super().__init__(config, inputs=inputs, classes=classes)
        segment = 2 * self.size
        self.hop = (config.window - segment) // (self.size - 1)
        constant(self, "fourier", dsp.stft_filters(segment, lines=self.size)[:, None])

    def front_end(self, batch: Tensors) -> list[Tensor]:
        lines = functional.conv1d(self.scaled(batch), self.fourier, stride=self.hop)
        cosine, sine = lines[..., : self.size].split(self.size, 1)
        return [log_image(cosine * cosine + sine * sine, self.config.floor)]


def log_image(power: Tensor, floor: float) -> Tensor:
    """(batch, height, width) of power near 1 to (batch, 1, height, width), in steps of 20 dB."""
    return (torch.log(power + floor) / math.log(100))[:, None]
