"""Diagnosis without training, scored as a model is, but on recordings and not on windows."""

from dataclasses import replace

import numpy as np

from brinell.alignment import on_grid
from brinell.bearing import NORMAL, UNCERTAIN, state_of
from brinell.datasets import Loaded, NoiseKind, noise
from brinell.diagnosis.physics import analyse
from brinell.diagnosis.physics.judgement import SUSPECT
from brinell.recording import WAVE_KINDS, Channel, Recording
from brinell.training import Score
from brinell.training.metrics import classification, macro_auroc
from brinell.training.planning import Request, plan

# The physics is scored on the test part that this model gets. Both need speed and orders.
STAND_IN = "order-net"


def score(request: Request, other: Request | None, snr: float | None, kind: NoiseKind) -> Score:
    """`uncertain`, and a state that is not among the labels, count as wrong."""
    tested = _test_part(request) if other is None else replace(other, model=STAND_IN).read()
    labels = tuple(sorted({item.entry.label for item in tested}))
    states = [state_of(label) for label in labels]
    calls, strengths, uncertain = [], [], 0
    for number, item in enumerate(tested):
        recording = _noisy(item.recording, snr, kind, np.random.default_rng(number))
        found = analyse(recording, [recording.orders] if recording.orders else [])
        calls.append(states.index(found.verdict) if found.verdict in states else len(labels))
        uncertain += found.verdict == UNCERTAIN
        own = {str(evidence.fault): evidence.strength for evidence in found.evidence}
        own[NORMAL] = SUSPECT - max(own.values(), default=0.0)
        strengths.append([min(own.get(s, 0.0) for s in str(state).split("+")) for state in states])
    targets = np.array([labels.index(item.entry.label) for item in tested])
    scores = classification(np.eye(len(labels) + 1)[calls], targets, (*labels, "none of these"))
    named = [scores["per_class"][label] for label in labels]
    for key, own_key in (("precision", "precision"), ("recall", "recall"), ("macro_f1", "f1")):
        scores[key] = np.mean([getattr(own, own_key) for own in named])
    scores["macro_auroc"] = macro_auroc(np.array(strengths), targets)
    return Score(
        **scores,
        run="",
        model="physics",
        split="other" if other else str(request.split),
        caveat="Nothing was trained. It is scored on recordings, and uncertain counts as wrong.",
        simulated=any(item.entry.is_simulated for item in tested),
        uncertain=uncertain / len(tested),
        parameters=0,
        gflops=0.0,
        snr=snr,
        noise=None if snr is None else kind,
        trained_with_noise=False,
    )


def _test_part(request: Request) -> list[Loaded]:
    request = replace(request, model=STAND_IN, options={})
    ready = plan(request, request.read())
    tested = []
    for index, first, last in ready.split.test.spans:
        item, aligned = ready.corpus.loaded[index], ready.corpus.aligned[index]
        start, stop = (aligned.start + sample / aligned.inputs.rate for sample in (first, last))
        channels = (
            on_grid(c, rate=c.rate, start=start, stop=stop) for c in item.recording.channels
        )
        tested.append(replace(item, recording=replace(item.recording, channels=tuple(channels))))
    return tested


def _noisy(
    recording: Recording, snr: float | None, kind: NoiseKind, rng: np.random.Generator
) -> Recording:
    def noisy(channel: Channel) -> Channel:
        if snr is None or channel.kind not in WAVE_KINDS:
            return channel
        added = noise((len(channel),), kind=kind, rate=channel.rate, rng=rng)
        return replace(
            channel, data=channel.samples + added * channel.levels.std / 10 ** (snr / 20)
        )

    return replace(recording, channels=tuple(map(noisy, recording.channels)))
