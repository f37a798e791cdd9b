"""The velocity spectrum, with the machine's lines and its reference."""

import numpy as np

from brinell.diagnosis import Diagnosis
from brinell.diagnosis.condition.spectrum import OrderSpectrum, spectrum_at, top_hertz
from brinell.recording import Channel
from brinell.views.charts import LEGEND_ABOVE, Figure, as_text, chart, even_line, peak_hold

_GREY, _GREEN = "#8a96a3", "#009e73"
# Labels that are closer than this share of the axis would cover each other.
_APART = 0.022


def channel_of(diagnosis: Diagnosis) -> Channel:
    """The one that the worst finding names, or else the one that shakes most."""
    named = [finding.channel for finding in diagnosis.of_machine if finding.channel]
    has_velocity = diagnosis.worst_levels.velocity is not None
    name = next(iter(named), diagnosis.worst_levels.channel if has_velocity else None)
    return next((c for c in diagnosis.channels if c.name == name), diagnosis.shown_channel)


def spectrum(diagnosis: Diagnosis) -> Figure:
    channel, speed = channel_of(diagnosis), diagnosis.speed
    assert speed is not None
    found = spectrum_at(channel, speed).up_to(top_hertz(diagnosis.machine, speed.rpm))
    traces = [_curve(found, found.shaft_hertz) | {"name": "This recording"}]
    if baseline := diagnosis.baselines.get(channel.name):
        style = {"name": "Reference", "line": {"color": _GREEN, "width": 1.5}, "showlegend": True}
        traces = [traces[0] | {"showlegend": True}, _curve(baseline, found.shaft_hertz) | style]
    unit = "mm/s RMS" if found.has_unit else "unit unknown"
    figure, top = chart(traces, x="Frequency (Hz)", y=f"Velocity ({unit})"), float(found.hertz[-1])
    layout, lines = figure["layout"], _lines(diagnosis, found.shaft_hertz, top)
    highest = max(float(np.asarray(trace["y"]).max()) for trace in traces)
    layout["xaxis"]["range"] = [0, top]
    layout["yaxis"]["range"] = [0, 1.45 * highest]
    layout["yaxis"]["exponentformat"] = "power"
    layout["legend"] = LEGEND_ABOVE
    layout["meta"] = {"cursor": found.shaft_hertz}
    rule = {"yref": "paper", "y0": 0, "y1": 1, "layer": "below", "type": "line"}
    rule["line"] = {"color": _GREY, "width": 1, "dash": "dot"}
    layout["shapes"] = [rule | {"x0": hertz, "x1": hertz} for hertz in lines]
    label = {"yref": "paper", "y": 1, "yanchor": "top", "xanchor": "left", "textangle": -90}
    label |= {"showarrow": False, "font": {"size": 10}, "borderpad": 0}
    layout["annotations"] = [label | {"x": hertz, "text": text} for hertz, text in lines.items()]
    return figure


def _curve(found: OrderSpectrum, shaft_hertz: float) -> Figure:
    """As it would lie at this speed. The sensor's drift below the band is left out."""
    velocities = found.velocities * (found.hertz >= min(2, 0.2 * found.shaft_hertz))
    velocities[:2] = 0
    peaks, step = peak_hold(velocities)
    return even_line(peaks, step * shaft_hertz / found.per_order)


def _lines(diagnosis: Diagnosis, shaft_hertz: float, top: float) -> dict[float, str]:
    """Each label by its frequency. One that has no room is left out."""
    known, first = diagnosis.machine.known_lines, diagnosis.machine.known_lines[0]
    short = {"mesh": "gear mesh", "supply": "2 \N{MULTIPLICATION SIGN} supply"}
    named = [(line.order, short.get(line.kind, line.name)) for line in known]
    named += [(n * first.order, f"{n}\N{MULTIPLICATION SIGN}") for n in (2, 3)]
    named += [
        (2 * k.order, f"2 \N{MULTIPLICATION SIGN} {k.kind}")
        for k in known
        if k.kind in ("mesh", "vanes")
    ]
    lines: dict[float, str] = {}
    for order, name in named:
        hertz = order * shaft_hertz
        if hertz < top and all(abs(hertz - other) > _APART * top for other in lines):
            lines[hertz] = as_text(name)
    return lines
