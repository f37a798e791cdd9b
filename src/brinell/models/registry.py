"""The models by name."""

import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from torch import nn

from brinell._support import plugins
from brinell.errors import BrinellError, current_interface, unknown
from brinell.frontends import Inputs
from brinell.models.baselines import (
    backbones,
    classic,
    random_forest,
    svm,
    tiny_vit,
    wavelet,
    wide_kernel,
)
from brinell.models.compact import Compact
from brinell.models.healthy import Healthy
from brinell.models.mge_resnet import MGEResNet
from brinell.models.mtfl_net import MTFLNet
from brinell.models.network import Network, NetworkConfig
from brinell.models.order_net import OrderNet
from brinell.models.phase_net import PhaseNet
from brinell.models.recipe import Recipe
from brinell.models.tuned_judge import TunedJudge
from brinell.models.user_module import code_digest, network_around


@dataclass(frozen=True)
class Model:
    """A network, and the options that this name stands for.

    `code` tells the versions of a user's own model apart.
    """

    network: type[Network[Any]]
    preset: Mapping[str, Any] = field(default_factory=dict)
    code: str = ""

    def configured(self, options: Mapping[str, Any]) -> tuple[NetworkConfig, Recipe]:
        """The config and the recipe, each changed by the `options` that are its own."""
        config, recipe = self.network.default_config, self.network.recipe
        config_keys, recipe_keys = type(config).model_fields, Recipe.model_fields
        changes = {**self.preset, **{key.replace("-", "_"): v for key, v in options.items()}}
        known = [*config_keys, *recipe_keys, *self.network.arguments()]
        for key in changes.keys() - set(known):
            raise unknown("option", key, known)
        if own := {key: changes[key] for key in self.network.arguments() if key in changes}:
            changes["arguments"] = own
        return (
            config.changed({key: value for key, value in changes.items() if key in config_keys}),
            recipe.changed({key: value for key, value in changes.items() if key in recipe_keys}),
        )

    def build(self, config: Mapping[str, Any], *, inputs: Inputs, classes: int) -> Network[Any]:
        checked = self.network.default_config.changed(config)
        return self.network(checked, inputs=inputs, classes=classes)


# The network's own defaults are its paper's.
_MTFL_NET_AS_WE_TRAIN_IT = {
    "by_order": True,
    "rgb": False,
    "trials": 16,
    "learning_rate": 1e-3,
    "warm_up": 0.1,
    "epochs": 12,
    "fewest_windows": 1024,
    "noisy_share": 0.5,
}
MODELS = {
    "mge-resnet": Model(MGEResNet),
    "mge-resnet-literal": Model(
        MGEResNet, {"size": 224, "reduction": "average", "scaling": "window", "shift": False}
    ),
    "mtfl-net": Model(MTFLNet, _MTFL_NET_AS_WE_TRAIN_IT),
    "mtfl-net-literal": Model(
        MTFLNet, {"window": 1024, "current_samples": 1024, "by_angle": False, "shift": False}
    ),
    "tuned-judge": Model(TunedJudge),
    "healthy": Model(Healthy),
    "compact": Model(Compact),
    "order-net": Model(OrderNet),
    "phase-net": Model(PhaseNet),
    "wdcnn": Model(wide_kernel.WDCNN),
    "ticnn": Model(wide_kernel.TICNN),
    "resnet-18": Model(backbones.ResNet18),
    "vit": Model(backbones.ViT),
    "tinyvit": Model(tiny_vit.TinyViT),
    "convnext-tiny": Model(backbones.ConvNeXtTiny),
    "se-resnet152": Model(classic.SEResNet152),
    "ni-net": Model(classic.NiNet),
    "improved-alexnet": Model(classic.ImprovedAlexNet),
    "swt-mcnn": Model(wavelet.SWTMCNN),
    "cwt-aa-resnet": Model(wavelet.CWTAAResNet),
    "svm": Model(svm.SVM),
    "random-forest": Model(random_forest.RandomForest),
}


ModelLike = str | type[nn.Module]


def register_model(name: str, module: type[nn.Module]) -> None:
    """Lets every function take a PyTorch module of yours by this name.

    Parameters
    ----------
    name
        For `model=`, and for tables. A run stores it, so register it again to open that run.
    module
        The class, and not an instance. It maps (batch, channels, samples) to (batch, classes). Its
        constructor is given those of `classes`, `channels`, `samples` and `rate` that it takes.
    """
    if name.casefold() in (*MODELS, "physics", "chance"):
        raise BrinellError(f"The name {name} is one of Brinell's own. Choose another.")
    plugins.register("models", name, _checked(module, name))


def name_of(model: ModelLike) -> str:
    """Of a model that the user has just named, whose code may therefore be imported."""
    if not isinstance(model, str):
        name = f"{_checked(model, type(model).__name__).__module__}:{model.__qualname__}"
        plugins.register("models", name, model)
        return name
    if ":" in model and model not in plugins.registered("models"):
        plugins.load_plugin(model)
    if ":" in model or model.casefold() in MODELS:
        return model if ":" in model else model.casefold()
    spellings = {name.casefold(): name for name in plugins.names("models")}
    return spellings.get(model.casefold(), model.casefold())


def model_named(name: str) -> Model:
    """The name may come from a stored run, so it imports nothing but installed plug-ins."""
    if name in MODELS:
        return MODELS[name]
    module, _, attribute = name.partition(":")
    if name in plugins.names("models"):
        found = plugins.plugin_named("models", name)
    elif attribute and plugins.is_named(module):
        found = getattr(sys.modules[module], attribute, None)
    else:
        raise _not_loaded(name)
    return Model(network_around(_checked(found, name)), code=code_digest(found))


def _checked(module: Any, name: str) -> type[nn.Module]:
    if not (isinstance(module, type) and issubclass(module, nn.Module)):
        raise BrinellError(f"{name}: is not a class that derives from torch.nn.Module.")
    return module


def _not_loaded(name: str) -> BrinellError:
    module = name.partition(":")[0] if ":" in name and "__main__" not in name else "MODULE"
    is_command = current_interface.get() == "command"
    how = f"pass --plugin {module}" if is_command else f"call brinell.load_plugin({module!r})"
    if module != "MODULE":
        return BrinellError(f"The model {name} is code that is not loaded. If you trust it, {how}.")
    known = unknown("model", name, [*MODELS, *plugins.names("models")])
    return BrinellError(f"{known} For one of your own, {how if is_command else 'register it'}.")
