"""Any `nn.Module` of the user's, as a network."""

import hashlib
import inspect
import json
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, ClassVar

import pydantic
import torch
from torch import Tensor, nn

from brinell.datasets import Corpus, Part, Survey, typical_levels
from brinell.errors import BrinellError, one_line, option
from brinell.frontends import Inputs
from brinell.frontends.inputs import LONGEST_WINDOW
from brinell.models.network import Network, NetworkConfig, Tensors, constant
from brinell.models.recipe import Recipe
from brinell.recording import Kind

# What a constructor is told of the data, under the names that libraries give it.
_TOLD = {
    **dict.fromkeys(("classes", "num_classes", "n_classes", "n_outputs"), "classes"),
    **dict.fromkeys(("channels", "in_channels", "n_channels", "n_chans"), "channels"),
    **dict.fromkeys(("samples", "n_samples", "n_times"), "samples"),
    **dict.fromkeys(("rate", "sfreq"), "rate"),
}


def _as_typed(value: Any) -> Any:
    """A command line gives every value as text."""
    with suppress(TypeError, ValueError):
        return json.loads(value.casefold() if value in ("True", "False") else value)
    return list(value) if isinstance(value, tuple) else value


_Argument = Annotated[pydantic.JsonValue, pydantic.BeforeValidator(_as_typed)]


class OwnConfig(NetworkConfig):
    """`arguments` are those for the module's constructor that the user has set."""

    window: int = pydantic.Field(default=2048, ge=16, le=LONGEST_WINDOW)
    levels: dict[Kind, tuple[pydantic.PositiveFloat, ...]] = pydantic.Field(default_factory=dict)
    arguments: dict[str, _Argument] = pydantic.Field(default_factory=dict)


class Own(Network[OwnConfig]):
    """Gives the module (batch, channels, samples), centred and near unit size."""

    default_config = OwnConfig()
    recipe = Recipe(
        optimizer="adamw",
        learning_rate=1e-3,
        weight_decay=0.01,
        epochs=30,
        batch=32,
        warm_up=0.1,
        fewest_windows=512,
        precision="float32",
    )
    further_kinds = ("current", "sound")
    # Many modules call `view`, which fails on that layout.
    takes_channels_last = False
    module_class: ClassVar[type[nn.Module]]
    levels: Tensor

    def __init__(self, config: OwnConfig, *, inputs: Inputs, classes: int) -> None:
        super().__init__(config, inputs=inputs, classes=classes)
        levels = [x for s in inputs.waves for x in config.levels.get(s.kind, (1.0,) * s.count)]
        constant(self, "levels", [[level] for level in levels])
        shape, name = (2, len(levels), inputs.window), self.module_class.__qualname__
        facts = {"classes": classes, "channels": shape[1], "samples": shape[2], "rate": inputs.rate}
        told = {key: facts[_TOLD[key]] for key in _parameters(self.module_class) if key in _TOLD}
        try:
            self.module = self.module_class(**told | config.arguments)
            # This also gives lazy layers their sizes.
            with torch.no_grad():
                logits = self.module.eval()(torch.randn(shape))
        except Exception as error:  # The user's code may raise anything.
            raise BrinellError(
                f"{name}: fails on windows of shape {shape} ({one_line(error)}). Its arguments "
                f"and the window are set with {option('options', flag='--set')}."
            ) from error
        if not isinstance(logits, Tensor) or logits.shape != (2, classes):
            found = tuple(logits.shape) if isinstance(logits, Tensor) else type(logits).__name__
            raise BrinellError(
                f"{name}: gives {found} for 2 windows, but must give logits of shape (2, "
                f"{classes}). Its constructor is told their number if it takes `classes`."
            )
        if not any(parameter.requires_grad for parameter in self.parameters()):
            raise BrinellError(f"{name}: has no weights to train.")

    @classmethod
    def arguments(cls) -> list[str]:
        return _parameters(cls.module_class)

    @classmethod
    def plan(cls, config: OwnConfig, survey: Survey) -> Inputs:
        kinds = survey.chosen or cls.usual_kinds
        return survey.inputs(kinds, rate=survey.rate(kinds), window=config.window)

    @classmethod
    def fitted(cls, config: OwnConfig, corpus: Corpus, train: Part) -> OwnConfig:
        return config.changed({"levels": typical_levels(corpus, train)})

    def front_end(self, batch: Tensors) -> list[Tensor]:
        windows = torch.cat([batch[stream.kind] for stream in self.inputs.waves], dim=1)
        return [(windows - windows.mean(dim=-1, keepdim=True)) / self.levels]

    def classify(self, features: list[Tensor]) -> Tensor:
        logits: Tensor = self.module(features[0])
        return logits


def network_around(module_class: type[nn.Module]) -> type[Network[Any]]:
    """A `Network` has its own front end and recipe, and stays as it is."""
    if issubclass(module_class, Network):
        return module_class
    return type(module_class.__name__, (Own,), {"module_class": module_class})


def code_digest(module_class: type[nn.Module]) -> str:
    """It changes with the file that defines the class, or in a notebook with its methods."""
    with suppress(OSError, TypeError):
        return hashlib.sha256(Path(inspect.getfile(module_class)).read_bytes()).hexdigest()
    methods = [m.__code__ for m in vars(module_class).values() if inspect.isfunction(m)]
    plain = [
        (code.co_code, code.co_names, [c for c in code.co_consts if not inspect.iscode(c)])
        for code in methods
    ]
    return hashlib.sha256(repr(plain).encode()).hexdigest()


def _parameters(module_class: type[nn.Module]) -> list[str]:
    parameters = inspect.signature(module_class).parameters.values()
    return [p.name for p in parameters if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)]
