"""A trained model as a judge."""

from dataclasses import dataclass, field, replace
from typing import Any

from brinell.diagnosis import signal_checks
from brinell.diagnosis.analysis import Analysis, vibration_channels
from brinell.diagnosis.finding import Finding, Judgement, Severity, bearing_action
from brinell.errors import option, warn
from brinell.inference import Classifier
from brinell.inference.prediction import Prediction, Stretches, predict
from brinell.machine import NORMAL, Mount, faults_in
from brinell.recording import Channel, Recording
from brinell.recording.speed import geared

_JUDGE = "the model"


@dataclass(frozen=True, kw_only=True)
class ModelJudgement(Judgement):
    """`confidence` is the calibrated probability of the likeliest label, `closest`.

    `votes` counts the windows that each label won.
    """

    closest: str
    votes: dict[str, int]
    unfamiliar_windows: int
    window_seconds: float
    channels: tuple[Channel, ...] = field(repr=False)

    @property
    def windows(self) -> int:
        return sum(self.votes.values())

    def to_dict(self) -> dict[str, Any]:
        names = "verdict confidence reason closest votes unfamiliar_windows window_seconds windows"
        return {name: getattr(self, name) for name in names.split()}


@dataclass(frozen=True)
class ModelJudge:
    """A model that takes a bearing's orders reads the recording once for each bearing.

    If it `uses_speed`, it is given the resolved one, and reads only the stretches that were used.
    """

    model: Classifier
    uses_speed: bool

    def __call__(self, analysis: Analysis) -> ModelJudgement | None:
        recording, mounts = self._recording_in(analysis), analysis.machine.mounts
        if recording is None:
            return None
        speed, stretches = analysis.speed if self.uses_speed else None, None
        if speed and (speed.is_known or self.model.card.inputs.stream("speed")):
            recording = speed.put_into(recording)
            stretches = None if speed.rotation.is_used.all() else speed.stretches
        orders = self.model.card.inputs.stream("orders")
        if orders and mounts:
            return _most_telling([self._of_bearing(recording, m, stretches) for m in mounts])
        if orders and orders.usual:
            warn(
                "No bearing is given, so the model takes it to be like those it was trained on "
                f"(bpfo={orders.usual.bpfo:.2f}). Pass {option('bearing')} if it is not."
            )
            recording = replace(recording, orders=orders.usual)
        prediction = predict(recording, self.model, stretches=stretches)
        return self._judged(prediction, mounts[0] if len(mounts) == 1 else None)

    def _recording_in(self, analysis: Analysis) -> Recording | None:
        """A model of one channel reads each sensor. One of several speaks for the first."""
        recording, stream = analysis.recording, self.model.card.inputs.stream("vibration")
        if analysis.sensor is None:
            return recording
        sensors = vibration_channels(recording)
        if stream is None or stream.count > 1:
            return recording if analysis.sensor == sensors[0].name else None
        kept = (c for c in recording.channels if c not in sensors or c.name == analysis.sensor)
        return replace(recording, channels=tuple(kept))

    def _of_bearing(
        self, recording: Recording, mount: Mount, stretches: Stretches | None
    ) -> ModelJudgement:
        at_shaft = replace(geared(recording, mount.ratio), orders=mount.bearing.orders)
        return self._judged(predict(at_shaft, self.model, stretches=stretches), mount)

    def _judged(self, prediction: Prediction, mount: Mount | None) -> ModelJudgement:
        dead = [signal_checks.dead_sensor(c) for c in prediction.channels if c.levels.is_flat]
        reason, state = (
            next(iter(dead), prediction.reason),
            self.model.card.states[prediction.label],
        )
        confidence = 0.0 if dead else prediction.confidence
        faults = () if reason or state == NORMAL else faults_in(state) or (prediction.label,)
        severity: Severity = 2 if state else 1
        findings = (
            Finding(
                fault=fault,
                component=mount.component if mount else "the machine",
                shaft=mount.shaft if mount else None,
                severity=severity,
                confidence=confidence,
                action=bearing_action(severity) if state else "Do what this label calls for.",
                judges=(_JUDGE,),
            )
            for fault in faults
        )
        return ModelJudgement(
            judge=_JUDGE,
            findings=tuple(findings),
            confidence=confidence,
            reason=reason,
            label=None if reason else prediction.label,
            is_understood=state is not None,
            closest=prediction.label,
            votes=prediction.votes,
            unfamiliar_windows=prediction.unfamiliar_windows,
            window_seconds=self.model.card.inputs.seconds,
            channels=prediction.channels,
        )


def _most_telling(judgements: list[ModelJudgement]) -> ModelJudgement:
    """Of one for each bearing: the surest fault, else a doubt, else the least sure `normal`."""
    faulty = [judgement for judgement in judgements if judgement.findings]
    if not faulty:
        return min(judgements, key=lambda judgement: (not judgement.reason, judgement.confidence))
    surest = max(faulty, key=lambda judgement: judgement.confidence)
    label = surest.label if len({judgement.label for judgement in faulty}) == 1 else None
    return replace(surest, findings=tuple(f for j in faulty for f in j.findings), label=label)
