"""A trained model's answer for a recording of any length."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from brinell._support.progress import track
from brinell.frontends import align
from brinell.inference.calibration import is_decided
from brinell.inference.model_card import Classifier
from brinell.recording import WAVE_KINDS, Channel, Recording

_SAMPLES_AT_ONCE = 1 << 18
# From when to when, in seconds.
Stretches = Sequence[tuple[float, float]]


@dataclass(frozen=True)
class Prediction:
    """`confidence` is the calibrated probability of `label`, the likeliest one.

    It is a mean over the windows, in which those unlike the training data count as 0. `reason`
    says why the model should not be believed, if so.
    """

    label: str
    confidence: float
    reason: str | None
    votes: dict[str, int]
    unfamiliar_windows: int
    channels: tuple[Channel, ...]


def predict(
    recording: Recording, model: Classifier, *, stretches: Stretches | None = None
) -> Prediction:
    """From all windows, or from those that lie within `stretches` if any does."""
    card, limits = model.card, model.card.limits
    aligned = align(recording, card.inputs)
    for channel in aligned.sources:
        recording.require_finite(channel)
    votes, off_speed, familiar, distance = np.zeros(len(card.labels), int), 0, 0, 0.0
    familiar_sum, overall_sum = np.zeros((2, len(card.labels)))
    signature_sum = np.zeros(len(limits.prototypes[0]))
    each = min(max(_SAMPLES_AT_ONCE // card.inputs.window, 1), 64 if card.hilbert else 256)
    within = [starts for span in stretches or () for starts in aligned.tiling(each, within=span)]
    batches = within or list(aligned.tiling(each))
    count = sum(map(len, batches))
    for starts in track(batches, "Diagnosing", total=len(batches)):
        batch = aligned.windows(starts)
        probabilities = limits.probabilities(model.logits(batch))
        signature, rpm = limits.signature.of(batch, card.inputs), aligned.rpm(starts)
        distances = limits.distances(signature)
        in_range = np.ones(len(starts), bool) if rpm is None else limits.speed_is_known(rpm)
        is_familiar = in_range & limits.is_near(distances) & np.isfinite(probabilities[:, 0])
        votes += np.bincount(probabilities.argmax(axis=1), minlength=len(votes))
        familiar_sum += probabilities[is_familiar].sum(axis=0)
        overall_sum += np.nansum(probabilities, axis=0)
        signature_sum += signature.sum(axis=0)
        familiar += int(is_familiar.sum())
        off_speed += int((~in_range).sum())
        distance += float(distances.sum())

    channels = tuple(channel for channel in aligned.sources if channel.kind in WAVE_KINDS)
    reason = None
    if stretches is not None and not within:
        reason = (
            f"The shaft does not turn for a whole window, which is {card.inputs.seconds:.3g} s."
        )
    elif off_speed > count / 2 and limits.rpm:
        low, high = limits.rpm
        reason = f"The speed is outside the {low:.0f} to {high:.0f} rpm that the model knows."
    if reason is None and limits.is_featureless(signature_sum / count):
        reason = "The signal is featureless noise, unlike any training data. Check the sensor."
    if reason is None and familiar <= count / 2 and not limits.radius:
        reason = "The model gives no usable answer for most of the recording. Check the sensor."
    if reason is None and familiar <= count / 2:
        reason = (
            f"The spectrum is unlike the training data: {distance / count:.0f} dB away, where "
            f"{limits.radius:.0f} dB is the limit. Is it another machine, sensor or unit?"
        )
    confidence = 0.0 if reason else float(familiar_sum.max() / count)
    ranked = [card.labels[i] for i in np.argsort(-(overall_sum if reason else familiar_sum))]
    if reason is None and not is_decided(familiar_sum / familiar):
        reason = f"The model cannot decide between {ranked[0]} and {ranked[1]}."
    tally = dict(zip(card.labels, votes.tolist(), strict=True))
    return Prediction(ranked[0], confidence, reason, tally, count - familiar, channels)
