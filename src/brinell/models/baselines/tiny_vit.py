"""TinyViT-5M (Wu et al., ECCV 2022). At 64 pixels each attention window covers its whole map."""

import torch
from torch import Tensor, nn

from brinell.frontends import Inputs
from brinell.models.baselines.base import BaselineConfig, ImageBaseline
from brinell.models.blocks import ConvNorm, SelfAttention
from brinell.models.recipe import MTFL_NET_RECIPE

# Width, blocks and heads of the three transformer stages.
_STAGES = ((128, 2, 4), (160, 6, 5), (320, 2, 10))
_FIRST_WIDTH = 64


def _inverted(in_channels: int, inner: int, out_channels: int, *, stride: int) -> nn.Sequential:
    return nn.Sequential(
        ConvNorm(in_channels, inner, kernel=1, relu=False),
        nn.GELU(),
        ConvNorm(inner, inner, kernel=3, stride=stride, groups=inner, relu=False),
        nn.GELU(),
        ConvNorm(inner, out_channels, kernel=1, relu=False),
    )


class _MBConv(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.body = _inverted(width, 4 * width, width, stride=1)

    def forward(self, maps: Tensor) -> Tensor:
        return nn.functional.gelu(maps + self.body(maps))


class _Block(nn.Module):
    def __init__(self, width: int, heads: int, side: int) -> None:
        super().__init__()
        self.norm, self.attention = nn.LayerNorm(width), SelfAttention(width, width, heads, side)
        self.local = ConvNorm(width, width, kernel=3, groups=width, relu=False)
        self.mlp = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 4 * width), nn.GELU(), nn.Linear(4 * width, width)
        )

    def forward(self, maps: Tensor) -> Tensor:
        attended = self.attention(self.norm(maps.permute(0, 2, 3, 1)).permute(0, 3, 1, 2))
        local: Tensor = self.local(maps + attended)
        return torch.add(local, self.mlp(local.permute(0, 2, 3, 1)).permute(0, 3, 1, 2))


class TinyViT(ImageBaseline):
    recipe = MTFL_NET_RECIPE

    def __init__(self, config: BaselineConfig, *, inputs: Inputs, classes: int) -> None:
        super().__init__(config, inputs=inputs, classes=classes)
        width, side = _FIRST_WIDTH, self.size // 4
        self.body = nn.Sequential(
            ConvNorm(1, width // 2, kernel=3, stride=2, relu=False),
            nn.GELU(),
            ConvNorm(width // 2, width, kernel=3, stride=2, relu=False),
            _MBConv(width),
            _MBConv(width),
        )
        for wider, blocks, heads in _STAGES:
            self.body.append(_inverted(width, wider, wider, stride=2))
            width, side = wider, side // 2
            self.body.extend(_Block(width, heads, side) for _ in range(blocks))
        self.head = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, classes))

    def classify(self, features: list[Tensor]) -> Tensor:
        logits: Tensor = self.head(self.body(features[0]).mean(dim=(2, 3)))
        return logits
