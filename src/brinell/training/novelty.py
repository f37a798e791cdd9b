"""What is new to a run in data that it is scored on."""

from collections.abc import Iterator

import numpy as np

from brinell.datasets import Corpus, Windows
from brinell.datasets.duplicates import DuplicateFinder, Marks
from brinell.errors import BrinellError, warn
from brinell.training.run import Run
from brinell.training.score import Score


def untrained_windows(run: Run, corpus: Corpus, name: str) -> tuple[Windows, bool]:
    """The windows that training never saw, and whether all are of the run's test part."""
    stored, fitted, test = run.split.recordings, _fitted_on(run), corpus.windows_of(run.split.test)
    finder = DuplicateFinder()
    for number, recording in enumerate(stored):
        finder.remember(number, Marks.from_text(recording.marks or ""), recording.digest)
    tiles, parts, own, copies = corpus.tiling(), [], 0, []
    is_test_part = True
    for index, item in enumerate(corpus.loaded):
        twin = finder.twin_of(item.marks, item.digest)
        if twin is not None and stored[twin].digest == item.digest:
            starts, own = test[test[:, 0] == twin, 1:], own + 1
            parts.append(np.c_[np.full(len(starts), index), starts])
        elif twin is not None and twin in fitted:
            copies.append(f"{item.entry.name}: repeats samples of {stored[twin].name}")
        else:
            parts.append(tiles[tiles[:, 0] == index])
            is_test_part = is_test_part and twin is not None
    if not sum(map(len, parts)):
        raise BrinellError(
            f"{name}: {run.folder} was trained on all of it, so a score says nothing."
        )
    if own:
        warn(f"{name}: {own} recordings are the run's own. Only their test windows are scored.")
    if copies:
        warn(f"{copies[0]}, which the run was trained on. Recordings left out: {len(copies)}.")
    return np.concatenate(parts), is_test_part


def caveat_on_other_data(run: Run, score: Score, corpus: Corpus) -> str:
    adapted = run.config.adaptation.recordings if run.config.adaptation else ()
    count = sum(item.digest in adapted for item in corpus.loaded)
    seen = [f"It was adapted to {count} of them, without their labels."] if count else []
    return " ".join([*_doubts(run, score), *seen])


def _doubts(run: Run, score: Score) -> Iterator[str]:
    ids = (run.split.recordings[number].bearing_id for number in _fitted_on(run))
    trained = {name.casefold() for name in ids if name}
    known = sorted({r.bearing_id or "" for r in score.recordings if _id(r.bearing_id) in trained})
    new = [r for r in score.recordings if _id(r.bearing_id) not in trained]
    if known:
        names = ", ".join(known[:5]) + (", and others" if known[5:] else "")
        yield (
            f"The run was trained on the bearings of {len(score.recordings) - len(new)} of these "
            f"{len(score.recordings)} recordings ({names}): they say nothing of other bearings."
        )
        if new:
            right = sum(r.calls[score.labels.index(r.label)] for r in new)
            yield f"On the others alone it scores {right / sum(sum(r.calls) for r in new):.2%}."
    elif trained and all(recording.bearing_id for recording in new):
        yield "By their bearing_id, these bearings are new to the run."
    else:
        yield "These recordings are not the run's own, but their bearings may be."
    if run.config.parent:
        yield "It went on from another run, which may have been trained on them."
    if run.split.recordings[0].marks is None:
        yield "This run is too old to know an excerpt or a re-save of its training data."


def _id(bearing_id: str | None) -> str:
    return (bearing_id or "").casefold()


def _fitted_on(run: Run) -> set[int]:
    return {span.recording for span in (*run.split.train.spans, *run.split.validation.spans)}
