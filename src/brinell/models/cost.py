"""The size of a network, and the work of one pass."""

from typing import Any

import torch
from torch import Tensor, nn

from brinell.models.network import Network
from brinell.models.on_measures import OnMeasures


def parameter_count(network: nn.Module) -> int:
    """The examples that a model on measures remembers count too."""
    remembered = network.remembered.numel() if isinstance(network, OnMeasures) else 0
    return remembered + sum(parameter.numel() for parameter in network.parameters())


def gflops(network: Network[Any]) -> float:
    """Twice the multiply-adds of the convolutions and dense layers, for one window."""
    multiply_adds = 0

    def count(layer: nn.Module, _: object, output: Tensor) -> None:
        nonlocal multiply_adds
        multiply_adds += output.numel() * layer.get_parameter("weight")[0].numel()

    layers = [m for m in network.modules() if isinstance(m, nn.Conv1d | nn.Conv2d | nn.Linear)]
    hooks = [layer.register_forward_hook(count) for layer in layers]
    was_training = network.training
    with torch.no_grad():
        network.eval()(network.example())
    network.train(was_training)
    for hook in hooks:
        hook.remove()
    return 2 * multiply_adds / 1e9
