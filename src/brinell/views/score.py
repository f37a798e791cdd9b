"""A score in words, as a table and as a confusion matrix."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from brinell._support.arrays import IntArray
from brinell.views.charts import BLUES, Panel, Plots, as_text, chart, rounded
from brinell.views.tables import Blocks, Number, Table, number

if TYPE_CHECKING:
    from brinell.training import Score


def remarks(score: "Score") -> Iterator[str]:
    """The score in words."""
    where = "other data" if score.split == "other" else f"the test part, split: {score.split}"
    yield (
        f"{score.run}: accuracy {score.accuracy:.2%} on {score.windows} "
        f"{'simulated ' if score.simulated else ''}{score.unit} of {where}"
    )
    if score.snr is not None:
        seen = "saw" if score.trained_with_noise else "did not see"
        yield f"With {score.noise} noise at {score.snr:g} dB. Training {seen} noise."
    yield score.caveat
    if score.recordings:
        right = sum(recording.called == recording.label for recording in score.recordings)
        yield f"By recording, {right} of {len(score.recordings)} are right."
    yield (
        f"Precision {score.precision:.2%}, recall {score.recall:.2%}, F1 {score.macro_f1:.2%}; "
        f"a diagnosis would call {score.uncertain:.1%} uncertain"
        + ("." if score.wrong is None else f", and get {score.wrong:.1%} wrong.")
    )
    yield f"{score.model}: {score.parameters:,} parameters, {score.gflops:.3g} GFLOPs"
    if score.kept:
        kept = ", ".join(f"{branch} {share:.0%}" for branch, share in score.kept.items())
        yield f"Pruned by {score.ratio:.0%}. Of what can be pruned, it kept: {kept}"


def blocks(score: "Score") -> Blocks:
    yield from remarks(score)
    places = [str(place) for place in range(1, len(score.labels) + 1)]
    rows: list[list[str | Number]] = []
    for place, label, counts in zip(places, score.labels, score.confusion, strict=True):
        of_label = score.per_class[label]
        shares = (
            number(share if of_label.windows else None, ".1%")
            for share in (of_label.precision, of_label.recall, of_label.f1)
        )
        rows.append([f"{place:>2} {label}", *(number(n, "d") for n in counts), *shares])
    yield Table(("true \\ called", *places, "precision", "recall", "F1"), rows)


def plots(score: "Score") -> Plots:
    return {"confusion": lambda: confusion(np.array(score.confusion), score.labels, note="").figure}


def confusion(counts: IntArray, labels: Sequence[str], *, note: str) -> Panel:
    names = [as_text(label) for label in labels]
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    cells = {
        "type": "heatmap",
        "x": names,
        "y": names,
        "z": [rounded(row) for row in shares],
        "text": [[str(count or "") for count in row] for row in counts.tolist()],
        "texttemplate": "%{text}",
        "zmin": 0,
        "zmax": 1,
        "colorscale": BLUES,
        "showscale": False,
    }
    figure = chart([cells], x="Called", y="True")
    figure["layout"]["xaxis"] |= {"type": "category", "showgrid": False}
    figure["layout"]["yaxis"] |= {"type": "category", "showgrid": False, "autorange": "reversed"}
    return Panel("Confusion matrix", note, figure, height=130 + 26 * len(labels))
