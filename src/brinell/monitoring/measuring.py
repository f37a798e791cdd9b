"""A recording to a snapshot. Each sensor is diagnosed alone, as it may sit on its own bearing."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import fft

from brinell.diagnosis import Diagnoser, Diagnosis, Finding
from brinell.diagnosis.analysis import Analysis, analysis_of, vibration_channels
from brinell.diagnosis.condition.health import Health
from brinell.diagnosis.condition.overall import TOP_HERTZ, bands_of
from brinell.diagnosis.pooling import Pool
from brinell.diagnosis.result import condition_of
from brinell.diagnosis.signal_checks import STOPPED_RPM, is_still
from brinell.diagnosis.speed import Speed
from brinell.errors import option, warn
from brinell.machine import FAULTS, UNCERTAIN, Machine
from brinell.monitoring.tracking.snapshot import (
    DISPUTED,
    HIGH,
    SHAFT,
    VELOCITY,
    Measurement,
    Sign,
    Snapshot,
    Turning,
)
from brinell.recording import Channel, Recording
from brinell.recording.units import UNITS, plain_unit

_BANDS, _SEGMENT, _MOST_SEGMENTS = 64, 512, 64
# For the one side of the spectrum, and for the taper.
_TO_MEAN_SQUARE = 2 / 0.375
# A change or a roughness says that something is wrong, but not which part.
_VAGUE = ("changed", "roughness")


@dataclass(frozen=True)
class Measured:
    """A snapshot with what it was made from. `recording` holds only the channels that count."""

    snapshot: Snapshot
    recording: Recording
    diagnoses: dict[str, Diagnosis]


def measure(
    recording: Recording,
    diagnoser: Diagnoser,
    *,
    name: str,
    time: float,
    is_driven: bool | None = None,
    pool: Pool | None = None,
) -> Measured:
    """With the machine's `pool`, short moves are judged together with those of earlier snapshots.

    By default it `is_driven` if the recording has a speed of its own.
    """
    analysis, pool = analysis_of(recording, diagnoser.machine), pool and pool.at(time)
    for note in analysis.notes_on_channels:
        warn(note)
    names = [channel.name for channel in vibration_channels(analysis.recording)]
    has_speed = analysis.is_speed_stated or bool(analysis.machine.mounts or diagnoser.reference)
    speed = analysis.speed if has_speed else None
    diagnoses = {}
    for sensor in names:
        judges = diagnoser if diagnoser.has_model_for(analysis, sensor) else None
        if judges or has_speed:
            judges = judges or replace(diagnoser, model=None)
            diagnoses[sensor] = judges.judge(analysis.of_sensor(sensor, pool))
    speed = speed if speed and speed.is_likely else None
    is_driven = recording.has_speed if is_driven is None else is_driven
    snapshot = Snapshot(
        name=name,
        time=time,
        rpm=speed.rpm if speed else None,
        sensors={
            n: _measurement(analysis.of_sensor(n), diagnoses.get(n), speed, diagnoser)
            for n in names
        },
        is_driven=bool(speed.supply_hertz or (is_driven and (speed.rpm or 0) >= STOPPED_RPM))
        if speed
        else is_driven,
        is_short=bool(
            speed
            and any(Pool.takes(speed.rotation.geared(m.ratio)) for m in analysis.machine.mounts)
        ),
    )
    return Measured(snapshot, analysis.recording, diagnoses)


def _measurement(
    analysis: Analysis, diagnosis: Diagnosis | None, speed: Speed | None, diagnoser: Diagnoser
) -> Measurement:
    whole = analysis.channels[0]
    health, channel = Health(analysis, (whole,), speed), speed.while_used(whole) if speed else whole
    known = (one for one in (diagnosis.overall if diagnosis else ()) if one.channel == whole.name)
    levels, power = next(known, None) or health.overall[0], _band_powers(channel)
    bands = levels.bands or bands_of(channel, rpm=health.rpm_at(channel.name))
    high = power[int(np.ceil(_BANDS * TOP_HERTZ / (channel.rate / 2))) :]
    indicators = {HIGH: np.sqrt(_TO_MEAN_SQUARE * high.sum()) if len(high) > _BANDS / 4 else None}
    indicators |= {VELOCITY: bands.velocity, SHAFT: bands.shaft} if bands else {}
    measured = Measurement(
        level=channel.levels.std,
        unit=channel.unit,
        kurtosis=levels.kurtosis and round(levels.kurtosis, 2),
        bands={name: float(f"{value:.4g}") for name, value in indicators.items() if value},
        is_still=is_still(channel),
        strengths={},
        spectrum=tuple((10 * np.log10(power + 1e-30)).round(1).tolist()),
        top_hertz=channel.rate / 2,
        velocity=levels.velocity,
        zone=levels.zone,
        iso_class=levels.iso_class,
        condition=condition_of((), [levels], is_otherwise_sound=False),
        doubt=f"Only levels are followed. Give {option('rpm')} and {option('bearing')}.",
        has_judge=bool(
            analysis.machine.mounts or diagnoser.reference or (diagnosis and diagnosis.learned)
        ),
    )
    return measured.model_copy(update=_of_diagnosis(diagnosis)) if diagnosis else measured


def _of_diagnosis(diagnosis: Diagnosis) -> dict[str, Any]:
    signs, physical = _of_bearings(diagnosis), diagnosis.physical
    if not (diagnosis.baselines or plain_unit(diagnosis.channels[0].unit) in UNITS):
        signs = {name: sign.changed({"is_sized": False}) for name, sign in signs.items()}
    signs |= {
        finding.fault: _sign(finding, is_vague=finding.fault in _VAGUE)
        for finding in reversed(diagnosis.of_machine)
        if finding.severity > 1
    }
    doubt = None if diagnosis.is_like_its_reference else diagnosis.reason
    turning = Turning.UNKNOWN if doubt else Turning.JUDGED
    return {
        "faults": tuple(signs),
        "signs": signs,
        "strengths": {
            _name(str(item.fault), item.component, diagnosis.machine): round(item.strength, 3)
            for item in (physical.evidence if physical else ())
        },
        "condition": diagnosis.condition,
        "doubt": doubt,
        "turning": Turning.PROVEN if physical and physical.speed_confirmed else turning,
    }


def _of_bearings(diagnosis: Diagnosis) -> dict[str, Sign]:
    if not diagnosis.reason:
        # Only a label of known meaning has more than the lowest severity.
        return {
            _name(f.fault, f.component, diagnosis.machine): _sign(
                f, is_vague=f.fault not in FAULTS and f.severity > 1
            )
            for f in diagnosis.judgement.named
        }
    if not (plain := [finding for finding in diagnosis.judgement.findings if finding.severity > 1]):
        return {}
    component = plain[0].component if len({f.component for f in plain}) == 1 else None
    unplaced = {"fault": UNCERTAIN, "component": component, "observed": diagnosis.reason}
    return {DISPUTED: _sign(plain[0], is_vague=True).changed(unplaced)}


def _sign(finding: Finding, *, is_vague: bool) -> Sign:
    kept = ("fault", "component", "severity", "action", "observed")
    return Sign(**{name: getattr(finding, name) for name in kept}, is_vague=is_vague)


def _name(fault: str, component: str | None, machine: Machine) -> str:
    return f"{fault} in {component}" if len(machine.mounts) > 1 and fault in FAULTS else fault


def _band_powers(channel: Channel) -> np.ndarray:
    """Of segments from all over the recording."""
    if not (count := len(channel) // _SEGMENT):
        return np.empty(0)
    step = -(-count // _MOST_SEGMENTS)
    whole = (block[: len(block) // _SEGMENT * _SEGMENT] for block in channel.blocks())
    segments = np.concatenate([block.reshape(-1, _SEGMENT)[::step].copy() for block in whole])
    segments = (segments - np.float32(channel.levels.mean)) * np.hanning(_SEGMENT).astype("f4")
    power = np.square(np.abs(fft.rfft(segments)[:, 1:] / _SEGMENT))
    bands: np.ndarray = power.mean(axis=0, dtype=float).reshape(_BANDS, -1).sum(axis=1)
    return bands
