"""ResNet-18, ViT-Tiny and ConvNeXt-Tiny from the transformers library, with fresh weights."""

from abc import abstractmethod
from typing import Any

from torch import Tensor, nn

from brinell._support.extras import require_extra
from brinell.frontends import Inputs
from brinell.models.baselines.base import BaselineConfig, ImageBaseline
from brinell.models.recipe import MTFL_NET_RECIPE


class _Backbone(ImageBaseline):
    recipe = MTFL_NET_RECIPE

    def __init__(self, config: BaselineConfig, *, inputs: Inputs, classes: int) -> None:
        super().__init__(config, inputs=inputs, classes=classes)
        require_extra("baselines", "transformers", task="This model")
        import transformers

        self.backbone: nn.Module = self.built(transformers, num_channels=1, num_labels=classes)

    @abstractmethod
    def built(self, library: Any, **shared: int) -> Any: ...

    def classify(self, features: list[Tensor]) -> Tensor:
        logits: Tensor = self.backbone(features[0]).logits
        return logits


class ResNet18(_Backbone):
    """He et al., CVPR 2016."""

    def built(self, library: Any, **shared: int) -> Any:
        sizes = {"depths": [2] * 4, "hidden_sizes": [64, 128, 256, 512], "layer_type": "basic"}
        return library.ResNetForImageClassification(library.ResNetConfig(**sizes, **shared))


class ViT(_Backbone):
    """Dosovitskiy et al., ICLR 2021, at the Tiny size with patches of 8 pixels."""

    def built(self, library: Any, **shared: int) -> Any:
        sizes = {"hidden_size": 192, "num_attention_heads": 3, "intermediate_size": 768}
        config = library.ViTConfig(image_size=self.size, patch_size=8, **sizes, **shared)
        return library.ViTForImageClassification(config)


class ConvNeXtTiny(_Backbone):
    """Liu et al., CVPR 2022."""

    def built(self, library: Any, **shared: int) -> Any:
        return library.ConvNextForImageClassification(library.ConvNextConfig(**shared))
