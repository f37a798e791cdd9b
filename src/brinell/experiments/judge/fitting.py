"""Trains one member of a shipped ensemble."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from brinell._support.arrays import FloatArray
from brinell.experiments.judge.examples import read_examples
from brinell.experiments.judge.lesson import Lesson
from brinell.training.devices import best_device, seeded

_BATCH, _LEARNING_RATE, _WEIGHT_DECAY = 256, 4e-3, 0.08
# Real machines differ from simulated ones, so no single feature may be relied on too exactly.
_FEATURE_NOISE = 0.12


def fit_member(seed: int, *, lesson: Lesson, shards: Sequence[Path]) -> dict[str, FloatArray]:
    device = best_device()
    data = {
        key: torch.from_numpy(values).to(device) for key, values in read_examples(shards).items()
    }
    count, epochs = len(data[lesson.inputs[0]]), lesson.epochs
    steps = math.ceil(count / _BATCH)
    with seeded(seed):
        learned, scales = _initial_weights(lesson, data), _scales(lesson, data)
        optimizer = torch.optim.AdamW(learned.values(), weight_decay=_WEIGHT_DECAY, fused=True)
        schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, _LEARNING_RATE, epochs * steps)
        for _ in range(epochs):
            for rows in torch.randperm(count, device=device).tensor_split(steps):
                batch = {key: values[rows].float() for key, values in data.items()}
                for key in lesson.inputs:
                    batch[key] += (
                        _FEATURE_NOISE * scales[f"{key}_spread"] * torch.randn_like(batch[key])
                    )
                lesson.loss(learned | scales, batch).backward()
                optimizer.step()
                optimizer.zero_grad()
                schedule.step()
    return {name: weight.detach().cpu().numpy() for name, weight in (learned | scales).items()}


def _scales(lesson: Lesson, data: dict[str, Tensor]) -> dict[str, Tensor]:
    scales: dict[str, Tensor] = {}
    for key in lesson.inputs:
        rows = data[key][:20_000].float().flatten(end_dim=-2)
        scales |= {f"{key}_mean": rows.mean(dim=0), f"{key}_spread": rows.std(dim=0) + 0.05}
    # As they will be stored.
    return {name: scale.half().float() for name, scale in scales.items()}


def _initial_weights(lesson: Lesson, data: dict[str, Tensor]) -> dict[str, Tensor]:
    with_bias, without = lesson.shapes(data)
    weights = {
        name: torch.randn(shape) * 0.6 / np.sqrt(shape[0])
        for name, shape in (with_bias | without).items()
    }
    weights |= {
        f"{name}_bias": torch.zeros(shape[1]) + lesson.biases.get(name, 0)
        for name, shape in with_bias.items()
    }
    device = data[lesson.inputs[0]].device
    return {name: weight.to(device).requires_grad_() for name, weight in weights.items()}
