"""A score as a figure."""

from collections.abc import Sequence

import numpy as np

from brinell.arrays import IntArray
from brinell.charts import BLUES, Panel, as_text, chart, rounded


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
