"""One diagnosis in words and tables, and which plots it has."""

from collections.abc import Callable
from functools import partial

from brinell.diagnosis import Diagnosis
from brinell.diagnosis.condition.spectrum import has_spectrum
from brinell.diagnosis.evidence import Evidence
from brinell.diagnosis.lines import LineJudgement
from brinell.diagnosis.motor_current import IN_CURRENT
from brinell.diagnosis.thresholds import THRESHOLDS
from brinell.recording.units import UNITS, plain_unit
from brinell.views import findings, speed
from brinell.views.charts import Figure, Plots
from brinell.views.tables import Blocks, Table, number

_MOST_OTHERS = 3


def blocks(diagnosis: Diagnosis) -> Blocks:
    grade = f"confidence {diagnosis.confidence:.2f}"
    grade = "the judges disagree" if diagnosis.disagreement else "" if diagnosis.reason else grade
    verdict = f"{diagnosis.verdict} ({grade})" if grade else diagnosis.verdict
    yield f"{diagnosis.file}: {diagnosis.condition}. Bearings: {verdict}"
    if diagnosis.machine.name:
        yield f"Machine: {diagnosis.machine.name}"
    yield findings.summary(diagnosis)
    if diagnosis.reason:
        yield diagnosis.reason
    for finding in diagnosis.findings:
        yield f"{findings.headline(finding)} {finding.action}"
        yield from (f"  {detail}" for detail in findings.details(finding))
    if diagnosis.action not in (diagnosis.reason, *(f.action for f in diagnosis.findings)):
        yield diagnosis.action
    yield from (
        findings.levels_in_words(one)
        for one in diagnosis.overall
        if plain_unit(one.unit) in UNITS and one.rms
    )
    if omitted := findings.not_looked_for(diagnosis):
        yield omitted
    yield from diagnosis.notes
    yield from speed.sentences(diagnosis)
    learned = diagnosis.learned
    if learned and learned.window_seconds:
        ranked = sorted(learned.votes.items(), key=lambda vote: -vote[1])
        votes = ", ".join(f"{label} {count}" for label, count in ranked if count)
        yield f"Votes of {learned.windows} windows: {votes}"
    if learned and learned.drivers:
        from brinell.views import drivers

        yield from drivers.in_words(diagnosis)
    if physical := diagnosis.physical:
        for judgement in (learned, physical) if learned else ():
            reason = "" if judgement.reason == diagnosis.reason else judgement.reason or ""
            yield f"By {judgement.judge}: {judgement.verdict}. {reason}".rstrip()
        yield from _lines(physical, is_placed=len(diagnosis.machine.mounts) > 1)


def plots(diagnosis: Diagnosis) -> Plots:
    from brinell.views import drivers, evidence, recording, velocity

    found: dict[str, Callable[[], Figure]] = {}
    if diagnosis.physical and diagnosis.physical.view:
        found["envelope"] = partial(evidence.envelope, diagnosis.physical, hertz=False)
        found["envelope_hz"] = partial(evidence.envelope, diagnosis.physical, hertz=True)
        found["bands"] = partial(evidence.band_map, diagnosis.physical.view)
    if has_spectrum(velocity.channel_of(diagnosis), diagnosis.speed):
        found["velocity"] = partial(velocity.spectrum, diagnosis)
    if speed.is_worth_drawing(diagnosis.speed):
        found["speed"] = partial(speed.over_spectrogram, diagnosis)
    if drivers.on_axis(diagnosis, "order"):
        found["drivers_by_order"] = partial(drivers.by_order, diagnosis)
    if drivers.on_axis(diagnosis, "Hz"):
        found["drivers"] = partial(drivers.by_frequency, diagnosis)
    if diagnosis.learned and diagnosis.learned.window_seconds:
        found["votes"] = partial(evidence.votes, diagnosis.learned.votes)
    found["spectrum"] = partial(recording.spectrum, diagnosis.shown_channel)
    found["waveform"] = partial(recording.waveform, diagnosis.shown_channel)
    return found | {"samples": partial(recording.samples, diagnosis.shown_channel)}


def reading(physical: LineJudgement, item: Evidence) -> str:
    """What a family of lines means for this verdict."""
    place = (item.fault, item.component)
    own = [f for f in physical.findings for e in f.evidence if (e.fault, e.component) == place]
    if any(finding.is_confirmed for finding in own):
        words = "damage"
    elif item.fault == "cage" and physical.named:
        words = "comes with the damage"
    elif item.is_suspect or own:
        words = "suspect" if item.fault else "unexplained"
    else:
        words = "unlikely to be damage" if item.fault else "weak"
    is_in_current = (item.current_prominence or 0) > IN_CURRENT
    return words + (", also in the current" if is_in_current else "")


def families(physical: LineJudgement) -> tuple[Evidence, ...]:
    """Beside a named fault, other families are mostly its by-products."""
    return physical.evidence + (() if physical.named else physical.other_orders[:_MOST_OTHERS])


def chance(probability: float) -> str:
    return f"{min(probability, THRESHOLDS.surest):.2f}"


def _lines(physical: LineJudgement, *, is_placed: bool) -> Blocks:
    yield from physical.notes
    if len(physical.machine_lines) > 1:
        known = ", ".join(f"{line.name} {line.hertz:.4g} Hz" for line in physical.machine_lines)
        yield f"The machine's own lines: {known}."
    rows = [
        (
            f"{item.fault}, {item.component}"
            if is_placed and item.fault
            else item.fault or "other",
            reading(physical, item),
            number(item.order, ".3f"),
            number(item.hertz, ".1f"),
            number(item.harmonics),
            number(item.sidebands),
            "" if item.probability is None else chance(item.probability),
        )
        for item in families(physical)
    ]
    if rows:
        yield Table(
            (
                "lines",
                "reading",
                "order",
                "Hz",
                "harmonics",
                "sidebands",
                "probability",
            ),
            rows,
        )
