"""The verdict of a model that knows only the healthy machine: `normal` or `changed`."""

import math
from dataclasses import replace

import numpy as np

from brinell._support.arrays import FloatArray
from brinell.diagnosis import signal_checks
from brinell.diagnosis.condition.limits import LIMITS
from brinell.diagnosis.condition.noise import changed
from brinell.diagnosis.finding import Severity
from brinell.diagnosis.learned.judgement import JUDGE, ModelJudgement
from brinell.diagnosis.learned.measures import ABSENT, bands_of, level_measures
from brinell.diagnosis.speed import Speed
from brinell.frontends import Batch, Inputs
from brinell.frontends.aligned import pick
from brinell.inference import Classifier, Limits
from brinell.inference.drivers import Driver
from brinell.machine import CHANGED, NORMAL
from brinell.recording import Channel, Recording

# The model's logits are a recording's departure and the threshold for it, both in this unit.
LIMIT_DB = 20 * math.log10(LIMITS.rises[0])
# However widely the healthy recordings scatter, one that departs by more is not called normal.
_MOST_FOR_NORMAL = 1.5
# No fault was seen in training, so no probability could be calibrated.
_CONFIDENCE = 0.9


def level_batch(
    inputs: Inputs, recording: Recording, speed: Speed | None
) -> tuple[Batch, tuple[Channel, ...]]:
    """Of one stretch, with the channels that were measured."""
    channels = pick(recording, inputs.waves[0])
    for channel in channels:
        recording.require_finite(channel)
    batch: Batch = {"vibration": level_measures(channels, speed, rate=inputs.rate)[None]}
    if inputs.stream("speed"):
        batch["speed"] = np.full((1, 1, 1), (speed and speed.rpm) or 0, np.float32)
    return batch, channels


def doubt_of(batch: Batch, logits: FloatArray, limits: Limits) -> str | None:
    """Why the model's answer for one stretch does not count."""
    departure, threshold = logits
    if limits.rpm and not limits.speed_is_known(batch["speed"].ravel())[0]:
        low, high = limits.rpm
        return f"The speed is outside the {low:.0f} to {high:.0f} rpm that the model knows."
    if departure > threshold:
        return None
    if batch["vibration"].min() <= ABSENT:
        return "Its sample rate is lower than the training data's, so the top bands are not seen."
    if departure > _MOST_FOR_NORMAL:
        return (
            "It is like none of the healthy recordings, but those differ as much among themselves. "
            "Train on more of them, and only on those of a machine in good order."
        )
    return None


def healthy_judgement(
    model: Classifier, recording: Recording, speed: Speed | None, *, explains: bool
) -> ModelJudgement:
    card = model.card
    batch, channels = level_batch(card.inputs, recording, speed)
    departure, threshold = logits = model.logits(batch)[0]
    closest = CHANGED if departure > threshold else NORMAL
    dead = [signal_checks.dead_sensor(channel) for channel in channels if channel.levels.is_flat]
    reason = next(iter(dead), doubt_of(batch, logits, card.limits))
    judgement = ModelJudgement(
        confidence=0.0 if reason else _CONFIDENCE,
        reason=reason,
        label=None if reason else closest,
        is_understood=False,
        closest=closest,
        votes={closest: 1},
        unfamiliar_windows=int(reason is not None),
        window_seconds=None,
        channels=channels,
    )
    if reason or closest == NORMAL:
        return judgement
    bands = bands_of("levels", card.inputs.rate)
    departures = _of_each_measure(model, batch).reshape(len(channels), 2, len(bands)).max(axis=1)
    channel, band = divmod(int(departures.argmax()), len(bands))
    seen = "is unlike the healthy recordings, most of all from {:.0f} to {:.0f} Hz".format(
        *bands[band]
    )
    severity: Severity = 2 if departure > threshold + 1 else 1
    weights = departures.max(axis=0).tolist()
    drivers = (Driver("Hz", *band, weight) for band, weight in zip(bands, weights, strict=True))
    return replace(
        judgement,
        findings=(changed(channels[channel].name, severity, seen, judge=JUDGE),),
        drivers=tuple(drivers) if explains else (),
    )


def _of_each_measure(model: Classifier, batch: Batch) -> FloatArray:
    """The departure, were it the only one."""
    levels = batch["vibration"]
    alone = np.where(np.eye(levels.size, dtype=bool), levels.ravel(), np.float32(ABSENT))
    rows = {kind: values.repeat(levels.size, axis=0) for kind, values in batch.items()}
    return model.logits(rows | {"vibration": alone.reshape(-1, *levels.shape[1:])})[:, 0]
