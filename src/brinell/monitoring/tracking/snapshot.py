"""What is kept of one recording: each sensor's level, fault evidence and coarse spectrum."""

import numpy as np
from pydantic import Field
from scipy import fft

from brinell._support.settings import Settings
from brinell.diagnosis import Diagnoser, Diagnosis
from brinell.diagnosis.analysis import Analysis, analysis_of, vibration_channels
from brinell.diagnosis.condition.health import Health
from brinell.diagnosis.condition.judge import judge_machine
from brinell.diagnosis.pooling import Pool
from brinell.diagnosis.result import Condition, condition_of
from brinell.diagnosis.signal_checks import channel_doubts, is_still
from brinell.diagnosis.speed import Speed
from brinell.errors import warn
from brinell.machine import FAULTS, UNCERTAIN, Machine
from brinell.recording import Channel, Recording

_BANDS, _SEGMENT, _MOST_SEGMENTS = 64, 512, 64
DISPUTED = "disputed"
_VAGUE = ("changed", "roughness")


class Sign(Settings):
    """What a diagnosis found. A vague sign says that there is damage, but not of which part."""

    fault: str
    component: str | None = None
    is_vague: bool = False


class Measurement(Settings):
    """One sensor in one snapshot. `level` is the RMS.

    `faults` are the names of what was found, and `signs` says what each name stands for.
    `strengths` is the evidence under any name. `spectrum` is in dB, in equal bands up to
    `top_hertz`. `velocity` is in mm/s where the unit is known, and `zone` is its ISO 20816 zone.
    """

    level: float
    is_still: bool
    faults: tuple[str, ...] = ()
    signs: dict[str, Sign] = Field(default_factory=dict)
    strengths: dict[str, float]
    spectrum: tuple[float, ...]
    top_hertz: float
    velocity: float | None = None
    zone: str | None = None
    condition: Condition = "unknown"


class Snapshot(Settings):
    """`time` is in seconds since 1970, or the snapshot's number where there is no clock.

    It `is_short` if a bearing makes so few revolutions that a pool would help. That is not stored.
    """

    name: str
    time: float
    rpm: float | None
    sensors: dict[str, Measurement]
    is_short: bool = Field(default=False, exclude=True)


def snapshot_of(
    recording: Recording, diagnoser: Diagnoser, *, name: str, time: float, pool: Pool | None = None
) -> Snapshot:
    """Each sensor is diagnosed alone, since it may sit on a bearing of its own.

    With the machine's `pool`, short moves are judged together with those of earlier snapshots.
    """
    analysis, pool = analysis_of(recording, diagnoser.machine), pool and pool.at(time)
    for note in analysis.notes_on_machine:
        warn(note)
    names = [channel.name for channel in vibration_channels(analysis.recording)]
    has_speed = analysis.is_speed_stated or bool(analysis.machine.mounts or diagnoser.reference)
    speed = analysis.speed if has_speed else None
    speed = speed if speed and speed.is_likely else None
    return Snapshot(
        name=name,
        time=time,
        rpm=speed.rpm if speed else None,
        sensors={n: _measured(analysis, n, diagnoser, speed, pool) for n in names},
        is_short=bool(
            speed
            and any(Pool.takes(speed.rotation.geared(m.ratio)) for m in analysis.machine.mounts)
        ),
    )


def _measured(
    whole: Analysis, name: str, diagnoser: Diagnoser, speed: Speed | None, pool: Pool | None
) -> Measurement:
    analysis, signs, strengths = whole.of_sensor(name, pool), {}, {}
    channel, machine = analysis.channels[0], analysis.machine
    if diagnoser.can_judge(whole, name):
        diagnosis = diagnoser.judge(analysis)
        signs, of_machine, condition = _signs(diagnosis), diagnosis.of_machine, diagnosis.condition
        levels = next((one for one in diagnosis.overall if one.channel == name), None)
        strengths = {
            _name(str(item.fault), item.component, machine): round(item.strength, 3)
            for item in (diagnosis.physical.evidence if diagnosis.physical else ())
        }
    else:
        health = Health(analysis, (channel,), speed, diagnoser.reference)
        of_machine, levels = judge_machine(health), health.overall[0]
        is_doubted = (speed and speed.doubt) or any(channel_doubts(channel))
        is_compared = health.comparison(channel) is not None and not is_doubted
        condition = condition_of(of_machine, [levels], is_otherwise_sound=is_compared)
    # A change or a roughness says that something is wrong, but not which part.
    signs |= {
        f.fault: Sign(fault=f.fault, component=f.component, is_vague=f.fault in _VAGUE)
        for f in reversed(of_machine)
        if f.severity > 1
    }
    channel = speed.while_used(channel) if speed else channel
    return Measurement(
        level=channel.levels.std,
        is_still=is_still(channel),
        faults=tuple(signs),
        signs=signs,
        strengths=strengths,
        spectrum=_coarse_spectrum(channel),
        top_hertz=channel.rate / 2,
        velocity=levels.velocity if levels else None,
        zone=levels.zone if levels else None,
        condition=condition,
    )


def _signs(diagnosis: Diagnosis) -> dict[str, Sign]:
    if diagnosis.reason:
        plain = [finding for finding in diagnosis.findings if finding.severity > 1]
        component = plain[0].component if len({f.component for f in plain}) == 1 else None
        disputed = Sign(fault=UNCERTAIN, component=component, is_vague=True)
        return {DISPUTED: disputed} if plain else {}
    # Only a label of known meaning has more than the lowest severity.
    return {
        _name(f.fault, f.component, diagnosis.machine): Sign(
            fault=f.fault, component=f.component, is_vague=f.fault not in FAULTS and f.severity > 1
        )
        for f in diagnosis.judgement.named
    }


def _name(fault: str, component: str | None, machine: Machine) -> str:
    return f"{fault} in {component}" if len(machine.mounts) > 1 and fault in FAULTS else fault


def _coarse_spectrum(channel: Channel) -> tuple[float, ...]:
    count = min(len(channel) // _SEGMENT, _MOST_SEGMENTS)
    if not count:
        return ()
    segments = channel.read(0, count * _SEGMENT).reshape(count, _SEGMENT) - channel.levels.mean
    power = np.abs(fft.rfft(segments * np.hanning(_SEGMENT))[:, 1:] / _SEGMENT) ** 2
    bands = power.mean(axis=0).reshape(_BANDS, -1).sum(axis=1)
    return tuple((10 * np.log10(bands + 1e-30)).round(1).tolist())
