"""A machine's trends and waterfall as figures."""

from collections.abc import Sequence

from brinell.bearing import FAULTS
from brinell.charts import Figure, Panel, as_text, chart
from brinell.trending.measuring import Snapshot
from brinell.trending.tracking import Event
from brinell.trending.words import when

_MOST_COLUMNS = 400


def trend_panels(
    snapshots: Sequence[Snapshot], events: Sequence[Event], *, is_dated: bool = True
) -> dict[str, Panel]:
    def place(time: float) -> str | float:
        return when(time) if is_dated else time

    def over_time(traces: list[Figure], y: str) -> Figure:
        figure = chart(traces, x="Time (UTC)" if is_dated else "Snapshot", y=y)
        line = {
            "type": "line",
            "yref": "paper",
            "y0": 0,
            "y1": 1,
            "line": {"color": "#c0392b", "dash": "dash"},
        }
        marks = [place(event.time) for event in events if event.event == "alarm"]
        figure["layout"]["shapes"] = [line | {"x0": mark, "x1": mark} for mark in marks]
        return figure

    def curve(name: str, points: list[tuple[float, float]]) -> Figure:
        x, y = [place(time) for time, _ in points], [value for _, value in points]
        return {
            "type": "scatter",
            "mode": "lines",
            "name": as_text(name),
            "x": x,
            "y": y,
            "showlegend": True,
        }

    sensors = list(dict.fromkeys(name for snapshot in snapshots for name in snapshot.sensors))
    levels, evidence = [], []
    for name in sensors:
        own = [(s.time, s.sensors[name]) for s in snapshots if name in s.sensors]
        own = [(time, measured) for time, measured in own if not measured.is_still]
        levels.append(curve(name, [(time, float(f"{m.level:.4g}")) for time, m in own]))
        evidence += [
            curve(f"{name} {fault}", [(time, m.strengths.get(fault, 0.0)) for time, m in own])
            for fault in FAULTS
            if any(fault in m.faults for _, m in own)
        ]
    note = "A dashed line marks each alarm."
    panels = {"level": Panel("Overall level", note, over_time(levels, "RMS"))}
    panels["level"].figure["layout"]["yaxis"]["rangemode"] = "tozero"
    if evidence:
        note = "The strength of each fault that was ever named."
        panels["evidence"] = Panel("Fault evidence", note, over_time(evidence, "Strength"))
    shown = next((e.channel for e in events if e.event == "alarm"), sensors[0] if sensors else None)
    columns = [
        (s.time, m)
        for s in snapshots
        if (m := s.sensors.get(shown or "")) and m.spectrum and not m.is_still
    ]
    if columns := columns[:: -(-len(columns) // _MOST_COLUMNS) or 1]:
        step = columns[0][1].top_hertz / len(columns[0][1].spectrum)
        waterfall = {
            "type": "heatmap",
            "x": [place(time) for time, _ in columns],
            "y0": step / 2,
            "dy": step,
            "z": list(zip(*(measured.spectrum for _, measured in columns), strict=True)),
            "colorscale": "Viridis",
            "colorbar": {"thickness": 10, "title": {"text": "dB"}},
        }
        panels["waterfall"] = Panel(
            "Waterfall", str(shown), over_time([waterfall], "Frequency (Hz)")
        )
    return panels
