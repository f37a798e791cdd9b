"""MGE-ResNet: a Gaussian pyramid of Gramian angular fields, read by Ghost-ECA residual branches.

"Bearing Fault Diagnosis Based on Multiscale Lightweight Convolutional Neural Network".
docs/mge-resnet.md lists our choices where the paper is silent.
"""

from typing import Literal, Self

import torch
from pydantic import Field, model_validator
from torch import Tensor, nn

from brinell import dsp
from brinell.frontends import Inputs
from brinell.models.blocks import ConvNorm, GEBlock, GhostModule
from brinell.models.network import ChannelGroup, Tensors, constant
from brinell.models.one_channel import OneChannel, OneChannelConfig
from brinell.models.recipe import MGE_RESNET_RECIPE

# Stages, and blocks in each, of the branch at each level of the pyramid.
_BRANCHES = ((4, 2), (3, 1), (2, 1))
_STEM_WIDTH = 64


class MGEConfig(OneChannelConfig):
    window: int = Field(default=1024, ge=64, le=1 << 14)
    size: int = Field(default=128, ge=32, le=512)
    # "interleave" deals the samples out to window / size planes; "average" makes one plane.
    reduction: Literal["interleave", "average"] = "interleave"
    # "training" maps to [0, 1] by the training part's `level`; "window" each to [-1, 1].
    scaling: Literal["training", "window"] = "training"
    # Samples this many typical deviations from the mean lie where tanh starts to flatten.
    headroom: float = Field(default=3.0, gt=0)
    field: Literal["gasf", "gadf"] = "gasf"
    ghost: bool = True
    multiscale: bool = True
    eca: bool = True

    @model_validator(mode="after")
    def _size_fits_window(self) -> Self:
        if self.size > self.window or (self.reduction == "interleave" and self.window % self.size):
            raise ValueError("size must divide the window, or with reduction=average not exceed it")
        return self


class GramianPyramid(nn.Module):
    """Windows (batch, 1, samples) to one image (batch, planes, size, size) for each level."""

    averaging: Tensor

    def __init__(self, config: MGEConfig, *, levels: int) -> None:
        super().__init__()
        self.config, self.levels = config, levels
        self.planes = 1 if config.reduction == "average" else config.window // config.size
        if config.reduction == "average":
            constant(self, "averaging", dsp.averaging_matrix(config.window, config.size))
        size = config.size
        for level in range(1, levels):
            constant(self, f"reduce_{level}", dsp.pyramid_matrix(size))
            size = (size + 1) // 2

    def forward(self, windows: Tensor) -> list[Tensor]:
        series = windows - windows.mean(dim=-1, keepdim=True)
        if self.config.reduction == "average":
            series = series @ self.averaging
        if self.config.scaling == "training":
            cosine = 0.5 + 0.5 * torch.tanh(series / (self.config.headroom * self.config.level))
        else:
            low, high = series.amin(dim=-1, keepdim=True), series.amax(dim=-1, keepdim=True)
            cosine = 2 * (series - low) / (high - low).clamp(min=1e-30) - 1
        cosine = cosine.reshape(-1, self.config.size, self.planes).transpose(1, 2)
        sine = (1 - cosine * cosine).clamp(min=0.0).sqrt()
        images = []
        for level in range(self.levels):
            if level:
                reduce = self.get_buffer(f"reduce_{level}")
                cosine, sine = cosine @ reduce, sine @ reduce
            images.append(dsp.field_of_angles(cosine, sine, field=self.config.field))
        return images


class MGEResNet(OneChannel[MGEConfig]):
    default_config = MGEConfig()
    recipe = MGE_RESNET_RECIPE

    def __init__(self, config: MGEConfig, *, inputs: Inputs, classes: int) -> None:
        super().__init__(config, inputs=inputs, classes=classes)
        layouts = _BRANCHES if config.multiscale else _BRANCHES[:1]
        self.pyramid = GramianPyramid(config, levels=len(layouts))
        self.branches = nn.ModuleList(
            self._branch(level, stages, blocks) for level, (stages, blocks) in enumerate(layouts)
        )
        self.head = nn.Linear(sum(_STEM_WIDTH << stages - 1 for stages, _ in layouts), classes)

    def _branch(self, level: int, stages: int, blocks: int) -> nn.Sequential:
        branch = nn.Sequential(
            ConvNorm(self.pyramid.planes, _STEM_WIDTH, kernel=7, stride=2), nn.MaxPool2d(3, 2, 1)
        )
        width = _STEM_WIDTH
        for stage in range(stages):
            for block in range(blocks):
                kept = self.config.widths.get(f"branches.{level}.{len(branch)}")
                branch.append(
                    GEBlock(
                        width,
                        width := _STEM_WIDTH << stage,
                        hidden=kept and kept * (2 if self.config.ghost else 1),
                        stride=2 if stage and not block else 1,
                        ghost=self.config.ghost,
                        eca=self.config.eca,
                    )
                )
        return branch

    def front_end(self, batch: Tensors) -> list[Tensor]:
        images: list[Tensor] = self.pyramid(batch["vibration"])
        return images

    def classify(self, features: list[Tensor]) -> Tensor:
        pooled = [
            branch(image).mean(dim=(2, 3))
            for branch, image in zip(self.branches, features, strict=True)
        ]
        logits: Tensor = self.head(torch.cat(pooled, dim=1))
        return logits

    def channel_groups(self) -> list[ChannelGroup]:
        """The inside of each block. A Ghost channel goes with the one that it is made from."""
        groups = []
        for name, block in self.named_modules():
            if not isinstance(block, GEBlock):
                continue
            branch = f"scale {name.split('.')[1]}"
            first = block.first.primary if isinstance(block.first, GhostModule) else block.first
            groups.append(ChannelGroup(name, branch, first.conv))
        return groups
