"""PyTorch's fused SGD and AdamW, called as functions.

Its optimizer classes import its compiler, which adds a second to every run.
"""

from typing import Any

import torch
from torch import Tensor, nn
from torch.optim.adamw import adamw
from torch.optim.sgd import sgd

from brinell.models import Recipe

_STATE = {"sgd": ("momentum_buffer",), "adamw": ("exp_avg", "exp_avg_sq", "step")}


class Optimizer:
    """`state` holds its tensors under `<parameter>/<key>`."""

    def __init__(self, network: nn.Module, recipe: Recipe) -> None:
        self.recipe, self._keys = recipe, _STATE[recipe.optimizer]
        self._parameters = dict(network.named_parameters())
        self.state = {
            f"{name}/{key}": own.new_zeros(()) if key == "step" else torch.zeros_like(own)
            for name, own in self._parameters.items()
            for key in self._keys
        }

    @torch.no_grad()
    def step(self, learning_rate: float) -> None:
        """Applies the gradients, and clears them."""
        moved = {name: p for name, p in self._parameters.items() if p.grad is not None}
        parameters: list[Tensor] = list(moved.values())
        gradients: list[Any] = [parameter.grad for parameter in parameters]
        state: list[Any] = [[self.state[f"{name}/{key}"] for name in moved] for key in self._keys]
        shared: dict[str, Any] = {
            "lr": learning_rate,
            "weight_decay": self.recipe.weight_decay,
            "fused": True,
            "maximize": False,
        }
        if self.recipe.optimizer == "sgd":
            sgd(parameters, gradients, *state, momentum=0.9, dampening=0.0, nesterov=True, **shared)
        else:
            means, squares, steps = state
            decay: dict[str, Any] = {"beta1": 0.9, "beta2": 0.999, "eps": 1e-8, "amsgrad": False}
            adamw(parameters, gradients, means, squares, [], steps, **decay, **shared)
        for parameter in parameters:
            parameter.grad = None
