"""How a model is trained. Each network names its published recipe."""

from typing import Literal

from pydantic import Field

from brinell.datasets import NoiseKind, Shares
from brinell.settings import Settings


class Recipe(Settings):
    """The learning rate rises over the share `warm_up` of the steps, then falls as a cosine."""

    optimizer: Literal["sgd", "adamw"]
    learning_rate: float = Field(gt=0)
    weight_decay: float = Field(ge=0)
    epochs: int = Field(ge=1)
    batch: int = Field(ge=2)
    warm_up: float = Field(default=0.0, ge=0, lt=1)
    label_smoothing: float = Field(default=0.0, ge=0, lt=1)
    # The most windows a class, over all three parts.
    windows: int = Field(ge=3)
    # The parts of the random split, which is the model's paper's protocol.
    random_shares: Shares = Shares()
    # Cut each epoch's windows anywhere in the training spans.
    shift: bool = True
    # Where a front end is costly, the epochs take turns among this many draws of windows.
    cached_draws: int = Field(default=4, ge=1)
    # This share of the training windows gets noise, between the two ratios in dB.
    noisy_share: float = Field(default=0.0, ge=0, le=1)
    lowest_snr: float = -4.0
    highest_snr: float = 20.0
    noise: NoiseKind | Literal["mixed"] = "white"
    # "auto" is bfloat16 where the processor computes in it.
    precision: Literal["auto", "float32"] = "auto"
