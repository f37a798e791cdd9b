"""A machine's trends and waterfall as figures."""

from collections.abc import Sequence
from datetime import UTC, datetime

from brinell.bearing import FAULTS
from brinell.charts import Figure, as_text, chart
from brinell.report import Panel
from brinell.trending.measuring import Snapshot
from brinell.trending.tracking import Event, Tracker

_MOST_COLUMNS = 400


def when(time: float, *, is_dated: bool = True) -> str:
    return (
        datetime.fromtimestamp(time, UTC).strftime("%Y-%m-%d %H:%M:%S") if is_dated else f"{time:g}"
    )


def life_in_words(life: tuple[float, float] | None, *, is_dated: bool = True) -> str:
    if life is None:
        return "The remaining life cannot be told: the level is not growing steadily."
    size, unit = (
        (1, "snapshots") if not is_dated else (3600, "hours") if life[1] < 4e5 else (86_400, "days")
    )
    soonest, latest = (f"{float(f'{end / size:.2g}'):g}" for end in life)
    return f"Remaining life, roughly: {soonest} to {latest} {unit}."


def status_lines(tracker: Tracker, *, is_dated: bool = True) -> list[str]:
    lines = []
    for name, watch in tracker.watches.items():
        if watch.alarms:
            life = life_in_words(watch.life, is_dated=is_dated)
            lines.append(f"{name}: alarm ({', '.join(watch.alarms)}). {life}")
        elif watch.heard_from:
            lines.append(f"{name}: hears the fault at {watch.heard_from}.")
    return lines or [f"No alarm. State: {tracker.state}."]


def trend_panels(
    snapshots: Sequence[Snapshot], events: Sequence[Event], *, is_dated: bool = True
) -> list[Panel]:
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
    panels = [Panel("Overall level", "A dashed line marks each alarm.", over_time(levels, "RMS"))]
    panels[0].figure["layout"]["yaxis"]["rangemode"] = "tozero"
    if evidence:
        note = "The strength of each fault that was ever named."
        panels.append(Panel("Fault evidence", note, over_time(evidence, "Strength")))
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
        panels.append(Panel("Waterfall", str(shown), over_time([waterfall], "Frequency (Hz)")))
    return panels
