"""A machine's events, trends and waterfall."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from brinell.views.charts import Figure, Panel, Plots, as_text, chart
from brinell.views.status import when
from brinell.views.tables import Blocks, Table

if TYPE_CHECKING:
    from brinell.monitoring.tracking import Event, Snapshot
    from brinell.monitoring.trend import Trend

_MOST_COLUMNS = 400


def blocks(trend: "Trend") -> Blocks:
    alarms = sum(event.event == "alarm" for event in trend.events)
    yield f"Condition: {trend.condition}. Snapshots: {len(trend.snapshots)}. Alarms: {alarms}."
    for event in trend.events:
        where = f" on {event.channel}: {event.verdict}" if event.channel else ""
        yield f"{event.file}: {event.event}{where}. {event.reason}"
    yield from trend.status


def plots(trend: "Trend") -> Plots:
    panels = trend_panels(trend.snapshots, trend.events, is_dated=trend.is_dated)
    return {name: panel.figure.copy for name, panel in panels.items()}


def write_trend(trend: "Trend", path: Path, *, title: str) -> None:
    from brinell.views.study import write_study

    rows = [
        (when(e.time, is_dated=trend.is_dated), e.event, e.channel or "", e.verdict, e.reason)
        for e in trend.events
    ]
    write_study(
        path,
        title=title,
        remarks=[f"Condition: {trend.condition}.", *trend.status, *map(str, trend.failures)],
        table=Table(("When", "Event", "Sensor", "Verdict", "Reason"), rows),
        panels=list(trend_panels(trend.snapshots, trend.events, is_dated=trend.is_dated).values()),
    )


def trend_panels(
    snapshots: Sequence["Snapshot"], events: Sequence["Event"], *, is_dated: bool = True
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
        # Beside the plot, a bearing's long name would leave it no room.
        figure["layout"]["legend"] = {"orientation": "h", "y": 1.02, "yanchor": "bottom"}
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
    levels, velocities, evidence = [], [], []
    for name in sensors:
        series = [(s.time, s.sensors[name]) for s in snapshots if name in s.sensors]
        series = [(time, measured) for time, measured in series if not measured.is_still]
        levels.append(curve(name, [(time, float(f"{m.level:.4g}")) for time, m in series]))
        if known := [(time, round(m.velocity, 3)) for time, m in series if m.velocity is not None]:
            velocities.append(curve(name, known))
        named = dict.fromkeys(
            fault for _, m in series for fault in m.faults if fault in m.strengths
        )
        evidence += [
            curve(f"{name} {fault}", [(time, m.strengths.get(fault, 0.0)) for time, m in series])
            for fault in named
        ]
    note = "A dashed line marks each alarm."
    panels = {"level": Panel("Overall level", note, over_time(levels, "RMS"))}
    panels["level"].figure["layout"]["yaxis"]["rangemode"] = "tozero"
    if velocities:
        panels["velocity"] = Panel(
            "Velocity", "As in ISO 20816.", over_time(velocities, "mm/s RMS")
        )
    if evidence:
        note = "Of each fault that was ever named. From 1, its impacts outweigh the background."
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
