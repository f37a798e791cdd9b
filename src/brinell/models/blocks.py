"""Layers that any 2-D network can use: Ghost module, channel attention and the GE block."""

import math

import torch
from torch import Tensor, nn


class ConvNorm(nn.Module):
    """A size-keeping convolution, its batch norm, and perhaps a ReLU."""

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        *,
        kernel: int,
        stride: int = 1,
        groups: int = 1,
        relu: bool = True,
    ) -> None:
        super().__init__()
        self.conv = nn.Conv2d(
            in_channels, out_channels, kernel, stride, kernel // 2, groups=groups, bias=False
        )
        self.norm = nn.BatchNorm2d(out_channels)
        self.relu = relu

    def forward(self, maps: Tensor) -> Tensor:
        normed: Tensor = self.norm(self.conv(maps))
        return torch.relu_(normed) if self.relu else normed

    def fold_norm(self) -> None:
        """Makes the norm a part of the convolution. The layer cannot be trained after that."""
        self.conv = nn.utils.fuse_conv_bn_eval(self.conv, self.norm)
        self.add_module("norm", nn.Identity())


def shortcut(in_channels: int, out_channels: int, *, stride: int = 1) -> nn.Module:
    """The identity path of a residual block, projected only where the shape changes."""
    if in_channels == out_channels and stride == 1:
        return nn.Identity()
    return ConvNorm(in_channels, out_channels, kernel=1, stride=stride, relu=False)


class GhostModule(nn.Module):
    """Half the maps by convolution, the other half from those by a cheap depthwise filter.

    Han et al., "GhostNet: More Features from Cheap Operations", CVPR 2020, at ratio 2.
    Output channel `i + out_channels // 2` is the ghost of channel `i`.
    """

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        *,
        kernel: int = 3,
        stride: int = 1,
        relu: bool = True,
    ) -> None:
        super().__init__()
        if out_channels % 2:
            raise ValueError(f"Ghost channels come in pairs, so {out_channels} will not do")
        half = out_channels // 2
        self.primary = ConvNorm(in_channels, half, kernel=kernel, stride=stride, relu=relu)
        self.cheap = ConvNorm(half, half, kernel=3, groups=half, relu=relu)

    def forward(self, maps: Tensor) -> Tensor:
        primary = self.primary(maps)
        ghosts = self.cheap(primary)
        if ghosts.requires_grad and not self.cheap.relu:
            # Their gradient is a slice, on which batch norm's backward pass is far slower.
            ghosts.register_hook(torch.clone)
        return torch.cat([primary, ghosts], dim=1)


def eca_kernel(channels: int) -> int:
    """The odd kernel size that ECA gives to this many channels (gamma 2, b 1)."""
    return int((math.log2(channels) + 1) / 2) | 1


class EfficientChannelAttention(nn.Module):
    """Weights each channel by a 1-D convolution over its neighbours' means.

    Wang et al., "ECA-Net: Efficient Channel Attention for Deep CNNs", CVPR 2020.
    """

    def __init__(self, channels: int) -> None:
        super().__init__()
        kernel = eca_kernel(channels)
        self.conv = nn.Conv1d(1, 1, kernel, padding=kernel // 2, bias=False)

    def forward(self, maps: Tensor) -> Tensor:
        weights = torch.sigmoid(self.conv(maps.mean(dim=(2, 3)).unsqueeze(1)))
        return maps * weights.squeeze(1)[:, :, None, None]


class SqueezeExcitation(nn.Module):
    """Weights each channel by two dense layers over all channels' means."""

    def __init__(self, channels: int, *, reduction: int = 16) -> None:
        super().__init__()
        hidden = max(channels // reduction, 8)
        self.gate = nn.Sequential(
            nn.Linear(channels, hidden), nn.ReLU(), nn.Linear(hidden, channels), nn.Sigmoid()
        )

    def forward(self, maps: Tensor) -> Tensor:
        weights: Tensor = self.gate(maps.mean(dim=(2, 3)))
        return maps * weights[:, :, None, None]


class GEBlock(nn.Module):
    """A residual block of two Ghost modules, with ECA after the second.

    Without `ghost` and `eca` it is ResNet's basic block.
    """

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        *,
        hidden: int | None = None,
        stride: int = 1,
        ghost: bool = True,
        eca: bool = True,
    ) -> None:
        super().__init__()
        hidden = hidden or out_channels
        layer = GhostModule if ghost else ConvNorm
        self.first = layer(in_channels, hidden, kernel=3, stride=stride)
        self.second: nn.Module = layer(hidden, out_channels, kernel=3, relu=False)
        self.attention = EfficientChannelAttention(out_channels) if eca else nn.Identity()
        self.shortcut = shortcut(in_channels, out_channels, stride=stride)

    def forward(self, maps: Tensor) -> Tensor:
        return torch.relu_(self.attention(self.second(self.first(maps))) + self.shortcut(maps))


class SelfAttention(nn.Module):
    """Multi-head attention over a square map, with a learned bias for each relative offset."""

    offsets: Tensor

    def __init__(self, in_channels: int, out_channels: int, heads: int, side: int) -> None:
        super().__init__()
        self.heads, self.side, self.depth = heads, side, out_channels // heads
        self.project = nn.Linear(in_channels, 3 * out_channels)
        self.mix = nn.Linear(out_channels, out_channels)
        self.bias = nn.Parameter(torch.zeros(heads, side * side))
        rows, columns = torch.arange(side * side) // side, torch.arange(side * side) % side
        offsets = (rows[:, None] - rows).abs() * side + (columns[:, None] - columns).abs()
        self.register_buffer("offsets", offsets, persistent=False)

    def forward(self, maps: Tensor) -> Tensor:
        places = self.side * self.side
        projected = self.project(maps.flatten(2).transpose(1, 2))
        query, key, value = projected.reshape(-1, places, 3, self.heads, self.depth).permute(
            2, 0, 3, 1, 4
        )
        scores = query @ key.transpose(2, 3) / math.sqrt(self.depth) + self.bias[:, self.offsets]
        mixed: Tensor = self.mix((scores.softmax(dim=-1) @ value).transpose(1, 2).flatten(2))
        return torch.unflatten(mixed.transpose(1, 2), 2, (self.side, self.side))
