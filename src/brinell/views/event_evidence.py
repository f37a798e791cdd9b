"""What raised an event: the trends up to it, and its snapshot's diagnosis or signal."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from markupsafe import Markup

from brinell.views import recording
from brinell.views.charts import LEGEND_ABOVE, Panel, chart
from brinell.views.pages import render
from brinell.views.report import section_of
from brinell.views.trend_charts import trend_panels

if TYPE_CHECKING:
    from brinell.monitoring.measuring import Measured
    from brinell.monitoring.tracking import Event, Measurement, Snapshot


def evidence_of(
    event: "Event",
    snapshots: Sequence["Snapshot"],
    measured: "Measured | None",
    baseline: Sequence[float],
) -> Markup:
    """`baseline` is the coarse spectrum of the sensor's baseline."""
    sensor, signal, section = event.channel or "", [], None
    trends = list(trend_panels(snapshots, [event]).values())
    now = snapshots[-1].sensors.get(sensor) if snapshots else None
    if now and now.level and baseline and len(baseline) == len(now.spectrum):
        trends.insert(0, _against_baseline(now, baseline))
    if measured and sensor in measured.diagnoses:
        section = section_of(measured.diagnoses[sensor], is_headed=False)
    elif measured and sensor in measured.snapshot.sensors:
        channel = measured.recording.channel(sensor)
        signal = [
            Panel("Spectrum", sensor, recording.spectrum(channel)),
            Panel("Waveform", sensor, recording.waveform(channel)),
        ]
    # A snapshot's own diagnosis may well find nothing where only its level has risen.
    is_by_trend = not (now and any(sign.fault == event.verdict for sign in now.signs.values()))
    leads_with_trends = is_by_trend and bool(trends)
    return render(
        "evidence",
        trends=trends,
        signal=signal,
        section=section,
        leads_with_trends=leads_with_trends,
    )


def _against_baseline(now: "Measurement", baseline: Sequence[float]) -> Panel:
    step = now.top_hertz / len(baseline)
    line = {"type": "scatter", "mode": "lines", "x0": step / 2, "dx": step}
    traces = [
        line | {"name": "This snapshot", "y": list(now.spectrum), "line": {"color": "#d55e00"}},
        line | {"name": "Baseline", "y": list(baseline), "line": {"color": "#009e73"}},
    ]
    figure = chart(traces, x="Frequency (Hz)", y="Level (dB)")
    figure["layout"]["legend"] = LEGEND_ABOVE
    return Panel("Spectrum against the baseline", "6 dB is twice the level.", figure)
