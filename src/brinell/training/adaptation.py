"""Makes a network see another machine's unlabelled recordings as it sees its training data.

AdaBN is by Li et al. (2016), CORAL by Sun and Saenko (2016), and DANN by Ganin et al. (2016).
"""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal, get_args

import torch
from torch import Tensor, nn
from torch.nn import functional

from brinell.datasets import Part
from brinell.frontends import Batch
from brinell.models import Network, Recipe
from brinell.training.devices import embedded
from brinell.training.feed import Feed

Method = Literal["adabn", "coral", "dann"]
METHODS: tuple[Method, ...] = get_args(Method)
_CRITIC_WIDTH = 128
# The classes' shares are a running mean over about fifty steps.
_SHARE_OF_A_STEP = 0.02


@dataclass(frozen=True)
class Target:
    """The `part` of the unlabelled recordings that a network is adapted to."""

    method: Method
    feed: Feed
    part: Part

    def batches(self, recipe: Recipe, *, seed: int, epoch: int) -> Iterator[Batch]:
        """Without end. They get the same noise as the training windows, or that would tell them."""
        for turn in itertools.count():
            drawn = self.feed.epoch(self.part, recipe, seed=seed + 1 + turn, epoch=epoch)
            yield from (batch for batch, _ in drawn)


class Alignment(nn.Module):
    """A loss that falls as the embeddings of the two machines become alike."""

    shares: Tensor

    def __init__(self, method: Method, network: Network[Any]) -> None:
        super().__init__()
        with torch.no_grad():
            embeddings = embedded(network.eval(), network.example(2))[1]
        layers = (
            nn.Linear(embeddings.shape[1], _CRITIC_WIDTH),
            nn.ReLU(),
            nn.Linear(_CRITIC_WIDTH, 1),
        )
        self.critic = nn.Sequential(*layers).to(embeddings.device) if method == "dann" else None

        self.register_buffer(
            "shares", embeddings.new_full((2, network.classes), 1 / network.classes)
        )

    def forward(self, source: Tensor, target: Tensor, logits: Tensor, done: float) -> Tensor:
        """It sets in as training goes on, since the first embeddings mean nothing.

        `logits` are those of the source's windows, and then of the target's.
        """
        weight = 2 / (1 + math.exp(-10 * done)) - 1
        if self.critic is None:
            ours, theirs = (torch.atleast_2d(torch.cov(one.T)) for one in (source, target))
            # Against the covariances' own size, so that one weight suits every network.
            size = (ours.square().sum() + theirs.square().sum()) + 1e-12
            return torch.sum(weight * (ours - theirs).square() / size)
        both = torch.cat([source, target])
        # The critic learns to tell the machines apart, and the network gets the opposite gradient.
        reversed_ = (1 + weight) * both.detach() - weight * both
        is_target = (torch.arange(len(both), device=both.device) >= len(source)).float()
        counts = self._counts(*logits.detach().softmax(dim=1).split([len(source), len(target)]))
        verdicts = self.critic(reversed_)[:, 0]
        return functional.binary_cross_entropy_with_logits(verdicts, is_target, counts)

    def _counts(self, source: Tensor, target: Tensor) -> Tensor:
        """A source window counts by how common its class seems to be in the target.

        Else a class that is rare there would draw the windows of others to itself.
        """
        self.shares.lerp_(torch.stack([source.mean(dim=0), target.mean(dim=0)]), _SHARE_OF_A_STEP)
        return torch.cat([source @ (self.shares[1] / self.shares[0]), target.new_ones(len(target))])
