"""The evidence as Plotly figures."""

from collections.abc import Mapping

import numpy as np

from brinell._support.arrays import FloatArray
from brinell.diagnosis.evidence import View
from brinell.diagnosis.lines import LineJudgement
from brinell.machine import Fault
from brinell.views.charts import (
    BLUES,
    INK,
    LEGEND_ABOVE,
    Figure,
    as_text,
    chart,
    even_line,
    peak_hold,
    rounded,
)

_GREY = "#8a96a3"
# Okabe and Ito's colours, which colour-blind readers tell apart.
_CURSORS: dict[Fault, tuple[str, str]] = {
    "outer": ("Outer race (BPFO)", "#d55e00"),
    "inner": ("Inner race (BPFI)", "#0072b2"),
    "ball": ("Rolling element (2 BSF)", "#009e73"),
    "cage": ("Cage (FTF)", "#cc79a7"),
}


def envelope(physical: LineJudgement, *, hertz: bool) -> Figure:
    view = physical.view
    assert view is not None
    scale = view.rpm / 60 if hertz else 1.0
    (depths, step), (limit, _) = peak_hold(view.depths), peak_hold(view.noise_limit)
    spacing, last = step * float(view.orders[1]) * scale, float(view.orders[-1])
    top = 1.08 * float(max(depths[1:].max(), np.median(limit)))
    shown = [
        item.fault
        for finding in physical.named or physical.findings
        for item in finding.evidence
        if item.component == view.component
    ]
    traces = []
    for fault, (order, sideband) in view.cursors.items():
        name, colour = _CURSORS[fault]
        is_shown = fault in shown or not (shown or fault == "cage")
        harmonics = order * np.arange(1, 6)
        shared = {"legendgroup": fault, "visible": is_shown or "legendonly", "name": name}
        traces.append(_cursors(harmonics * scale, top, colour, "solid") | shared)
        if sideband and fault in shown:
            sides = (harmonics[:, None] + sideband * np.array([-2, -1, 1, 2])).ravel()
            sides_shown = shared | {"name": "its sidebands"}
            traces.append(_cursors(sides * scale, 0.6 * top, colour, "dot") | sides_shown)
    for line in physical.machine_lines:
        harmonics = 60 * line.hertz / view.rpm * np.arange(1, 4)
        labelled = {"name": as_text(line.name).capitalize(), "hoverinfo": "name+x"}
        if harmonics[0] < last:
            traces.append(_cursors(harmonics * scale, 0.3 * top, _GREY, "dot") | labelled)
    noise = {"name": "Noise limit", "line": {"color": _GREY, "width": 1, "dash": "dash"}}
    traces += [even_line(limit, spacing) | noise | {"showlegend": True}, even_line(depths, spacing)]
    axis = "Frequency (Hz)" if hertz else "Order (multiples of the shaft speed)"
    figure = chart(traces, x=axis, y="Depth of modulation")
    figure["layout"]["xaxis"]["range"] = [0, last * scale]
    figure["layout"]["yaxis"]["range"] = [0, top]
    figure["layout"]["legend"] = LEGEND_ABOVE
    leading = next((view.cursors[fault][0] for fault in shown if fault in view.cursors), 1.0)
    figure["layout"]["meta"] = {"cursor": leading * scale}
    return figure


def fault_cursors(view: View, *, scale: float, height: float) -> list[Figure]:
    """The first harmonics of the races and the rolling elements."""
    return [
        _cursors(order * scale * np.arange(1, 4), height, colour, "solid") | {"name": name}
        for fault, (order, _) in view.cursors.items()
        if fault != "cage"
        for name, colour in [_CURSORS[fault]]
    ]


def band_map(view: View) -> Figure:
    """The kurtogram, beside each band's strength of the shown family of lines."""
    levels, top = view.rows[-1].level + 1, view.rows[0].band.high
    centres = (np.arange(2 << levels) + 0.5) * top / (2 << levels)
    nearest = [
        [
            min(
                (index for index, row in enumerate(view.rows) if row.level == level),
                key=lambda index: abs(sum(view.rows[index].band) / 2 - centre),
            )
            for centre in centres
        ]
        for level in range(levels)
    ]
    figure = chart([], x="Hz", y="Width of band (Hz)")
    layout = figure["layout"]
    ticks = {
        "tickvals": list(range(levels)),
        "ticktext": [f"{top / 2**n:.0f}" for n in range(levels)],
    }
    layout["yaxis"] |= ticks | {"autorange": "reversed"}
    layout["xaxis2"] = layout["xaxis"] | {"domain": [0.55, 0.96]}
    layout["xaxis"]["domain"], layout["shapes"] = [0, 0.41], []
    panels = (
        ("x", "Kurtosis", view.kurtosis, 1.0, 0.415),
        ("x2", "Strength", view.strength, 0.5, 0.965),
    )
    for axis, title, values, least_top, bar in panels:
        figure["data"].append(
            {
                "type": "heatmap",
                "xaxis": axis,
                "x": rounded(centres),
                "z": [rounded(values[indices]) for indices in nearest],
                "zmin": 0,
                "zmax": max(float(values.max()), least_top),
                "colorscale": BLUES,
                "colorbar": {"x": bar, "thickness": 10},
                "showscale": axis == "x",
                "hoverinfo": "x+z" if axis == "x" else "x",
                "name": title,
            }
        )
        (low, high), level = view.shown.band, view.shown.level
        box = {"x0": low, "x1": high, "y0": level - 0.5, "y1": level + 0.5}
        layout["shapes"].append({"xref": axis, "line": {"color": "#d55e00", "width": 2}, **box})
    return figure


def votes(counts: Mapping[str, int]) -> Figure:
    labels = [as_text(label) for label in counts]
    bars = {
        "type": "bar",
        "x": labels,
        "y": list(counts.values()),
        "marker": {"color": INK},
    }
    figure = chart([bars], x="Label", y="Windows")
    figure["layout"]["xaxis"]["type"] = "category"
    return figure


def _cursors(positions: FloatArray, height: float, colour: str, dash: str) -> Figure:
    return {
        "type": "scatter",
        "mode": "lines",
        "x": [x for position in positions.tolist() for x in (position, position, None)],
        "y": [0, height, None] * len(positions),
        "line": {"color": colour, "width": 4 if dash == "solid" else 2, "dash": dash},
        "opacity": 0.45,
    }
