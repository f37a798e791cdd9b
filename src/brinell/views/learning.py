"""The figures of run and comparison reports."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from plotly.colors import qualitative

from brinell._support.arrays import FloatArray, IntArray
from brinell.views.charts import Figure, Panel, as_text, chart, rounded

History = Sequence[Mapping[str, Any]]
_IMAGES_A_ROW, _EMBEDDINGS_A_ROW = 5, 2
_EMBEDDING_NOTE = "What the last layer sees of the test windows. Distances mean little."
_CLASS_COLOURS = qualitative.D3


class Embedding(NamedTuple):
    points: FloatArray
    classes: IntArray
    labels: Sequence[str]


def learning_curves(histories: Mapping[str, History], *, keys: Mapping[str, str]) -> Panel:
    """`keys` holds the history's entries to draw, and what to add to each name."""
    traces = [
        _curve(name + suffix, [row["epoch"] for row in history], [row[key] for row in history])
        for name, history in histories.items()
        for key, suffix in keys.items()
        if key in history[0]
    ]
    return Panel("Learning curves", "Accuracy after each epoch.", _in_percent(traces, x="Epoch"))


def losses(histories: Mapping[str, History], *, note: str) -> Panel:
    traces = [
        _curve(name, [row["epoch"] for row in history], [row["loss"] for row in history])
        | {"showlegend": bool(name)}
        for name, history in histories.items()
    ]
    figure = chart(traces, x="Epoch", y="Loss")
    figure["layout"]["yaxis"]["rangemode"] = "tozero"
    return Panel("Loss", f"The mean over each epoch's training windows. {note}".strip(), figure)


def against_shots(accuracies: Mapping[str, Mapping[int, float]], *, note: str) -> Panel:
    """No shots is the model as it came from its own rig."""
    traces = [
        _curve(name, list(series), list(series.values())) for name, series in accuracies.items()
    ]
    figure = _in_percent(traces, x="Labelled windows of each class")
    figure["layout"]["xaxis"]["type"] = "category"
    return Panel("Accuracy against labels", note, figure)


def against_noise(accuracies: Mapping[str, Mapping[float | None, float]], *, note: str) -> Panel:
    """From clean to the noisiest."""
    traces = []
    for name, series in accuracies.items():
        snrs = sorted(series, key=lambda snr: -np.inf if snr is None else -snr)
        levels = ["clean" if snr is None else f"{snr:g} dB" for snr in snrs]
        traces.append(_curve(name, levels, [series[snr] for snr in snrs]))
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
    titles = ("Accuracy", "Precision", "Recall", "F1")
    bars = {title: {n: m[i] for n, m in metrics.items()} for i, title in enumerate(titles)}
    return Panel("The four metrics", note, _bars(bars, y=""))


def recalls(models: Mapping[str, Mapping[str, float]]) -> Panel:
    return Panel("Each class, before and after pruning", "All seeds.", _bars(models, y="Recall"))


def _bars(series: Mapping[str, Mapping[str, float]], *, y: str) -> Figure:
    traces = [
        {"type": "bar", "name": as_text(name), "x": [*map(as_text, bars)], "y": [*bars.values()]}
        for name, bars in series.items()
    ]
    figure = _in_percent(traces, x="", y=y)
    figure["layout"]["xaxis"]["type"] = "category"
    return figure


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


def embedding(seen: Embedding) -> Panel:
    return Panel("t-SNE", _EMBEDDING_NOTE, chart(_clusters(seen), x="", y=""), height=420)


def embeddings(models: Mapping[str, Embedding], *, note: str) -> Panel:
    """Side by side, with one legend."""
    figure, rows = chart([], x="", y=""), -(-len(models) // _EMBEDDINGS_A_ROW)
    figure["layout"]["grid"] = {
        "rows": rows,
        "columns": _EMBEDDINGS_A_ROW,
        "pattern": "independent",
    }
    for index, (model, seen) in enumerate(models.items()):
        axes = _bare_axes(figure, index, model)
        figure["data"] += [trace | axes | {"showlegend": not index} for trace in _clusters(seen)]
    return Panel("t-SNE", f"{_EMBEDDING_NOTE} First seed; {note}", figure, height=120 + 260 * rows)


def _clusters(seen: Embedding) -> list[Figure]:
    return [
        _curve(label, *map(rounded, seen.points[seen.classes == index].T))
        | {"mode": "markers", "legendgroup": str(index)}
        | {"marker": {"size": 5, "color": _CLASS_COLOURS[index % len(_CLASS_COLOURS)]}}
        for index, label in enumerate(seen.labels)
    ]


def _bare_axes(figure: Figure, index: int, title: str) -> Figure:
    """Adds those of one cell of a grid, and gives what puts a trace on them."""
    axis, bare = str(index + 1) if index else "", {"showticklabels": False, "ticks": ""}
    bare |= {"showgrid": False, "zeroline": False}
    figure["layout"][f"xaxis{axis}"] = bare | {"title": {"text": as_text(title), "standoff": 2}}
    figure["layout"][f"yaxis{axis}"] = bare
    return {"xaxis": f"x{axis}", "yaxis": f"y{axis}"}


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
        step = -(-max(image.shape) // 128)
        if image.ndim == 3:
            trace: Figure = {"type": "image", "z": np.rint(255 * image[::-1]).astype(int).tolist()}
        else:
            z = [rounded(row) for row in image[::step, ::step]]
            trace = {"type": "heatmap", "z": z, "coloraxis": "coloraxis"}
        figure["data"].append(trace | {"name": ""} | _bare_axes(figure, index, label))
    return Panel(title, note, figure, height=60 + 180 * rows)


def _curve(name: str, x: Sequence[object], y: Sequence[float]) -> Figure:
    style = {"mode": "lines+markers", "marker": {"size": 5}, "showlegend": True}
    return {"type": "scatter", "name": as_text(name), "x": x, "y": y, **style}


def _in_percent(traces: list[Figure], *, x: str, y: str = "Accuracy") -> Figure:
    figure = chart(traces, x=x, y=y)
    figure["layout"]["yaxis"] |= {"tickformat": ".0%", "range": [0, 1.04]}
    return figure
