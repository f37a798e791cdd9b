"""The verdict of a model that knows only the healthy machine: `normal` or `changed`."""

from collections.abc import Sequence

import numpy as np

from brinell._support.arrays import FloatArray
from brinell.diagnosis import signal_checks
from brinell.diagnosis.condition.noise import changed
from brinell.diagnosis.finding import Finding
from brinell.diagnosis.learned.judgement import JUDGE, ModelJudgement
from brinell.diagnosis.learned.measures import ABSENT, bands_of, level_measures
from brinell.diagnosis.speed import Speed
from brinell.frontends import Batch, Inputs
from brinell.frontends.aligned import pick
from brinell.inference import Classifier, Limits
from brinell.inference.drivers import Driver, margins
from brinell.machine import CHANGED, NORMAL
from brinell.recording import Channel, Recording

# The model's margin for `changed` is this many times the share by which a limit is passed.
STEEPNESS = 2.0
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


def doubt_of(batch: Batch, *, is_changed: bool, limits: Limits) -> str | None:
    """Why the model's answer for one stretch does not count."""
    if limits.rpm and not limits.speed_is_known(batch["speed"].ravel())[0]:
        low, high = limits.rpm
        return f"The speed is outside the {low:.0f} to {high:.0f} rpm that the model knows."
    if not is_changed and batch["vibration"].min() <= ABSENT:
        return "Its sample rate is lower than the training data's, so the top bands are not seen."
    return None


def healthy_judgement(
    model: Classifier, recording: Recording, speed: Speed | None, *, explains: bool
) -> ModelJudgement:
    card = model.card
    batch, channels = level_batch(card.inputs, recording, speed)
    margin, *by_measure = _margins(model, batch)
    closest, bands = CHANGED if margin > 0 else NORMAL, bands_of("levels", card.inputs.rate)
    dead = [signal_checks.dead_sensor(channel) for channel in channels if channel.levels.is_flat]
    reason = next(iter(dead), doubt_of(batch, is_changed=margin > 0, limits=card.limits))
    excess = np.reshape(by_measure, (len(channels), 2, len(bands))).max(axis=1)
    findings: tuple[Finding, ...] = ()
    if closest == CHANGED and not reason:
        channel, seen = _largest_change(excess, channels, bands)
        findings = (changed(channel, 2 if margin >= STEEPNESS else 1, seen, judge=JUDGE),)
    weights = (excess.max(axis=0) + STEEPNESS).clip(0).tolist()
    drivers = (Driver("Hz", *band, weight) for band, weight in zip(bands, weights, strict=True))
    return ModelJudgement(
        findings=findings,
        confidence=0.0 if reason else _CONFIDENCE,
        reason=reason,
        label=None if reason else closest,
        sees_beyond_lines=True,
        closest=closest,
        votes={closest: 1},
        unfamiliar_windows=int(reason is not None),
        window_seconds=None,
        channels=channels,
        drivers=tuple(drivers) if explains and findings else (),
    )


def _margins(model: Classifier, batch: Batch) -> list[float]:
    """For `changed`: of the whole, and of each measure by itself."""
    levels = batch["vibration"]
    alone = np.where(np.eye(levels.size, dtype=bool), levels.ravel(), np.float32(ABSENT))
    rows = {kind: values.repeat(1 + levels.size, axis=0) for kind, values in batch.items()}
    rows["vibration"][1:] = alone.reshape(-1, *levels.shape[1:])
    found: list[float] = margins(model.logits(rows), model.card.labels.index(CHANGED)).tolist()
    return found


def _largest_change(
    excess: FloatArray, channels: Sequence[Channel], bands: Sequence[tuple[float, float]]
) -> tuple[str, str]:
    channel, band = divmod(int(excess.argmax()), len(bands))
    low, high = bands[band]
    seen = f"is unlike the healthy recordings, most of all from {low:.0f} to {high:.0f} Hz"
    return channels[channel].name, seen
