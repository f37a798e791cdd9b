"""Manifests, public data sets, windows, splits and noise."""

from brinell.datasets.corpus import Corpus, Windows, in_chunks, typical_levels
from brinell.datasets.entry import Dataset, Entry, SourceFile
from brinell.datasets.groups import Member
from brinell.datasets.loading import Loaded, load
from brinell.datasets.noise import NOISE_KINDS, NoiseKind, noise, with_noise
from brinell.datasets.opening import Data, Unlabelled, is_public, open_dataset, open_unlabelled
from brinell.datasets.sensitive_bands import choose_bands
from brinell.datasets.splits import (
    CAVEATS,
    SPLITS,
    Holdout,
    Part,
    Shares,
    Span,
    Split,
    SplitName,
    make_split,
)
from brinell.datasets.survey import Survey

__all__ = [
    "CAVEATS",
    "NOISE_KINDS",
    "SPLITS",
    "Corpus",
    "Data",
    "Dataset",
    "Entry",
    "Holdout",
    "Loaded",
    "Member",
    "NoiseKind",
    "Part",
    "Shares",
    "SourceFile",
    "Span",
    "Split",
    "SplitName",
    "Survey",
    "Unlabelled",
    "Windows",
    "choose_bands",
    "in_chunks",
    "is_public",
    "load",
    "make_split",
    "noise",
    "open_dataset",
    "open_unlabelled",
    "typical_levels",
    "with_noise",
]
