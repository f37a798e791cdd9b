"""A trained model's finding on a recording of any length."""

from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from brinell.alignment import align
from brinell.arrays import IntArray
from brinell.bearing import UNCERTAIN
from brinell.card import Classifier, is_decided, signatures
from brinell.diagnosis.physics.condition import dead_sensor
from brinell.errors import BrinellError, warn
from brinell.files import PathLike
from brinell.progress import track
from brinell.recording import WAVE_KINDS, Channel, Recording

_SAMPLES_AT_ONCE = 1 << 18


@dataclass(frozen=True)
class LearnedFinding:
    """`confidence` is the calibrated probability of the likeliest label, `closest`.

    It is a mean over the windows, in which those unlike the training data count as 0.
    `window_votes` holds each window's label as a position in `votes`.
    """

    verdict: str
    confidence: float
    reason: str | None
    closest: str
    votes: dict[str, int]
    unfamiliar_windows: int
    window_seconds: float
    window_votes: IntArray = field(repr=False)
    channels: tuple[Channel, ...] = field(repr=False)

    def to_dict(self) -> dict[str, Any]:
        plain = {item.name: getattr(self, item.name) for item in fields(self) if item.repr}
        return {**plain, "windows": len(self.window_votes)}


def load_model(path: PathLike) -> Classifier:
    """Opens a run folder, which needs PyTorch, or a model file, which does not."""
    if Path(path).is_dir():
        from brinell.training import Run

        return Run.open(path).classifier
    if not Path(path).exists():
        raise BrinellError(f"{path}: no such run folder or model file.")
    from brinell.card.model_file import ModelFile

    return ModelFile(Path(path))


def find(recording: Recording, model: Classifier) -> LearnedFinding:
    card, limits = model.card, model.card.limits
    if recording.orders is None and (orders := card.inputs.stream("orders")) and orders.usual:
        warn(
            "No bearing is given, so the model takes it to be like those it was trained on "
            f"(bpfo={orders.usual.bpfo:.2f}). Pass --bearing if it is not."
        )
        recording = replace(recording, orders=orders.usual)
    aligned = align(recording, card.inputs)
    for channel in aligned.sources:
        recording.require_finite(channel)
    votes, off_speed, familiar, distance = [], 0, 0, 0.0
    familiar_sum, overall_sum = np.zeros((2, len(card.labels)))
    signature_sum = np.zeros(len(limits.prototypes[0]))
    each = min(max(_SAMPLES_AT_ONCE // card.inputs.window, 1), 64 if card.hilbert else 256)
    count = aligned.length // card.inputs.window
    for starts in track(aligned.tiling(each), "Diagnosing", total=-(-count // each)):
        batch = aligned.windows(starts)
        probabilities = limits.probabilities(model.logits(batch))
        signature, rpm = signatures(batch, card.inputs), aligned.rpm(starts)
        distances = limits.distances(signature)
        in_range = np.ones(len(starts), bool) if rpm is None else limits.speed_is_known(rpm)
        is_familiar = in_range & limits.is_near(distances) & np.isfinite(probabilities[:, 0])
        votes.append(probabilities.argmax(axis=1).astype(np.int16))
        familiar_sum += probabilities[is_familiar].sum(axis=0)
        overall_sum += np.nansum(probabilities, axis=0)
        signature_sum += signature.sum(axis=0)
        familiar += int(is_familiar.sum())
        off_speed += int((~in_range).sum())
        distance += float(distances.sum())

    channels = tuple(channel for channel in aligned.sources if channel.kind in WAVE_KINDS)
    reason = next((dead_sensor(channel) for channel in channels if channel.levels.is_flat), None)
    if reason is None and off_speed > count / 2 and limits.rpm:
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
    window_votes = np.concatenate(votes)
    tally = np.bincount(window_votes, minlength=len(card.labels)).tolist()
    return LearnedFinding(
        verdict=UNCERTAIN if reason else ranked[0],
        confidence=confidence,
        reason=reason,
        closest=ranked[0],
        votes=dict(zip(card.labels, tally, strict=True)),
        unfamiliar_windows=count - familiar,
        window_seconds=card.inputs.seconds,
        window_votes=window_votes,
        channels=channels,
    )
