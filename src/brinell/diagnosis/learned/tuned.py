"""The verdict of `tuned-judge`: the shipped judge's own, and what a user's labels add to it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from brinell._support.arrays import FloatArray
from brinell.diagnosis.analysis import Analysis
from brinell.diagnosis.finding import Finding, bearing_action
from brinell.diagnosis.learned import measures as at
from brinell.diagnosis.learned.judgement import ModelJudgement, learned_finding
from brinell.diagnosis.learned.measures import Standing, bands_of, line_measures
from brinell.diagnosis.lines import LineJudgement
from brinell.diagnosis.speed import Speed
from brinell.diagnosis.thresholds import THRESHOLDS
from brinell.inference import Classifier, Limits, ModelCard
from brinell.inference.drivers import Driver, margins
from brinell.machine import FAULTS, NORMAL, PARTS, Mount, faults_in

# A family of lines is drawn over this share of its order, on either side.
_LINE_WIDTH = 0.01


class Answer(NamedTuple):
    """A `state`, or else the `reason` why there is none and perhaps a `suspect`."""

    state: str | None
    confidence: float = 0.0
    reason: str | None = None
    suspect: str | None = None


def answer_of(
    measures: FloatArray, logits: FloatArray, states: Mapping[str, str | None], limits: Limits
) -> Answer:
    """It keeps every part that the shipped judge names, and never clears what that one doubts.

    On a machine that it does not know, it has nothing to add.
    """
    if not at.is_judged(measures):
        return Answer(None, reason="The model has no lines to go by.")
    standings = dict(zip(FAULTS, measures[at.STANDINGS].tolist(), strict=True))
    named, plain, suspected = (
        {fault for fault in FAULTS if standings[fault] >= least}
        for least in (Standing.NAMED, Standing.PLAINLY_SUSPECTED, Standing.SUSPECTED)
    )
    chances = dict(zip(states.values(), limits.probabilities(logits).tolist(), strict=True))
    taught = {fault for state in chances for fault in faults_in(state)}
    if untaught := [fault for fault in FAULTS if fault in (named or suspected) - taught]:
        part = PARTS[untaught[0]]
        return Answer(None, reason=f"The lines point to {part}, which the model was not taught.")
    likeliest = max(chances, key=chances.__getitem__)
    parts, chance = set(faults_in(likeliest)), min(chances[likeliest], THRESHOLDS.surest)
    is_familiar, is_sure = _is_familiar(measures[at.SPECTRUM], limits), chance >= THRESHOLDS.taught
    if named:
        if parts > named and is_familiar and is_sure:
            return Answer(likeliest, chance)
        own = min(float(measures[at.PROBABILITIES][FAULTS.index(fault)]) for fault in named)
        return Answer("+".join(f for f in FAULTS if f in named), min(own, THRESHOLDS.surest))
    if parts and is_familiar and is_sure and (not plain or parts & plain):
        return Answer(likeliest, chance)
    if is_familiar and parts and chances.get(NORMAL, 1) < 0.5:
        reason = (
            f"It is most like the recordings of {likeliest}, but not closely enough to be sure."
        )
        return Answer(None, chance, f"{reason} Inspect the bearing, or measure again.", likeliest)
    if is_familiar and chances.get(NORMAL, 1) < 0.5:
        return Answer(None, reason="It is as like the damaged recordings as the healthy ones.")
    if measures[at.IS_NORMAL]:
        own = min(float(measures[at.SOUND]), THRESHOLDS.surest)
        return Answer(NORMAL, chance if is_familiar and not parts else own)
    return Answer(None, reason="The model cannot settle what the envelope spectrum leaves open.")


def tuned_judgement(
    model: Classifier, analysis: Analysis, physical: LineJudgement, speed: Speed, *, explains: bool
) -> ModelJudgement:
    card, channels = model.card, analysis.live_channels
    measures = line_measures(physical, channels, speed, rate=card.inputs.rate)
    logits = model.logits({"vibration": measures[None]})[0]
    answer = answer_of(measures[0], logits, card.states, card.limits)
    if not physical.heights and not physical.named:
        answer = Answer(None, reason=physical.reason)
    elif answer.reason and physical.reason:
        answer = answer._replace(reason=f"{physical.reason} {answer.reason}")
    label = next((label for label in card.labels if card.states[label] == answer.state), None)
    closest = label or card.labels[logits.argmax()]
    is_explained = explains and answer.state is not None
    return ModelJudgement(
        findings=tuple(_findings(answer, physical, analysis.machine.mounts)),
        confidence=0.0 if answer.reason else answer.confidence,
        reason=answer.reason,
        label=label,
        sees_beyond_lines=True,
        closest=closest,
        votes={closest: 1},
        unfamiliar_windows=int(not _is_familiar(measures[0, at.SPECTRUM], card.limits)),
        window_seconds=None,
        channels=analysis.channels,
        drivers=_drivers(model, measures[0], closest, physical) if is_explained else (),
    )


def _findings(
    answer: Answer, physical: LineJudgement, mounts: Sequence[Mount]
) -> Iterator[Finding]:
    """In the bearings where the shipped judge has placed them, if it has."""
    for fault in faults_in(answer.state or answer.suspect):
        new = learned_finding(
            fault, mounts[0] if len(mounts) == 1 else None, confidence=answer.confidence
        )
        if answer.suspect:
            new = replace(new, is_confirmed=False, severity=1, action=bearing_action(1))
        own = [finding for finding in physical.findings if finding.fault == fault]
        for place in [f for f in own if f.is_confirmed] or own[:1] or [new]:
            yield replace(new, component=place.component, shaft=place.shaft)


def knows(card: ModelCard, analysis: Analysis) -> bool:
    """Whether the recording's spectrum is like one of the model's examples."""
    spectrum = at.spectrum_of(analysis.live_channels, analysis.speed, rate=card.inputs.rate)
    return _is_familiar(spectrum, card.limits)


def _is_familiar(spectrum: FloatArray, limits: Limits) -> bool:
    return bool(limits.is_near(limits.distances(spectrum[None]))[0])


def _drivers(
    model: Classifier, measures: FloatArray, label: str, physical: LineJudgement
) -> tuple[Driver, ...]:
    """Each band is in turn made usual, and each part's lines are in turn taken away."""
    card, view = model.card, physical.view
    bands, cursors = bands_of("lines", card.inputs.rate), view.cursors if view else {}
    rows = np.tile(measures, (1 + len(bands) + len(cursors), 1))
    usual = np.mean(card.limits.prototypes, axis=0)
    np.fill_diagonal(rows[1 : 1 + len(bands), at.SPECTRUM], usual)
    drivers = [Driver("Hz", low, high, 0) for low, high in bands]
    shaft = view.rpm / physical.rpm if view and physical.rpm else 1.0
    for row, (fault, (order, _)) in zip(rows[1 + len(bands) :], cursors.items(), strict=True):
        place = FAULTS.index(fault)
        row[at.SOUND] = min(row[at.SOUND] + row[at.PROBABILITIES][place], 1)
        row[at.PROBABILITIES][place] = row[at.STANDINGS][place] = 0
        row[at.HEIGHTS][place] = np.median(row[at.HEIGHTS])
        ends = (order * (1 - _LINE_WIDTH), order * (1 + _LINE_WIDTH))
        drivers.append(Driver("order", *ends, 0).geared(shaft))
    whole, *without = margins(model.logits({"vibration": rows[:, None]}), card.labels.index(label))
    return tuple(
        driver._replace(weight=float(whole - margin))
        for driver, margin in zip(drivers, without, strict=True)
    )
