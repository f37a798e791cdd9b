"""Each window's prediction and embedding, as a table."""

from pathlib import Path

import numpy as np
import polars as pl

from brinell._support.arrays import FloatArray
from brinell._support.files import atomic
from brinell._support.spreadsheets import as_csv
from brinell.datasets import Corpus, Windows
from brinell.errors import BrinellError
from brinell.recording.time_base import common_span

_SUFFIXES = (".csv", ".parquet")


def check_name(path: Path) -> None:
    if path.suffix.casefold() not in _SUFFIXES:
        raise BrinellError(f"{path}: give the table a name that ends in {' or '.join(_SUFFIXES)}.")


def write_windows(
    path: Path, corpus: Corpus, windows: Windows, probabilities: FloatArray, embeddings: FloatArray
) -> None:
    entries, inputs = [corpus.loaded[number].entry for number in windows[:, 0]], corpus.inputs
    ends = windows[:, 2] if inputs.measures else windows[:, 1] + inputs.window
    recordings = (item.recording for item in corpus.loaded)
    origins = np.array([common_span(one, one.channels)[0] for one in recordings])[windows[:, 0]]
    labels = np.array(corpus.labels)
    table = pl.DataFrame(
        {
            "file": [entry.name for entry in entries],
            "start": origins + windows[:, 1] / inputs.rate,
            "stop": origins + ends / inputs.rate,
            "bearing_id": pl.Series([entry.bearing_id for entry in entries], dtype=pl.String),
            "condition": pl.Series([entry.condition for entry in entries], dtype=pl.String),
            "label": labels[corpus.targets(windows)].tolist(),
            "predicted": labels[probabilities.argmax(axis=1)].tolist(),
            **{f"p_{label}": p for label, p in zip(corpus.labels, probabilities.T, strict=True)},
            **{f"embedding_{place}": values for place, values in enumerate(embeddings.T)},
        }
    )
    with atomic(path) as scratch:
        if path.suffix.casefold() == ".csv":
            scratch.write_bytes(as_csv(table.columns, table.to_dicts(), encoding="utf-8"))
        else:
            table.write_parquet(scratch)
