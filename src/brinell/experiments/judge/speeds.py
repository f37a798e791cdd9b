"""What the network that picks the speed learns from, and how it is built."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from brinell.diagnosis.rotation import Rotation
from brinell.diagnosis.speed.candidates import CANDIDATES, features_of, propose
from brinell.diagnosis.speed.following import follow
from brinell.diagnosis.speed.landmarks import landmarks_of
from brinell.diagnosis.speed.network import logits
from brinell.diagnosis.speed.scale import ANY_RPM, means_within
from brinell.diagnosis.speed.vibration import Vibration
from brinell.experiments.judge.lesson import Examples, Lesson, Shapes
from brinell.recording.speed import rpm_at
from brinell.simulation.hostile import Case

_WIDTH, _MESSAGE = 64, 32


def _example(case: Case, rng: np.random.Generator) -> Examples | None:
    """A machine whose speed is known only to lie in a range, which seldom misses it."""
    channels, is_crane = case.recording.of_kind("vibration"), case.machine.rpm is not None
    times = np.linspace(0, channels[0].duration, 400)
    speeds = rpm_at(case.recording, times)
    assert speeds is not None
    span = np.exp(rng.uniform(0.3, 2))
    lowest = case.rpm / span ** rng.uniform(-0.03, 1.03)
    if is_crane:
        span = rng.uniform(2.5, 7)
        lowest = speeds.max() * rng.uniform(1, 1.4) / span
    rpm = ANY_RPM if rng.random() < 0.15 and not is_crane else (lowest, lowest * span)
    usual, vibration = np.sqrt(rpm[0] * rpm[1]), Vibration(channels, 0, times[-1], rpm[1])
    if is_crane:
        course = follow(vibration, rpm=rpm, usual=usual)
        rotation, landmarks = course.rotation, course.landmarks
        if not rotation.spans:
            return None
        ratios = (np.interp(rotation.times, times, speeds) / rotation.speeds)[rotation.is_used]
        true_rpm = float(np.median(ratios)) * rotation.rpm + 1e-9
        is_followed = float(np.median(np.abs(ratios * rotation.rpm / true_rpm - 1))) < 0.04
    else:
        # Following a speed is slow, and adds nothing to a machine that is nearly steady.
        rotation = Rotation(times, speeds * usual / speeds.mean(), np.ones(len(times), bool), False)
        landmarks = landmarks_of(vibration.traces(slice(0, None)), rotation)
        true_rpm, is_followed = case.rpm, True
    bearing = case.machine.mounts[0].bearing if case.machine.mounts else None
    lowest, highest = means_within(rotation, rpm)
    hertz = np.resize(propose(landmarks, lowest / 60, highest / 60, bearing), CANDIDATES)
    errors = np.abs(60 * hertz / true_rpm - 1)
    return {
        "candidate": features_of(landmarks, hertz, bearing, span=highest / lowest),
        "is_true": (errors == errors.min()) * (errors < 0.03) * float(is_followed),
    }


def _shapes(data: dict[str, Tensor]) -> tuple[Shapes, Shapes]:
    with_bias = {
        "candidate": (data["candidate"].shape[-1], _WIDTH),
        "speak": (_WIDTH, _MESSAGE),
        "odds": (_WIDTH, 1),
        **dict.fromkeys(("deepen", "last"), (_WIDTH, _WIDTH)),
    }
    return with_bias, {"heard": (_MESSAGE, _WIDTH)}


def _loss(weights: dict[str, Tensor], batch: dict[str, Tensor]) -> Tensor:
    odds = functional.pad(logits(weights, batch["candidate"], torch), (0, 1))
    is_true = torch.cat([batch["is_true"], 1 - batch["is_true"].amax(dim=1, keepdim=True)], dim=1)
    return -(odds.log_softmax(dim=1) + torch.log(is_true + 1e-12)).logsumexp(dim=1).mean()


SPEEDS = Lesson(
    "speed", _example, ("candidate",), _shapes, _loss, machines=60_000, cranes=7_000, members=2
)
