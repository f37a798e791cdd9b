"""The figures of run and comparison reports."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from brinell._support.arrays import FloatArray, IntArray
from brinell.views.charts import Figure, Panel, as_text, chart, rounded

History = Sequence[Mapping[str, Any]]
_IMAGES_A_ROW = 5


def learning_curves(histories: Mapping[str, History], *, keys: Mapping[str, str]) -> Panel:
    """`keys` holds the history's entries to draw, and what to add to each name."""
    traces = [
        _curve(name + suffix, [row["epoch"] for row in history], [row[key] for row in history])
        for name, history in histories.items()
        for key, suffix in keys.items()
        if key in history[0]
    ]
    return Panel("Learning curves", "Accuracy after each epoch.", _in_percent(traces, x="Epoch"))


def against_noise(accuracies: Mapping[str, Mapping[float | None, float]], *, note: str) -> Panel:
    traces = [
        _curve(
            name,
            ["clean" if snr is None else f"{snr:g} dB" for snr in series],
            list(series.values()),
        )
        for name, series in accuracies.items()
    ]
    return Panel("Accuracy against noise", note, _in_percent(traces, x="Signal-to-noise ratio"))


def against_cost(points: Mapping[str, tuple[float, float]], *, cost: str, note: str) -> Panel:
    traces = [
        _curve(name, [x], [accuracy]) | {"mode": "markers", "marker": {"size": 12}}
        for name, (x, accuracy) in points.items()
    ]
    figure = _in_percent(traces, x=cost)
    figure["layout"]["xaxis"] |= {"type": "log"}
    return Panel("Accuracy against cost", note, figure)


def four_metrics(metrics: Mapping[str, Sequence[float]], *, note: str) -> Panel:
    """Accuracy, precision, recall and F1 under each name."""
    names = [as_text(name) for name in metrics]
    traces = [
        {
            "type": "bar",
            "name": title,
            "x": names,
            "y": [series[index] for series in metrics.values()],
        }
        for index, title in enumerate(("Accuracy", "Precision", "Recall", "F1"))
    ]
    figure = _in_percent(traces, x="", y="")
    figure["layout"]["xaxis"]["type"] = "category"
    return Panel("The four metrics", note, figure)


def accuracies(bars: Mapping[str, Mapping[str, tuple[float, float]]]) -> Figure:
    """For each kind of test, each model's mean and deviation."""
    traces = [
        {
            "type": "bar",
            "name": as_text(name),
            "showlegend": True,
            "x": [as_text(model) for model in series],
            "y": [mean for mean, _ in series.values()],
            "error_y": {"array": [deviation for _, deviation in series.values()]},
        }
        for name, series in bars.items()
    ]
    return _in_percent(traces, x="")


def embedding(points: FloatArray, classes: IntArray, labels: Sequence[str]) -> Panel:
    traces = [
        _curve(label, *map(rounded, points[classes == index].T)) | {"mode": "markers"}
        for index, label in enumerate(labels)
    ]
    note = "What the last layer sees of the test windows. Distances between clusters mean little."
    return Panel("t-SNE", note, chart(traces, x="", y=""), height=420)


def front_end(examples: Mapping[str, FloatArray], *, number: int) -> Panel:
    """One example a class of one of the classifier's inputs: pictures, or else curves."""
    title, note = (
        f"Front end, input {number}",
        "The first plane, for one test window of each class.",
    )
    if next(iter(examples.values())).ndim == 1:
        traces = [
            _curve(label, list(range(len(values))), rounded(values))
            | {"mode": "lines", "line": {"width": 1}}
            for label, values in examples.items()
        ]
        return Panel(title, note, chart(traces, x="Position", y="Value"))
    figure, rows = chart([], x="", y=""), -(-len(examples) // _IMAGES_A_ROW)
    layout = figure["layout"]
    layout |= {"grid": {"rows": rows, "columns": _IMAGES_A_ROW, "pattern": "independent"}}
    layout["coloraxis"] = {"colorscale": "Viridis", "showscale": False}
    for index, (label, image) in enumerate(examples.items()):
        axis, step = str(index + 1) if index else "", -(-max(image.shape) // 128)
        if image.ndim == 3:
            trace: Figure = {"type": "image", "z": np.rint(255 * image[::-1]).astype(int).tolist()}
        else:
            z = [rounded(row) for row in image[::step, ::step]]
            trace = {"type": "heatmap", "z": z, "coloraxis": "coloraxis"}
        figure["data"].append(trace | {"name": "", "xaxis": f"x{axis}", "yaxis": f"y{axis}"})
        bare = {"showticklabels": False, "ticks": ""}
        layout[f"xaxis{axis}"] = bare | {"title": {"text": as_text(label), "standoff": 2}}
        layout[f"yaxis{axis}"] = bare
    return Panel(title, note, figure, height=60 + 180 * rows)


def _curve(name: str, x: Sequence[object], y: Sequence[float]) -> Figure:
    style = {"mode": "lines+markers", "marker": {"size": 5}, "showlegend": True}
    return {"type": "scatter", "name": as_text(name), "x": x, "y": y, **style}


def _in_percent(traces: list[Figure], *, x: str, y: str = "Accuracy") -> Figure:
    figure = chart(traces, x=x, y=y)
    figure["layout"]["yaxis"] |= {"tickformat": ".0%", "range": [0, 1.04]}
    return figure
