"""Trains one member of the judge's ensemble."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from brinell._support.arrays import FloatArray
from brinell.diagnosis.lines.network import PARTS, logits
from brinell.experiments.judge.examples import read_examples
from brinell.training.devices import best_device, seeded

_WIDTH, _MESSAGE, _CONTEXT = 96, 24, 32
_BATCH, _LEARNING_RATE, _WEIGHT_DECAY = 256, 4e-3, 0.08
# Real machines differ from simulated ones, so no single feature may be relied on too exactly.
_FEATURE_NOISE = 0.12


def fit_member(seed: int, *, shards: Sequence[Path], epochs: int) -> dict[str, FloatArray]:
    device = best_device()
    data = {
        key: torch.from_numpy(values).to(device) for key, values in read_examples(shards).items()
    }
    count = len(data["damaged"])
    steps = math.ceil(count / _BATCH)
    with seeded(seed):
        learned, scales = _initial_weights(data), _scales(data)
        optimizer = torch.optim.AdamW(learned.values(), weight_decay=_WEIGHT_DECAY, fused=True)
        schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, _LEARNING_RATE, epochs * steps)
        for _ in range(epochs):
            for rows in torch.randperm(count, device=device).tensor_split(steps):
                batch = {key: values[rows].float() for key, values in data.items()}
                for key in ("family", "recording"):
                    batch[key] += (
                        _FEATURE_NOISE * scales[f"{key}_spread"] * torch.randn_like(batch[key])
                    )
                _loss(learned | scales, batch).backward()
                optimizer.step()
                optimizer.zero_grad()
                schedule.step()
    return {name: weight.detach().cpu().numpy() for name, weight in (learned | scales).items()}


def _loss(weights: dict[str, Tensor], batch: dict[str, Tensor]) -> Tensor:
    """Each part's odds are its best family's, and that family must be the true one."""
    parts, sound = logits(weights, batch["family"], batch["pair"], batch["recording"], torch)
    damaged, is_parts = batch["damaged"], batch["is_parts"]
    loss = functional.binary_cross_entropy_with_logits
    of_parts = loss(parts.amax(dim=1), is_parts.amax(dim=1), reduction="none").sum(dim=1).mean()
    choice = -(parts.log_softmax(dim=1) + torch.log(is_parts + 1e-12)).logsumexp(dim=1)
    of_families = (choice * is_parts.amax(dim=1)).sum(dim=1).mean()
    total: Tensor = of_parts + 0.5 * of_families + loss(sound, 1 - damaged.amax(dim=1))
    return total


def _scales(data: dict[str, Tensor]) -> dict[str, Tensor]:
    scales: dict[str, Tensor] = {}
    for key in ("family", "recording"):
        rows = data[key][:20_000].float().flatten(end_dim=-2)
        scales |= {f"{key}_mean": rows.mean(dim=0), f"{key}_spread": rows.std(dim=0) + 0.05}
    # As they will be stored.
    return {name: scale.half().float() for name, scale in scales.items()}


def _initial_weights(data: dict[str, Tensor]) -> dict[str, Tensor]:
    family, pair, recording = (data[key].shape[-1] for key in ("family", "pair", "recording"))
    with_bias = {
        "recording": (recording, _CONTEXT),
        "family": (family, _WIDTH),
        "listen": (_WIDTH, _MESSAGE),
        "message": (_MESSAGE, _MESSAGE),
        "parts": (_WIDTH, len(PARTS)),
        "sound": (_WIDTH, 1),
        **dict.fromkeys(("deepen", "update", "summary", "last"), (_WIDTH, _WIDTH)),
    }
    shapes = with_bias | {
        "context": (_CONTEXT, _WIDTH),
        "speak": (_WIDTH, _MESSAGE),
        "pair": (pair, _MESSAGE),
        "heard": (_MESSAGE, _WIDTH),
        "summary_context": (_CONTEXT, _WIDTH),
        "broadcast": (_WIDTH, _WIDTH),
    }
    weights = {name: torch.randn(shape) * 0.6 / np.sqrt(shape[0]) for name, shape in shapes.items()}
    weights |= {f"{name}_bias": torch.zeros(shape[1]) for name, shape in with_bias.items()}
    weights["parts_bias"] -= 3
    return {
        name: weight.to(data["family"].device).requires_grad_() for name, weight in weights.items()
    }
