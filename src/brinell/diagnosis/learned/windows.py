"""A model that reads windows of samples, as a judge."""

from dataclasses import dataclass, replace

from brinell.diagnosis import signal_checks
from brinell.diagnosis.analysis import Analysis, vibration_channels
from brinell.diagnosis.learned.judgement import ModelJudgement, learned_finding
from brinell.diagnosis.speed import Speed
from brinell.errors import option, warn
from brinell.frontends import Inputs
from brinell.inference import Classifier
from brinell.inference.drivers import window_drivers
from brinell.inference.prediction import Stretches, predict
from brinell.machine import NORMAL, Mount, Orders, faults_in
from brinell.recording import Recording
from brinell.recording.speed import geared


@dataclass(frozen=True)
class WindowJudge:
    """A model that takes a bearing's orders reads the recording once for each bearing.

    Given the resolved `speed`, it reads only the stretches that were used.
    """

    model: Classifier
    speed: Speed | None
    explains: bool = False

    def __call__(self, analysis: Analysis) -> ModelJudgement:
        inputs, mounts = self.model.card.inputs, analysis.machine.mounts
        recording, speed, stretches = recording_for(inputs, analysis), self.speed, None
        if speed and (speed.is_known or inputs.stream("speed")):
            recording = speed.put_into(recording)
            stretches = None if speed.rotation.is_used.all() else speed.stretches
        if inputs.stream("orders") and mounts:
            return _most_telling([self._of_bearing(recording, m, stretches) for m in mounts])
        if orders := assumed_orders(inputs):
            recording = replace(recording, orders=orders)
        return self._judged(recording, stretches, mounts[0] if len(mounts) == 1 else None)

    def _of_bearing(
        self, recording: Recording, mount: Mount, stretches: Stretches | None
    ) -> ModelJudgement:
        at_shaft = replace(geared(recording, mount.ratio), orders=mount.bearing.orders)
        judgement = self._judged(at_shaft, stretches, mount)
        drivers = (driver.geared(mount.ratio) for driver in judgement.drivers)
        return replace(judgement, drivers=tuple(drivers))

    def _judged(
        self, recording: Recording, stretches: Stretches | None, mount: Mount | None
    ) -> ModelJudgement:
        prediction = predict(recording, self.model, stretches=stretches)
        dead = [signal_checks.dead_sensor(c) for c in prediction.channels if c.levels.is_flat]
        reason, label = next(iter(dead), prediction.reason), prediction.label
        state, confidence = self.model.card.states[label], 0.0 if dead else prediction.confidence
        faults = () if reason or state == NORMAL else faults_in(state) or (label,)
        findings = (
            learned_finding(fault, mount, confidence=confidence, is_understood=bool(state))
            for fault in faults
        )
        is_explained = self.explains and not reason
        return ModelJudgement(
            findings=tuple(findings),
            confidence=confidence,
            reason=reason,
            label=None if reason else label,
            is_understood=state is not None,
            closest=label,
            votes=prediction.votes,
            unfamiliar_windows=prediction.unfamiliar_windows,
            window_seconds=self.model.card.inputs.seconds,
            channels=prediction.channels,
            drivers=window_drivers(recording, self.model, label, stretches) if is_explained else (),
        )


def recording_for(inputs: Inputs, analysis: Analysis) -> Recording:
    """A model of one channel reads each sensor by itself."""
    recording, stream = analysis.recording, inputs.stream("vibration")
    if analysis.sensor is None or stream is None or stream.count > 1:
        return recording
    sensors = vibration_channels(recording)
    kept = (c for c in recording.channels if c not in sensors or c.name == analysis.sensor)
    return replace(recording, channels=tuple(kept))


def assumed_orders(inputs: Inputs) -> Orders | None:
    """For a machine whose bearing is not given."""
    if orders := inputs.usual_orders:
        warn(
            "No bearing is given, so the model takes it to be like those it was trained on "
            f"(bpfo={orders.bpfo:.2f}). Pass {option('bearing')} if it is not."
        )
    return orders


def _most_telling(judgements: list[ModelJudgement]) -> ModelJudgement:
    """Of one for each bearing: the surest fault, else a doubt, else the least sure `normal`."""
    faulty = [judgement for judgement in judgements if judgement.findings]
    if not faulty:
        return min(judgements, key=lambda judgement: (not judgement.reason, judgement.confidence))
    surest = max(faulty, key=lambda judgement: judgement.confidence)
    label = surest.label if len({judgement.label for judgement in faulty}) == 1 else None
    return replace(surest, findings=tuple(f for j in faulty for f in j.findings), label=label)
