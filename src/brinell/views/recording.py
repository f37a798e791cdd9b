"""A recording's channels as a table, waveforms and spectra."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from brinell.recording import WAVE_KINDS, Recording
from brinell.recording.channel import BLOCK_SAMPLES, Channel
from brinell.recording.spectrum import power_spectrum
from brinell.views.charts import (
    INK,
    MOST_POINTS,
    Figure,
    Plots,
    as_text,
    chart,
    even_line,
    peak_hold,
)
from brinell.views.tables import Blocks, Table, number

_SAMPLES = 3000


def blocks(recording: Recording) -> Blocks:
    speed = f", {recording.rpm:g} rpm" if recording.rpm else ""
    yield f"{recording.source} (rate: {recording.rate_source}{speed})"
    rows = [
        (
            c.name,
            c.kind,
            c.unit or "",
            number(c.rate),
            number(len(c), "d"),
            number(c.duration, ".2f"),
            number(c.levels.rms, ".4g"),
        )
        for c in recording.channels
    ]
    yield Table(("channel", "kind", "unit", "Hz", "samples", "seconds", "RMS"), rows)


def plots(recording: Recording) -> Plots:
    waves = recording.of_kind(*WAVE_KINDS) or recording.channels
    return {
        "waveform": partial(stacked, recording.channels, waveform),
        "spectrum": partial(stacked, waves, spectrum),
    }


def waveform(channel: Channel) -> Figure:
    """A long signal is drawn as a band, from the lowest to the highest sample of each span."""
    step = min(-(-len(channel) // (MOST_POINTS // 2)), BLOCK_SAMPLES)
    if len(channel) <= _SAMPLES:
        return samples(channel)
    extremes, size = [], BLOCK_SAMPLES // step * step
    for start in range(0, len(channel), size):
        block = channel.read(start, start + size)
        edges = np.arange(0, len(block), step)
        extremes.append([np.minimum.reduceat(block, edges), np.maximum.reduceat(block, edges)])
    steps = {"line": {"color": INK, "width": 0.5, "shape": "hv"}}
    low, high = (even_line(side, step / channel.rate) | steps for side in np.hstack(extremes))
    band = [low, high | {"fill": "tonexty", "fillcolor": INK}]
    return chart(band, x="Time (s)", y=_with_unit("Amplitude", channel))


def samples(channel: Channel) -> Figure:
    """Every sample of a short stretch in the middle, or of the whole of a short channel."""
    first = max((len(channel) - _SAMPLES) // 2, 0)
    trace = even_line(channel.read(first, first + _SAMPLES), 1 / channel.rate)
    return chart(
        [trace | {"x0": first / channel.rate}], x="Time (s)", y=_with_unit("Amplitude", channel)
    )


def spectrum(channel: Channel) -> Figure:
    hertz, power = power_spectrum(channel)
    # A Hann taper spreads a tone's power over one and a half lines.
    peaks, step = peak_hold(np.sqrt(1.5 * power))
    trace = even_line(peaks, step * float(hertz[1]))
    figure = chart([trace], x="Frequency (Hz)", y=_with_unit("RMS", channel))
    figure["layout"]["yaxis"] |= {"type": "log", "dtick": 1, "exponentformat": "power"}
    return figure


def _with_unit(name: str, channel: Channel) -> str:
    return f"{name} ({as_text(channel.unit)})" if channel.unit else name


def stacked(channels: Sequence[Channel], draw: Callable[[Channel], Figure]) -> Figure:
    """One plot for each channel, one below the other."""
    figures = [draw(channel) for channel in channels]
    layout = figures[0]["layout"] | {"height": 80 + 150 * len(channels)}
    layout["grid"] = {"rows": len(channels), "columns": 1, "pattern": "coupled"}
    traces = []
    for row, (channel, figure) in enumerate(zip(channels, figures, strict=True), 1):
        axis, title = str(row) if row > 1 else "", _with_unit(as_text(channel.name), channel)
        layout[f"yaxis{axis}"] = figure["layout"]["yaxis"] | {"title": {"text": title}}
        traces += [trace | {"yaxis": f"y{axis}"} for trace in figure["data"]]
    return {"data": traces, "layout": layout}
