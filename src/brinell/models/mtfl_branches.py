"""The image branches of MTFL-Net.

Attention and shortcuts keep their shapes when the network is pruned, so nearly all weights sit
in the plain convolutions between them.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from brinell.models.blocks import ConvNorm, SqueezeExcitation, shortcut
from brinell.models.network import ChannelGroup

EMBEDDING = 512
_STEM_WIDTH = 32
_KERNELS = (3, 5, 7)
# Output and inner width of each stage.
_MULTI_SCALE = (128, 32)
_VIBRATION_STAGES = ((128, 208), (256, 288), (512, 368), (512, 480))
_CURRENT_STAGES = ((32, 80), (64, 128), (128, 160), (256, 208))


@dataclass(frozen=True)
class Style:
    """`width(name, default)` gives a channel group's width."""

    residual: bool
    attention: bool
    colours: int
    width: Callable[[str, int], int]


class _Residual(nn.Module):
    """Plain convolutions, then channel attention, then the block's own input added back."""

    def __init__(self, name: str, in_channels: int, out_channels: int, style: Style) -> None:
        super().__init__()
        self.name = name
        self.attention = SqueezeExcitation(out_channels) if style.attention else nn.Identity()
        self.shortcut = shortcut(in_channels, out_channels) if style.residual else None

    def joined(self, mapped: Tensor, block_input: Tensor) -> Tensor:
        weighted = self.attention(mapped)
        return torch.relu(weighted + self.shortcut(block_input) if self.shortcut else weighted)

    def channel_groups(self, branch: str) -> Iterator[ChannelGroup]:
        raise NotImplementedError


class MultiScale(_Residual):
    """Depthwise-separable convolutions of three sizes, side by side."""

    def __init__(self, name: str, in_channels: int, style: Style) -> None:
        out_channels, inner = _MULTI_SCALE
        super().__init__(name, in_channels, out_channels, style)
        widths = [style.width(f"{name}.{kernel}x{kernel}", inner) for kernel in _KERNELS]
        self.expand = nn.ModuleList(ConvNorm(in_channels, width, kernel=1) for width in widths)
        self.depthwise = nn.ModuleList(
            ConvNorm(width, width, kernel=kernel, groups=width)
            for width, kernel in zip(widths, _KERNELS, strict=True)
        )
        self.pointwise = ConvNorm(sum(widths), out_channels, kernel=1, relu=False)

    def forward(self, maps: Tensor) -> Tensor:
        scales = [
            wide(first(maps)) for first, wide in zip(self.expand, self.depthwise, strict=True)
        ]
        return self.joined(self.pointwise(torch.cat(scales, dim=1)), maps)

    def channel_groups(self, branch: str) -> Iterator[ChannelGroup]:
        for kernel, first in zip(_KERNELS, self.expand, strict=True):
            assert isinstance(first, ConvNorm)
            yield ChannelGroup(f"{self.name}.{kernel}x{kernel}", branch, first.conv)


class Stage(_Residual):
    """Max pooling, then 1 x 1, 3 x 3 and 1 x 1 convolutions."""

    def __init__(self, name: str, in_channels: int, widths: tuple[int, int], style: Style) -> None:
        out_channels, inner = widths
        super().__init__(name, in_channels, out_channels, style)
        first, second = (style.width(f"{name}.{layer}", inner) for layer in ("expand", "spatial"))
        self.pool = nn.MaxPool2d(2)
        self.expand = ConvNorm(in_channels, first, kernel=1)
        self.spatial = ConvNorm(first, second, kernel=3)
        self.project = ConvNorm(second, out_channels, kernel=1, relu=False)

    def forward(self, maps: Tensor) -> Tensor:
        pooled = self.pool(maps)
        return self.joined(self.project(self.spatial(self.expand(pooled))), pooled)

    def channel_groups(self, branch: str) -> Iterator[ChannelGroup]:
        yield ChannelGroup(f"{self.name}.expand", branch, self.expand.conv)
        yield ChannelGroup(f"{self.name}.spatial", branch, self.spatial.conv)


class ImageBranch(nn.Module):
    """(batch * colours, planes, 64, 64) to (batch, 512). The colours share the convolutions."""

    def __init__(self, name: str, planes: int, style: Style) -> None:
        super().__init__()
        self.name, width = name, _STEM_WIDTH
        self.stem = ConvNorm(planes, width, kernel=3, stride=2)
        blocks: list[_Residual] = []
        if name == "vibration":
            blocks.append(MultiScale(f"{name}.multi_scale", width, style))
            width = _MULTI_SCALE[0]
        for number, widths in enumerate(_VIBRATION_STAGES if blocks else _CURRENT_STAGES, 1):
            blocks.append(Stage(f"{name}.stage_{number}", width, widths, style))
            width = widths[0]
        self.blocks = nn.Sequential(*blocks)
        self.embed = nn.Linear(style.colours * width, EMBEDDING)

    def forward(self, images: Tensor) -> Tensor:
        pooled = self.blocks(self.stem(images)).mean(dim=(2, 3))
        return torch.relu(self.embed(pooled.reshape(-1, self.embed.in_features)))

    def channel_groups(self) -> Iterator[ChannelGroup]:
        for block in self.blocks:
            assert isinstance(block, _Residual)
            yield from block.channel_groups(self.name)
