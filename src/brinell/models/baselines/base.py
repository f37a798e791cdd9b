"""What the baselines share: one vibration channel, scaled by the training part's level."""

import math
from typing import ClassVar

import torch
from pydantic import Field, PositiveFloat
from torch import Tensor
from torch.nn import functional

from brinell import dsp
from brinell.alignment import Inputs
from brinell.datasets import Corpus, Part, Survey, typical_levels
from brinell.models.network import Network, NetworkConfig, Tensors, constant


class BaselineConfig(NetworkConfig):
    window: int = Field(default=1024, ge=1024, le=1 << 14, multiple_of=1024)
    level: PositiveFloat = 1.0


class Baseline(Network[BaselineConfig]):
    default_config = BaselineConfig()

    @classmethod
    def plan(cls, config: BaselineConfig, survey: Survey) -> Inputs:
        return survey.one_channel(config.window)

    @classmethod
    def fitted(cls, config: BaselineConfig, corpus: Corpus, train: Part) -> BaselineConfig:
        return config.changed({"level": typical_levels(corpus, train)["vibration"][0]})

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
        return [log_image(cosine * cosine + sine * sine)]


def log_image(power: Tensor) -> Tensor:
    """(batch, height, width) of power near 1 to (batch, 1, height, width), in steps of 20 dB."""
    return (torch.log(power + 1e-4) / math.log(100))[:, None]
