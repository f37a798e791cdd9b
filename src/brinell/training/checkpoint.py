"""Weights, and the state of unfinished training, as safetensors."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor, nn
from torch.optim import Optimizer

from brinell._support.files import atomic
from brinell.errors import BrinellError, one_line

History = list[dict[str, Any]]
_OPTIMIZER = "optimizer/"


def save_weights(path: Path, network: nn.Module) -> None:
    _write(path, network.state_dict(), {})


def load_weights(path: Path, network: nn.Module) -> tuple[dict[str, Tensor], dict[str, str]]:
    """Fills `network`, and returns the file's optimizer tensors and metadata."""
    try:
        with safe_open(path, framework="pt") as file:
            stored = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
            metadata = file.metadata() or {}
        rest = {name: stored.pop(name) for name in list(stored) if name.startswith(_OPTIMIZER)}
        network.load_state_dict(stored)
    except (OSError, SafetensorError, RuntimeError) as error:
        raise BrinellError(f"{path}: is damaged or missing ({one_line(error)}).") from None
    return rest, metadata


def save_checkpoint(path: Path, network: nn.Module, optimizer: Optimizer, history: History) -> None:
    state = {
        f"{_OPTIMIZER}{name}/{key}": value
        for name, parameter in network.named_parameters()
        for key, value in optimizer.state.get(parameter, {}).items()
    }
    _write(path, {**network.state_dict(), **state}, {"history": json.dumps(history)})


def load_checkpoint(path: Path, network: nn.Module, optimizer: Optimizer) -> History:
    state, metadata = load_weights(path, network)
    for place, value in state.items():
        name, _, key = place.removeprefix(_OPTIMIZER).rpartition("/")
        parameter = network.get_parameter(name)
        # A fused step needs its state laid out in memory as the parameter is.
        like = parameter if value.ndim else parameter.new_zeros(())
        optimizer.state[parameter][key] = torch.empty_like(like).copy_(value)
    history: History = json.loads(metadata["history"])
    return history


def _write(path: Path, tensors: Mapping[str, Tensor], metadata: dict[str, str]) -> None:
    # The file cannot hold tensors that share their memory, as tied weights do.
    plain = {name: tensor.detach().cpu().contiguous().clone() for name, tensor in tensors.items()}
    with atomic(path) as scratch:
        scratch.write_bytes(save(plain, metadata))
