"""The data of a model on measures: whole stretches, each measured as a diagnosis measures it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from brinell._support.arrays import FloatArray, IntArray
from brinell._support.progress import quietly, track
from brinell.datasets import Corpus, Loaded, NoiseKind, Part, Split, Windows
from brinell.datasets.loading import meanings_of
from brinell.datasets.noise import noisy_recording
from brinell.diagnosis.analysis import analysis_of
from brinell.diagnosis.diagnoser import lines_and_speed
from brinell.diagnosis.learned.healthy import level_batch
from brinell.diagnosis.learned.measures import is_judged, line_measures
from brinell.errors import BrinellError, option, warn
from brinell.frontends import Batch, Inputs
from brinell.frontends.inputs import joined
from brinell.machine import CHANGED, DAMAGED, NORMAL, Machine
from brinell.models.on_measures import MOST_EXAMPLES, Examples
from brinell.recording import Recording

# Fewer stretches than this are also learned in halves, which shows how much a measure scatters.
_FEW_STRETCHES = 200


class StretchCorpus(Corpus):
    """Its windows are rows of (recording, first sample, end), of any length."""

    def _prepare(self) -> IntArray:
        self._measured: dict[tuple[object, ...], Batch] = {}
        for item in self.loaded:
            if self.inputs.measures == "lines" and not has_bearing(item):
                raise item.recording.error(
                    "has no bearing, which the model needs. List it in a manifest, or choose "
                    f"another {option('model')}."
                )
        return np.array([item.length(self.inputs.rate) for item in self.loaded])

    @property
    def states(self) -> dict[str, str | None]:
        is_healthy = self.inputs.measures == "levels"
        return {CHANGED: DAMAGED, NORMAL: NORMAL} if is_healthy else super().states

    def windows_of(self, part: Part) -> Windows:
        spans = [span for span in part.spans if span.stop - span.start >= self.inputs.window]
        return np.array(spans, np.int64).reshape(-1, 3)

    def tiling(self) -> Windows:
        return np.array([(number, 0, length) for number, length in enumerate(self.lengths)])

    def cut(self, windows: Windows) -> Batch:
        return self._batch(windows, None, lambda recording: recording)

    def noisy(
        self, windows: Windows, *, snr: float, kind: NoiseKind, rng: np.random.Generator
    ) -> Batch:
        return self._batch(
            windows, (snr, kind), partial(noisy_recording, snr=snr, kind=kind, rng=rng)
        )

    def _batch(
        self, windows: Windows, noise: object, altered: Callable[[Recording], Recording]
    ) -> Batch:
        """Each stretch is measured once for each `noise`."""
        keys = [(number, first, last, noise) for number, first, last in windows.tolist()]
        missing = [key for key in keys if key not in self._measured]
        for key in track(missing, "Measuring", total=len(missing)):
            self._measured[key] = self._measure(key[0], altered(self._stretch(*key[:3])))
        return joined([self._measured[key] for key in keys])

    def examples(self, split: Split) -> Examples:
        """Of the training and the validation part, since these models hold out their own."""
        both = np.r_[self.windows_of(split.train), self.windows_of(split.validation)]
        spans = np.unique(both, axis=0)
        if self.inputs.measures == "levels":
            spans = spans[self.targets(spans) == self.labels.index(NORMAL)]
        if len(spans) < _FEW_STRETCHES:
            spans = np.array([*spans, *self._halves(spans)])
        spans = spans[np.linspace(0, len(spans) - 1, min(len(spans), MOST_EXAMPLES)).astype(int)]
        parts = [values.reshape(len(spans), -1) for values in self.cut(spans).values()]
        measures = np.concatenate(parts, axis=1)
        if self.inputs.measures == "lines" and np.mean([*map(is_judged, measures)]) < 0.5:
            warn(
                "Most recordings are too short or too slow for their lines to be judged, so the "
                f"model will seldom answer. Try compact as the {option('model')}."
            )
        return Examples(measures, self.targets(spans), self._groups(spans))

    def rpm(self, windows: Windows) -> FloatArray:
        return self.cut(windows).get("speed", np.full(len(windows), np.nan)).ravel()

    def _halves(self, spans: Windows) -> Iterator[tuple[int, int, int]]:
        for number, first, last in spans.tolist():
            if last - first >= 2 * self.inputs.window:
                middle = (first + last) // 2
                yield from ((number, first, middle), (number, middle, last))

    def _groups(self, spans: Windows) -> IntArray:
        """In each class, the two strictest of these by which its stretches differ."""
        entries = [self.loaded[number].entry for number in spans[:, 0]]
        choices = (
            [f"bearing {entry.bearing_id}" for entry in entries],
            [f"condition {entry.condition}" for entry in entries],
            [f"recording {number}" for number in spans[:, 0]],
            [f"stretch {row}" for row in range(len(spans))],
        )
        names, classes = np.empty((2, len(spans)), object), self.targets(spans)
        for is_own in (classes == label for label in np.unique(classes)):
            own = [np.array(choice)[is_own] for choice in choices]
            names[:, is_own] = ([one for one in own if len(set(one)) > 1] + 2 * own[-1:])[:2]
        groups: IntArray = np.unique(names, return_inverse=True)[1].reshape(2, -1).T
        return groups

    def _stretch(self, number: int, first: int, last: int) -> Recording:
        return self.loaded[number].stretch(first, last, rate=self.inputs.rate).recording

    def _measure(self, number: int, recording: Recording) -> Batch:
        analysis = analysis_of(recording, self.loaded[number].entry.machine or Machine())
        with quietly():
            if self.inputs.measures == "levels":
                speed = analysis.speed if self.inputs.stream("speed") else None
                return level_batch(self.inputs, analysis.recording, speed)[0]
            physical, speed = lines_and_speed(analysis)
            measures = line_measures(physical, analysis.live_channels, speed, rate=self.inputs.rate)
        return {"vibration": measures[None]}


def corpus_for(loaded: Sequence[Loaded], inputs: Inputs, labels: Sequence[str]) -> Corpus:
    return (StretchCorpus if inputs.measures else Corpus)(loaded, inputs, labels)


def has_bearing(item: Loaded) -> bool:
    return bool(item.recording.orders or (item.entry.machine and item.entry.machine.mounts))


def as_normal_or_changed(loaded: Sequence[Loaded], *, for_training: bool) -> list[Loaded]:
    """The only label of the training data is the healthy one, unless it names a fault."""
    states, name = meanings_of(loaded), loaded[0].entry.name
    meanings = option("meanings", flag="--meaning")
    if for_training and list(states.values()) == [None]:
        states = dict.fromkeys(states, NORMAL)
    for label in (label for label, state in states.items() if state is None):
        raise BrinellError(f"The label {label!r} names no state. Give it one with {meanings}.")
    if for_training and NORMAL not in states.values():
        raise BrinellError(
            f"{name}: no label means a sound bearing ({', '.join(states)}). Training needs two "
            f"classes, or a healthy one, which {meanings} can name."
        )
    labels = {label: NORMAL if state == NORMAL else CHANGED for label, state in states.items()}
    return [
        replace(item, entry=replace(item.entry, label=labels[item.entry.label], state=None))
        for item in loaded
    ]
