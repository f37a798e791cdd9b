"""What raised an event, drawn once and stored, so that no later setting rewrites it."""

import zlib
from collections.abc import Sequence

from markupsafe import Markup

from brinell.diagnosis import Diagnoser
from brinell.errors import BrinellError, speaking
from brinell.io import Reading, read_with
from brinell.monitoring.measuring import Measured, measure
from brinell.monitoring.sources import payload
from brinell.monitoring.tracking import Event, Snapshot, Tracker
from brinell.recording.speed import with_speed_decoded
from brinell.views.event_evidence import evidence_of


def frozen(
    event: Event, snapshots: Sequence[Snapshot], tracker: Tracker, measured: Measured | None
) -> tuple[bytes, bytes | None]:
    """The page's part and the waveform. The last of the `snapshots` raised the event."""
    watch = tracker.watches.get(event.channel or "")
    baseline = watch.levels.baseline(snapshots[-1].rpm) if watch else None
    with speaking("plant file"):
        page = evidence_of(event, snapshots, measured, baseline.spectrum if baseline else ())
    waveform = None
    if measured and event.event != "sensor":
        recording = measured.recording
        recording = with_speed_decoded(recording) if recording.of_kind("tacho") else recording
        waveform = payload.encoded(recording, event.time)
    return zlib.compress(page.encode("utf-8", "replace")), waveform


def thawed(evidence: bytes) -> Markup:
    return Markup(zlib.decompress(evidence).decode())


def redrawn(event: Event, waveform: bytes, diagnoser: Diagnoser, reading: Reading) -> Markup:
    """Of an alarm from before version 3 of the history, which kept only the waveform."""
    try:
        with speaking("plant file"):
            _, recording = payload.decoded(waveform, Reading(), source=event.file)
            if not any(channel.unit for channel in recording.of_kind("vibration")):
                recording = read_with(recording, Reading(unit=reading.get("unit")))
            measured = measure(recording, diagnoser, name=event.file, time=event.time)
            return evidence_of(event, (), measured, ())
    except BrinellError as error:
        return Markup("<p>{}</p>").format(error)
