"""A data set on one model's time base, from which windows are cut on demand."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from brinell._support.arrays import FloatArray, IntArray
from brinell._support.progress import track
from brinell.datasets.entry import label_key
from brinell.datasets.loading import Loaded, meanings_of, stored
from brinell.datasets.noise import NoiseKind, with_noise
from brinell.datasets.splits import Part
from brinell.errors import BrinellError
from brinell.frontends import Aligned, Batch, Inputs, align
from brinell.io import Spool
from brinell.recording import Channel, Kind

# Rows of (recording, first sample). Those of whole stretches also have their end.
Windows = IntArray


class Corpus:
    """Holds signals, never windows or images, so its memory does not depend on their number."""

    def __init__(self, loaded: Sequence[Loaded], inputs: Inputs, labels: Sequence[str]) -> None:
        self.loaded, self.inputs, self.labels = tuple(loaded), inputs, tuple(labels)
        self.classes = np.array([self._class_of(item) for item in loaded])
        self.lengths = self._prepare()

    def _prepare(self) -> IntArray:
        """Gives each recording's length at the model's rate."""
        loaded, inputs, self._spool = self.loaded, self.inputs, Spool()
        # For each kind of sensor, where each recording's channels begin in the spool.
        self._offsets = {s.kind: np.empty((len(loaded), s.count), np.int64) for s in inputs.streams}
        aligned = list(enumerate(align(item.recording, inputs) for item in loaded))
        self.aligned = [self._stored(*a) for a in track(aligned, "Resampling", total=len(aligned))]
        return np.array([item.length for item in self.aligned])

    def _stored(self, index: int, aligned: Aligned) -> Aligned:
        """Resamples once, now."""
        channels: dict[Kind, tuple[Channel, ...]] = dict.fromkeys(aligned.channels, ())
        for kind, of_kind in aligned.channels.items():
            for place, channel in enumerate(of_kind):
                self._offsets[kind][index, place] = len(self._spool)
                channels[kind] += (stored(channel, self._spool),)
        return replace(aligned, channels=channels)

    @property
    def states(self) -> dict[str, str | None]:
        """What each label means."""
        states = meanings_of(self.loaded)
        return {label: states.get(label) for label in self.labels}

    def _class_of(self, item: Loaded) -> int:
        for index, label in enumerate(self.labels):
            if label_key(label) == label_key(item.entry.label):
                return index
        raise BrinellError(
            f"{item.entry.name}: its label {item.entry.label!r} is not one of the model's "
            f"({', '.join(self.labels)})."
        )

    def targets(self, windows: Windows) -> IntArray:
        targets: IntArray = self.classes[windows[:, 0]]
        return targets

    def cut(self, windows: Windows) -> Batch:
        overruns = windows[:, 1] + self.inputs.window > self.lengths[windows[:, 0]]
        if overruns.any():
            raise self.aligned[windows[overruns.argmax(), 0]].recording.error(
                "is shorter than when the run was trained on it. Has its sample rate been changed?"
            )
        batch: Batch = {}
        for stream in self.inputs.streams:
            first = self.inputs.first_samples(stream, windows[:, 1:])
            starts = self._offsets[stream.kind][windows[:, 0]] + first
            batch[stream.kind] = self._spool.gather(starts, stream.samples)
        return batch

    def windows_of(self, part: Part) -> Windows:
        return part.array

    def noisy(
        self, windows: Windows, *, snr: float, kind: NoiseKind, rng: np.random.Generator
    ) -> Batch:
        """With noise `snr` dB below the power of each whole channel."""
        powers = {stream.kind: self.powers(windows, stream.kind) for stream in self.inputs.waves}
        return with_noise(
            self.cut(windows), self.inputs, snr=snr, kind=kind, rng=rng, powers=powers
        )

    def powers(self, windows: Windows, kind: Kind) -> FloatArray:
        """(windows, channels, 1): the variance of the whole channel that each is cut from."""
        powers = [[c.levels.std**2 for c in self.aligned[i].channels[kind]] for i in windows[:, 0]]
        return np.array(powers, dtype=np.float32)[..., None]

    def rpm(self, windows: Windows) -> FloatArray:
        """Each window's speed; NaN where it is unknown."""
        speeds = np.full(len(windows), np.nan)
        for number, rows in by_recording(windows):
            if (known := self.aligned[number].rpm(windows[rows, 1])) is not None:
                speeds[rows] = known
        return speeds

    def tiling(self) -> Windows:
        """Back-to-back windows over every recording."""
        window = self.inputs.window
        return np.array(
            [
                (index, start)
                for index, aligned in enumerate(self.aligned)
                for start in range(0, aligned.length - window + 1, window)
            ]
        )


def by_recording(windows: Windows) -> Iterator[tuple[int, IntArray]]:
    """Each recording's number, and the rows of its windows in time order."""
    order = np.lexsort((windows[:, 1], windows[:, 0]))
    for rows in np.split(order, np.flatnonzero(np.diff(windows[order, 0])) + 1):
        yield int(windows[rows[0], 0]), rows


def in_chunks(windows: Windows, size: int) -> Iterator[Windows]:
    return (windows[first : first + size] for first in range(0, len(windows), size))


def typical_levels(corpus: Corpus, part: Part) -> dict[Kind, tuple[float, ...]]:
    """Each channel's standard deviation within a window, as a geometric mean over the part."""
    levels: dict[Kind, list[FloatArray]] = {stream.kind: [] for stream in corpus.inputs.waves}
    for windows in in_chunks(part.array, 256):
        batch = corpus.cut(windows)
        for kind, chunks in levels.items():
            chunks.append(batch[kind].std(axis=-1, dtype=np.float64))
    # Windows of a sensor that had dropped out have no logarithm, and are passed over.
    means = {
        kind: np.ma.log(np.concatenate(chunks)).mean(axis=0) for kind, chunks in levels.items()
    }
    return {kind: tuple(np.exp(mean.filled(0)).tolist()) for kind, mean in means.items()}
