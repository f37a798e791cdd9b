"""WDCNN (Zhang et al., Sensors 2017) and TICNN (Zhang et al., MSSP 2018), on the raw signal."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from brinell.frontends import Inputs
from brinell.models.baselines.base import Baseline, BaselineConfig
from brinell.models.recipe import MGE_RESNET_RECIPE, MTFL_NET_RECIPE


class WDCNN(Baseline):
    """A first kernel of 64 samples, then kernels of 3, each followed by pooling."""

    default_config = BaselineConfig(window=2048)
    recipe = MTFL_NET_RECIPE.changed({"learning_rate": 1e-3, "epochs": 30, "precision": "float32"})
    first_stride = 16
    widths: tuple[int, ...] = (32, 64, 64, 64)

    def __init__(self, config: BaselineConfig, *, inputs: Inputs, classes: int) -> None:
        super().__init__(config, inputs=inputs, classes=classes)
        self.first = nn.Conv1d(1, 16, 64, self.first_stride, padding=32 - self.first_stride // 2)
        layers: list[nn.Module] = [nn.BatchNorm1d(16), nn.ReLU(), nn.MaxPool1d(2)]
        width = 16
        for number, wider in enumerate(self.widths, 1):
            convolution = nn.Conv1d(width, wider, 3, padding=int(number < len(self.widths)))
            layers += [convolution, nn.BatchNorm1d(wider), nn.ReLU(), nn.MaxPool1d(2)]
            width = wider
        length = ((config.window // self.first_stride >> len(self.widths)) - 2) // 2
        head = (
            nn.Linear(width * length, 100),
            nn.BatchNorm1d(100),
            nn.ReLU(),
            nn.Linear(100, classes),
        )
        self.rest = nn.Sequential(*layers, nn.Flatten(), *head)

    def first_kernel(self) -> Tensor:
        return self.first.weight

    def classify(self, features: list[Tensor]) -> Tensor:
        first = self.first
        maps = functional.conv1d(
            features[0], self.first_kernel(), first.bias, first.stride, first.padding
        )
        logits: Tensor = self.rest(maps)
        return logits


class TICNN(WDCNN):
    """One layer deeper, and trained with a changing dropout on the first kernels."""

    recipe = MGE_RESNET_RECIPE.changed({"batch": 10, "precision": "float32"})
    first_stride = 8
    widths = (32, 64, 64, 64, 64)

    def first_kernel(self) -> Tensor:
        if not self.training:
            return self.first.weight
        return functional.dropout(self.first.weight, 0.1 + 0.8 * torch.rand(()).item())
