"""`diagnose`: recordings to diagnoses."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from brinell.card import Classifier
from brinell.datasets import Entry
from brinell.diagnosis import learned
from brinell.diagnosis.result import Diagnosis
from brinell.errors import BrinellError
from brinell.files import PathLike
from brinell.io import ReadOptions, Source, channel_names, read_with


@dataclass(frozen=True)
class Diagnoser:
    reading: ReadOptions
    model: Classifier

    def one(self, source: Source | Entry) -> Diagnosis:
        recording = source.read() if isinstance(source, Entry) else read_with(source, self.reading)
        finding = learned.find(recording, self.model)
        return Diagnosis(
            recording.source, finding.verdict, finding.confidence, finding.reason, finding
        )

    def many(self, paths: Sequence[Path]) -> Iterator[Diagnosis | BrinellError]:
        for path in paths:
            try:
                yield self.one(path)
            except BrinellError as error:
                yield error


def diagnose(
    source: Source,
    *,
    model: PathLike | Classifier,
    rate: float | None = None,
    rpm: float | None = None,
    channel: str | Sequence[str] = (),
) -> Diagnosis:
    """The verdict of `model`, a run folder or a model file, on a file or an array."""
    loaded = learned.load_model(model) if isinstance(model, str | os.PathLike) else model
    return Diagnoser(ReadOptions(rate, rpm, channel_names(channel)), loaded).one(source)
