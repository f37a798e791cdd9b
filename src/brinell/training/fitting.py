"""The one training loop."""

import itertools
import math
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from brinell._support.arrays import FloatArray
from brinell._support.progress import say, track
from brinell.datasets import Split, Windows
from brinell.datasets.simulated import simulated_like
from brinell.errors import BrinellError, option
from brinell.frontends import Batch
from brinell.models import Network, OnMeasures, Recipe, Solvable
from brinell.recording import Kind
from brinell.training.adaptation import Alignment, Target
from brinell.training.checkpoint import History, load_checkpoint, save_checkpoint
from brinell.training.devices import (
    best_device,
    embedded,
    features_of,
    forward,
    has_bfloat16,
    predict,
    seeded,
    tensors,
)
from brinell.training.feed import Feed
from brinell.training.stretches import StretchCorpus

# Epochs that are quicker than this are not each worth a checkpoint and a line.
_SECONDS_BETWEEN_CHECKPOINTS = 1.0
_SETTLING_BATCHES = 24
_DISTILLATION_TEMPERATURE = 2.0
_TEACHER_WEIGHT = 0.5


def logits_of(
    network: Network[Any], feed: Feed, windows: Windows, *, bfloat16: bool = False
) -> FloatArray:
    return np.concatenate([predict(network, b, bfloat16=bfloat16) for b in feed.fixed(windows)])


def validation_accuracy(
    network: Network[Any], feed: Feed, split: Split, *, bfloat16: bool = False
) -> float:
    windows = feed.corpus.windows_of(split.validation)
    logits = logits_of(network, feed, windows, bfloat16=bfloat16)
    return float(np.mean(logits.argmax(axis=1) == feed.corpus.targets(windows)))


@dataclass
class Fitting:
    """Trains `network` in place. A `teacher`'s probabilities join the labels as targets.

    With a `target`, it also adapts to those unlabelled recordings.
    """

    network: Network[Any]
    feed: Feed
    split: Split
    recipe: Recipe
    seed: int
    teacher: Network[Any] | None = None
    target: Target | None = None

    def __post_init__(self) -> None:
        self.bfloat16 = self.recipe.precision == "auto" and has_bfloat16(best_device())
        if self.recipe.simulated_share:
            simulated = simulated_like(self.feed.corpus, seed=self.seed)
            self.feed = replace(self.feed, simulated=simulated)
        self.alignment: Alignment | None = None
        self.trained: nn.Module = self.network
        if self.target and self.target.method != "adabn":
            with seeded(self.seed):
                self.alignment = Alignment(self.target.method, self.network)
            self.trained = nn.ModuleList([self.network, self.alignment])

    @cached_property
    def optimizer(self) -> torch.optim.Optimizer:
        parameters, decay = self.trained.parameters(), self.recipe.weight_decay
        if self.recipe.optimizer == "sgd":
            return torch.optim.SGD(
                parameters, momentum=0.9, nesterov=True, weight_decay=decay, fused=True
            )
        return torch.optim.AdamW(parameters, weight_decay=decay, fused=True)

    def run(self, checkpoint: Path | None) -> History:
        """All epochs, going on from `checkpoint` if it is there, to the same weights."""
        if isinstance(self.network, OnMeasures):
            return self._learn(self.network)
        if isinstance(self.network, Solvable):
            return self._solve(self.network)
        history: History = []
        if checkpoint and checkpoint.exists():
            history = load_checkpoint(checkpoint, self.trained, self.optimizer)
            say(f"Resuming after epoch {len(history)}")
        saved = -math.inf
        for epoch in range(len(history), self.recipe.epochs):
            began = time.monotonic()
            row = {"epoch": epoch + 1, **self.train_epoch(epoch)}
            row["validation_accuracy"] = validation_accuracy(
                self.network, self.feed, self.split, bfloat16=self.bfloat16
            )
            history.append({**row, "seconds": round(time.monotonic() - began, 3)})
            if time.monotonic() - saved > _SECONDS_BETWEEN_CHECKPOINTS:
                if checkpoint:
                    save_checkpoint(checkpoint, self.trained, self.optimizer, history)
                saved = time.monotonic()
                say(
                    f"Epoch {epoch + 1} of {self.recipe.epochs}: loss {row['loss']:.3f}, "
                    f"validation {row['validation_accuracy']:.1%}"
                )
        drawn = self.feed.epoch(self.split.train, self.recipe, seed=self.seed, epoch=0)
        self._settle_norms(batch for batch, _ in drawn)
        return history

    def adapt_norms(self) -> None:
        """AdaBN. It comes after the calibration, which needs the labelled machine's statistics."""
        if self.target and self.target.method == "adabn":
            self._settle_norms(self._unlabelled(0))

    def _learn(self, network: OnMeasures[Any]) -> History:
        """Beside the examples that it has inherited, if any."""
        corpus = self.feed.corpus
        assert isinstance(corpus, StretchCorpus)
        examples = corpus.examples(self.split).after(network.examples)
        return [{"epoch": 1, "validation_accuracy": network.learn(examples, corpus.states)}]

    @torch.no_grad()
    def _solve(self, solvable: Solvable) -> History:
        """Fits in one go, on the windows of all epochs."""
        features, classes = [], []
        for epoch in range(self.recipe.epochs):
            for batch, targets in self.feed.epoch(
                self.split.train, self.recipe, seed=self.seed, epoch=epoch
            ):
                features.append(features_of(self.network, tensors(batch, self.network))[0])
                classes.append(torch.from_numpy(targets))
        solvable.solve(torch.cat(features), torch.cat(classes), seed=self.seed)
        accuracy = validation_accuracy(self.network, self.feed, self.split)
        return [{"epoch": 1, "validation_accuracy": accuracy}]

    def train_epoch(self, epoch: int) -> dict[str, float]:
        with seeded(int(np.random.default_rng([self.seed, epoch]).integers(1 << 62))):
            return self._steps_of(epoch)

    def _steps_of(self, epoch: int) -> dict[str, float]:
        self.network.train()
        steps = self.feed.steps(self.split.train, self.recipe)
        batches = self.feed.epoch(self.split.train, self.recipe, seed=self.seed, epoch=epoch)
        unlabelled = self._unlabelled(epoch)
        totals = torch.zeros(2, device=best_device())
        description = f"Epoch {epoch + 1} of {self.recipe.epochs}"
        for step, (batch, classes) in enumerate(track(batches, description, total=steps)):
            done = (epoch * steps + step + 0.5) / (self.recipe.epochs * steps)
            inputs, targets = (
                tensors(batch, self.network),
                torch.from_numpy(classes).to(totals.device),
            )
            logits, mismatch = self._forward(inputs, unlabelled, done)
            loss = self._loss(inputs, logits, targets)
            (loss if mismatch is None else loss + mismatch).backward()
            self.optimizer.param_groups[0]["lr"] = learning_rate(self.recipe, done)
            self.optimizer.step()
            self.optimizer.zero_grad()
            totals += torch.stack(
                [loss.detach() * len(targets), (logits.argmax(1) == targets).sum()]
            )
        mean_loss, accuracy = (totals / self.feed.count(self.split.train, self.recipe)).tolist()
        if not math.isfinite(mean_loss):
            raise BrinellError(
                f"Training diverged. "
                f"Start anew with a lower learning_rate in {option('options', flag='--set')}."
            )
        return {"loss": mean_loss, "accuracy": accuracy}

    def _unlabelled(self, epoch: int) -> Iterator[Batch]:
        if self.target:
            yield from self.target.batches(self.recipe, seed=self.seed, epoch=epoch)

    def _forward(
        self, inputs: dict[Kind, Tensor], unlabelled: Iterator[Batch], done: float
    ) -> tuple[Tensor, Tensor | None]:
        """The logits, and how far the target's embeddings are from being aligned with these."""
        if self.alignment is None:
            return forward(self.network, inputs, bfloat16=self.bfloat16), None
        theirs, count = tensors(next(unlabelled), self.network), len(next(iter(inputs.values())))
        both = {kind: torch.cat([values, theirs[kind]]) for kind, values in inputs.items()}
        logits, embeddings = embedded(self.network, both, bfloat16=self.bfloat16)
        return logits[:count], self.alignment(embeddings[:count], embeddings[count:], logits, done)

    def _loss(self, inputs: dict[Kind, Tensor], logits: Tensor, targets: Tensor) -> Tensor:
        loss = functional.cross_entropy(
            logits, targets, label_smoothing=self.recipe.label_smoothing
        )
        if self.teacher is None:
            return loss
        with torch.no_grad():
            taught = forward(self.teacher.eval(), inputs, bfloat16=self.bfloat16)
        heat = _DISTILLATION_TEMPERATURE
        soft = functional.kl_div(
            (logits / heat).log_softmax(1), (taught / heat).softmax(1), reduction="batchmean"
        )
        return (1 - _TEACHER_WEIGHT) * loss + _TEACHER_WEIGHT * heat**2 * soft

    @torch.no_grad()
    def _settle_norms(self, batches: Iterator[Batch]) -> None:
        """Measures the batch norms' statistics on the final weights; the running ones lag."""
        norms = batch_norms(self.network)
        self.network.eval()
        momenta = [norm.momentum for norm in norms]
        for norm in norms:
            norm.reset_running_stats()
            norm.train().momentum = None
        unlabelled = self._unlabelled(0)
        for batch in itertools.islice(batches, _SETTLING_BATCHES):
            self._forward(tensors(batch, self.network), unlabelled, 1.0)
        for norm, momentum in zip(norms, momenta, strict=True):
            norm.eval().momentum = momentum


def batch_norms(network: nn.Module) -> list[nn.BatchNorm1d | nn.BatchNorm2d]:
    return [m for m in network.modules() if isinstance(m, nn.BatchNorm1d | nn.BatchNorm2d)]


def learning_rate(recipe: Recipe, done: float) -> float:
    """The rate when the share `done` of all steps is behind."""
    if done < recipe.warm_up:
        return recipe.learning_rate * done / recipe.warm_up
    falling = (done - recipe.warm_up) / (1 - recipe.warm_up)
    return recipe.learning_rate * (1 + math.cos(math.pi * falling)) / 2
