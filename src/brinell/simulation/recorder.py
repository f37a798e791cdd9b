"""Runs a simulated machine and records its sensors."""

import numpy as np

from brinell import dsp
from brinell.recording import Channel, Recording
from brinell.simulation.current import phase_currents
from brinell.simulation.rig import Motion, Rig, crane_duty
from brinell.simulation.vibration import vibration

VIBRATION_RATE, CURRENT_RATE, SPEED_RATE = 12_800.0, 10_000.0, 100.0


def record(
    rig: Rig,
    rng: np.random.Generator,
    *,
    seconds: float,
    rpm: float | None = None,
    rate: float = VIBRATION_RATE,
    current: bool = True,
) -> Recording:
    """Vibration at `rate` Hz, three currents and the speed: a steady `rpm`, or a crane's duty."""
    corners = crane_duty(rng, seconds) if rpm is None else (np.zeros(1), np.full(1, float(rpm)))

    def motion(at: float) -> Motion:
        speeds = np.interp(np.arange(round(seconds * at)) / at, *corners)
        return Motion(at, speeds, dsp.revolutions(speeds, rate=at))

    housing = vibration(rig, motion(rate), rng).astype(np.float32)
    channels = [Channel("vibration", housing, rate, "vibration", "g")]
    if current:
        phases = phase_currents(rig, motion(CURRENT_RATE), rng).astype(np.float32)
        channels += [
            Channel(f"current_{name}", phase, CURRENT_RATE, "current", "A")
            for name, phase in zip("rst", phases, strict=True)
        ]
    speed = motion(SPEED_RATE).rpm.astype(np.float32)
    channels.append(Channel("speed", speed, SPEED_RATE, "speed", "rpm"))
    return Recording(tuple(channels), "simulated machine", float(speed.mean()))
