"""The shipped judge, tuned by a user's labels.

Each label's logit is a weighted sum of a few terms: the shipped judge's probability of its state,
whether that judge names its parts, how high their lines stand, and how like its examples the
spectrum is. The weights are fitted on examples that see no others of their own bearing, and once
more of their own condition. So they say what carries over, and the probabilities are calibrated.
"""

from collections.abc import Mapping

import numpy as np
import torch
from pydantic import PositiveFloat
from torch import Tensor
from torch.nn import functional

from brinell._support.arrays import FloatArray
from brinell.datasets import Survey
from brinell.diagnosis.learned import measures as at
from brinell.frontends import Inputs, Stream
from brinell.machine import FAULTS, NORMAL, faults_in
from brinell.models.network import fixed
from brinell.models.on_measures import Examples, MeasuresConfig, OnMeasures

# The terms' weights before any label is seen.
_UNTAUGHT = (1.0, 1.0, 0.0, 0.5, 0.5, 0.0)
_LEAST_PROBABILITY, _LEAST_LIKENESS = 0.01, 0.05
_FAR_DB = 1e3


class TunedConfig(MeasuresConfig):
    # Spectra are alike within about so many dB: as one specimen's are, in level, and in shape.
    specimen_db: PositiveFloat = 1.5
    level_db: PositiveFloat = 3.0
    shape_db: PositiveFloat = 5.0
    # The untaught weights count as much as so many bearings.
    caution: PositiveFloat = 1.0


class TunedJudge(OnMeasures[TunedConfig]):
    default_config = TunedConfig()
    measures = "lines"
    usual_kinds = ("vibration", "speed", "orders")
    carries_over = True
    parts: Tensor

    def __init__(self, config: TunedConfig, *, inputs: Inputs, classes: int) -> None:
        super().__init__(config, inputs=inputs, classes=classes)
        self.weights, self.biases = fixed(len(_UNTAUGHT)), fixed(classes)
        self.register_buffer("parts", torch.zeros(classes, len(FAULTS)))

    @classmethod
    def streams(cls, survey: Survey, rate: float) -> tuple[Stream, ...]:
        return (Stream(kind="vibration", samples=1, usual=survey.usual_orders),)

    @property
    def spectra(self) -> FloatArray:
        return self.examples.measures[:, at.SPECTRUM]

    def classify(self, features: list[Tensor]) -> Tensor:
        return self._terms(features[0]) @ self.weights + self.biases

    def _terms(self, measures: Tensor, is_hidden: Tensor | None = None) -> Tensor:
        """(rows, classes, terms). A row does not see the examples that are hidden from it."""
        sound, shown = measures[:, at.SOUND, None], measures[:, at.PROBABILITIES]
        # Damage that shows no lines may be any part's.
        unseen = (1 - sound - shown.amax(dim=1, keepdim=True)).clamp(min=0) / 3
        counts = self.parts.sum(dim=1)
        of_parts = (shown[:, None] + 1 - self.parts).amin(dim=2) + unseen / counts.clamp(min=1)
        judged = torch.where(counts > 0, of_parts, sound)
        # Parts that a label lacks speak against it, where another label has them too.
        is_within = (self.parts[:, None] <= self.parts).all(dim=2) & (counts[:, None] < counts)
        judged = judged * (1 - (judged[:, None] * is_within * counts.sign()[:, None]).amax(dim=2))
        heights = measures[:, at.HEIGHTS]
        above = heights - heights[:, :3].mean(dim=1, keepdim=True)
        spectra, known = measures[:, at.SPECTRUM], self.remembered[:, at.SPECTRUM]
        levels = (spectra[:, None] - known).square().mean(dim=2)
        shapes = levels - (spectra.mean(dim=1)[:, None] - known.mean(dim=1)).square()
        terms = [
            torch.log(judged.clamp(min=0) + _LEAST_PROBABILITY),
            (measures[:, at.STANDINGS] >= float(at.Standing.NAMED)).float() @ self.parts.T,
            above @ (self.parts.T / counts.clamp(min=1)),
            self._likeness(levels / self.config.specimen_db**2, is_hidden),
            self._likeness(levels / self.config.level_db**2, is_hidden),
            self._likeness(shapes / self.config.shape_db**2, is_hidden),
        ]
        return torch.stack(terms, dim=2)

    def _likeness(self, squares: Tensor, is_hidden: Tensor | None) -> Tensor:
        """To each class's nearest example. Far from all of them it is 0."""
        squares = squares if is_hidden is None else squares + _FAR_DB * is_hidden
        is_other = self.remembered_classes != torch.arange(self.classes).to(squares.device)[:, None]
        nearest = (squares[:, None] + _FAR_DB * is_other).amin(dim=2)
        return torch.log1p(torch.exp(-nearest / 2) / _LEAST_LIKENESS)

    @torch.no_grad()
    def learn(self, examples: Examples, states: Mapping[str, str | None]) -> float:
        parts = [[fault in faults_in(state) for fault in FAULTS] for state in states.values()]
        self.parts.copy_(torch.tensor(parts))
        self.remember(examples)
        chunks = torch.arange(len(self.remembered)).split(256)
        terms = torch.cat(
            [
                self._terms(self.remembered[rows], groups[rows, None] == groups)
                for groups in self.remembered_groups.T
                for rows in chunks
            ]
        ).cpu()
        twice = examples.rows(np.tile(np.arange(len(examples.classes)), 2))
        weights, biases = _fitted(terms, twice, self.config.caution)
        self.weights.copy_(weights)
        self.biases.copy_(biases)
        held_out = terms[: len(examples.classes)] @ weights + biases
        return float(np.mean(held_out.argmax(dim=1).numpy() == examples.classes))


def unfit_labels(states: Mapping[str, str | None]) -> str | None:
    """Why the shipped judge has nothing to say of these labels, if so."""
    for label, state in states.items():
        if state != NORMAL and not faults_in(state):
            return f"The label {label!r} names no part of a bearing, and tuned-judge needs that."
        if list(states.values()).count(state) > 1:
            return f"Several labels mean {state}, and tuned-judge cannot tell such apart."
    return None


def _fitted(terms: Tensor, examples: Examples, caution: float) -> tuple[Tensor, Tensor]:
    """Every class counts alike, and within it every group."""
    from scipy.optimize import minimize

    pairs, pair, sizes = np.unique(
        np.c_[examples.classes, examples.groups[:, 0]],
        axis=0,
        return_inverse=True,
        return_counts=True,
    )
    shares = 1 / sizes[pair] / np.bincount(pairs[:, 0])[examples.classes]
    counts, targets = (
        torch.tensor(shares * len(pairs) / shares.sum()),
        torch.tensor(examples.classes),
    )
    wide, split = terms.double(), len(_UNTAUGHT)
    untaught = torch.tensor([*_UNTAUGHT, *[0.0] * terms.shape[1]], dtype=torch.float64)

    def loss(values: FloatArray) -> tuple[float, FloatArray]:
        trial = torch.tensor(values, requires_grad=True)
        with torch.enable_grad():
            logits = wide @ trial[:split] + trial[split:]
            total = counts @ functional.cross_entropy(logits, targets, reduction="none")
            total = total + caution / 2 * (trial - untaught).square().sum()
        return float(total.detach()), torch.autograd.grad(total, trial)[0].numpy()

    bounds = [(0, None)] * split + [(None, None)] * terms.shape[1]
    best = torch.tensor(minimize(loss, untaught.numpy(), jac=True, bounds=bounds).x).float()
    return best[:split], best[split:]
