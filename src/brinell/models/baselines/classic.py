"""The MGE-ResNet paper's three image baselines, as we read their names and their FLOPs."""

import torch
from torch import Tensor, nn

from brinell.frontends import Inputs
from brinell.models.baselines.base import BaselineConfig, ImageBaseline
from brinell.models.blocks import ConvNorm, SqueezeExcitation, shortcut
from brinell.models.recipe import MGE_RESNET_RECIPE


class _Stack(ImageBaseline):
    """Layers one after the other, then the mean over the map and a dense layer."""

    recipe = MGE_RESNET_RECIPE
    width = 512

    def __init__(self, config: BaselineConfig, *, inputs: Inputs, classes: int) -> None:
        super().__init__(config, inputs=inputs, classes=classes)
        self.body, self.head = nn.Sequential(*self.layers()), nn.Linear(self.width, classes)

    def layers(self) -> list[nn.Module]:
        raise NotImplementedError

    def classify(self, features: list[Tensor]) -> Tensor:
        logits: Tensor = self.head(self.body(features[0]).mean(dim=(2, 3)))
        return logits


class NiNet(_Stack):
    """VGG-16's thirteen convolutions, with batch norm."""

    size = 224

    def layers(self) -> list[nn.Module]:
        layers: list[nn.Module] = []
        width = 1
        for wider, count in ((64, 2), (128, 2), (256, 3), (512, 3), (512, 3)):
            layers += [ConvNorm(width if n == 0 else wider, wider, kernel=3) for n in range(count)]
            layers.append(nn.MaxPool2d(2))
            width = wider
        return layers


class ImprovedAlexNet(_Stack):
    """AlexNet's five convolutions, with batch norm, and pooling in place of its dense layers."""

    size, width = 224, 256

    def layers(self) -> list[nn.Module]:
        return [
            ConvNorm(1, 96, kernel=11, stride=4),
            nn.MaxPool2d(3, 2),
            ConvNorm(96, 256, kernel=5),
            nn.MaxPool2d(3, 2),
            ConvNorm(256, 384, kernel=3),
            ConvNorm(384, 384, kernel=3),
            ConvNorm(384, 256, kernel=3),
        ]


class _SEBottleneck(nn.Module):
    def __init__(self, in_channels: int, inner: int, *, stride: int) -> None:
        super().__init__()
        last = ConvNorm(inner, 4 * inner, kernel=1, relu=False)
        # Fifty blocks train from scratch only if each starts near the identity.
        nn.init.constant_(last.norm.weight, 0.1)
        self.body = nn.Sequential(
            ConvNorm(in_channels, inner, kernel=1),
            ConvNorm(inner, inner, kernel=3, stride=stride),
            last,
            SqueezeExcitation(4 * inner),
        )
        self.shortcut = shortcut(in_channels, 4 * inner, stride=stride)

    def forward(self, maps: Tensor) -> Tensor:
        return torch.relu(self.body(maps) + self.shortcut(maps))


class SEResNet152(_Stack):
    """Hu et al., CVPR 2018, at the 96 pixels that give the paper's FLOPs."""

    size, width = 96, 2048

    def layers(self) -> list[nn.Module]:
        layers: list[nn.Module] = [ConvNorm(1, 64, kernel=7, stride=2), nn.MaxPool2d(3, 2, 1)]
        width = 64
        for stage, count in enumerate((3, 8, 36, 3)):
            for block in range(count):
                stride = 2 if stage and not block else 1
                layers.append(_SEBottleneck(width, 64 << stage, stride=stride))
                width = 256 << stage
        return layers
