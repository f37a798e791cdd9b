"""The windows that a network is trained and scored on, made ready in chunks of bounded size."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from brinell._support.arrays import IntArray
from brinell._support.progress import track
from brinell.datasets import NOISE_KINDS, Corpus, NoiseKind, Part, Windows, in_chunks, with_noise
from brinell.datasets.noise import through_random_paths
from brinell.frontends import Batch, HilbertHuang, prepared
from brinell.models import Recipe

_CHUNK_WINDOWS = 256


@dataclass(frozen=True)
class AddedNoise:
    """Noise `snr` dB below the power of the whole channel."""

    snr: float
    kind: NoiseKind = "white"
    seed: int = 0


@dataclass(frozen=True)
class Feed:
    corpus: Corpus
    hilbert: HilbertHuang | None
    simulated: Corpus | None = None

    def fixed(self, windows: Windows, noise: AddedNoise | None = None) -> Iterator[Batch]:
        """These very windows, in their order."""
        corpus = self.corpus
        chunks = list(in_chunks(windows, _CHUNK_WINDOWS))
        for index, chunk in enumerate(track(chunks, "Scoring", total=len(chunks))):
            if noise:
                rng = np.random.default_rng([noise.seed, index])
                batch = corpus.noisy(chunk, snr=noise.snr, kind=noise.kind, rng=rng)
            else:
                batch = corpus.cut(chunk)
            yield prepared(batch, self.hilbert, cached=True)

    @staticmethod
    def steps(part: Part, recipe: Recipe) -> int:
        return max(round(Feed.count(part, recipe) / recipe.batch), 1)

    @staticmethod
    def count(part: Part, recipe: Recipe) -> int:
        """The number of windows in an epoch."""
        return max(len(part.windows), recipe.fewest_windows if recipe.shift else 0)

    def epoch(
        self, part: Part, recipe: Recipe, *, seed: int, epoch: int
    ) -> Iterator[tuple[Batch, IntArray]]:
        """Augmented batches and their classes. They depend on nothing but `seed` and `epoch`."""
        draw = epoch % recipe.cached_draws if self.hilbert else epoch
        drawing, ordering = (np.random.default_rng([seed, *key]) for key in ((0, draw), (1, epoch)))
        windows = (
            self.anywhere(part, self.count(part, recipe), drawing) if recipe.shift else part.array
        )
        batches = np.array_split(drawing.permutation(windows), self.steps(part, recipe))
        # A chunk keeps its windows and its noise through a draw, so that the cache knows them.
        each = max(_CHUNK_WINDOWS // recipe.batch, 1)
        for first in ordering.permutation(range(0, len(batches), each)).tolist():
            in_chunk = batches[first : first + each]
            chunk = np.concatenate(in_chunk)
            noisy = self.augmented(chunk, recipe, np.random.default_rng([seed, 2, draw, first]))
            ready, targets = prepared(noisy, self.hilbert, cached=True), self.corpus.targets(chunk)
            for rows in np.array_split(ordering.permutation(len(chunk)), len(in_chunk)):
                yield {kind: values[rows] for kind, values in ready.items()}, targets[rows]

    def anywhere(self, part: Part, count: int, rng: np.random.Generator) -> Windows:
        """`count` windows, evenly over the classes, cut anywhere in the part's spans."""
        recording, start, stop = np.array(part.spans).T
        room = stop - start - self.corpus.inputs.window + 1
        classes = self.corpus.classes[recording]
        drawn = []
        shares = np.array_split(np.arange(count), len(self.corpus.labels))
        for label, share in enumerate(shares):
            weights = np.where(classes == label, stop - start, 0)
            spans = rng.choice(len(weights), len(share), p=weights / weights.sum())
            drawn.append(np.c_[recording[spans], start[spans] + rng.integers(room[spans])])
        return np.concatenate(drawn)

    def augmented(self, windows: Windows, recipe: Recipe, rng: np.random.Generator) -> Batch:
        """These raw windows, changed as the recipe says."""
        batch = self.corpus.cut(windows)
        if self.simulated:
            _mix_in(
                batch, self.corpus.targets(windows), self.simulated, recipe.simulated_share, rng
            )
        if recipe.path_db and "vibration" in batch:
            batch["vibration"] = through_random_paths(batch["vibration"], recipe.path_db, rng)
        noisy_rows = np.flatnonzero(rng.random(len(windows)) < recipe.noisy_share)
        kinds = NOISE_KINDS if recipe.noise == "mixed" else (recipe.noise,)
        for kind, rows in zip(kinds, np.array_split(noisy_rows, len(kinds)), strict=True):
            if len(rows):
                snr = rng.uniform(recipe.lowest_snr, recipe.highest_snr, len(rows))
                some = {sensor: values[rows] for sensor, values in batch.items()}
                noisy = with_noise(some, self.corpus.inputs, snr=snr, kind=kind, rng=rng)
                for sensor, values in noisy.items():
                    batch[sensor][rows] = values
        return batch


def _mix_in(
    batch: Batch, classes: IntArray, simulated: Corpus, share: float, rng: np.random.Generator
) -> None:
    """Replaces a share of the rows by windows of simulated machines of the same class."""
    rows = np.flatnonzero((rng.random(len(classes)) < share) & np.isin(classes, simulated.classes))
    if len(rows):
        machines = [
            rng.choice(np.flatnonzero(simulated.classes == label)) for label in classes[rows]
        ]
        room = [simulated.aligned[m].length - simulated.inputs.window + 1 for m in machines]
        for kind, values in simulated.cut(np.c_[machines, rng.integers(room)]).items():
            batch[kind][rows] = values
