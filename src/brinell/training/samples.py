"""A few real windows that a run keeps, so that it can be exported and checked without its data."""

from pathlib import Path
from typing import Literal

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load, save

from brinell._support.files import atomic
from brinell.datasets import Split, Windows
from brinell.errors import BrinellError, one_line
from brinell.frontends import Batch, Inputs
from brinell.models import Recipe
from brinell.training.feed import Feed

PartName = Literal["train", "validation"]
_MOST_WINDOWS, _FEWEST_WINDOWS = 128, 16
_MOST_SAMPLES = 1 << 20


def save_samples(path: Path, feed: Feed, split: Split, recipe: Recipe) -> None:
    """The training windows carry the recipe's noise, so that int8 ranges allow for it."""
    size = sum(stream.count * stream.samples for stream in feed.corpus.inputs.streams)
    most = min(max(_MOST_SAMPLES // size, _FEWEST_WINDOWS), _MOST_WINDOWS)
    rng = np.random.default_rng(0)

    def some(windows: Windows) -> Windows:
        return rng.permutation(windows)[:most]

    train, validation = (some(feed.corpus.windows_of(p)) for p in (split.train, split.validation))
    parts = {"train": feed.augmented(train, recipe, rng), "validation": feed.corpus.cut(validation)}
    arrays = {f"{part}/{kind}": v for part, batch in parts.items() for kind, v in batch.items()}
    with atomic(path) as scratch:
        scratch.write_bytes(save(arrays))


def load_samples(path: Path, part: PartName, inputs: Inputs) -> Batch:
    try:
        arrays = load(path.read_bytes())
        return {stream.kind: arrays[f"{part}/{stream.kind}"].copy() for stream in inputs.streams}
    except (OSError, SafetensorError, KeyError) as error:
        raise BrinellError(f"{path}: is damaged or missing ({one_line(error)}).") from None
