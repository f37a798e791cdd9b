"""Settles which of a machine's bearings a family of lines is from, where it fits several."""

from collections.abc import Sequence
from dataclasses import replace

from brinell.diagnosis.evidence import Evidence
from brinell.diagnosis.finding import Finding, bearing_action
from brinell.diagnosis.thresholds import THRESHOLDS
from brinell.machine import Machine

_SAME_LINE = 0.003


def without_echoes(findings: Sequence[Finding], machine: Machine) -> list[Finding]:
    """One finding for each family of lines, unless it fits different parts. Likeliest go first."""
    kept: list[Finding] = []
    for finding in findings:
        index = next((i for i, other in enumerate(kept) if _fits_both(finding, other)), None)
        if index is None:
            kept.append(finding)
            continue
        rival = kept[index]
        is_at = [_is_at_its_sensor(one, machine) for one in (rival, finding)]
        is_same_family = abs(finding.evidence[0].hertz / rival.evidence[0].hertz - 1) < _SAME_LINE
        if not (finding.is_confirmed and is_same_family) or is_at == [True, False]:
            continue
        if is_at == [False, True]:
            kept[index] = finding
        elif finding.fault == rival.fault:
            shaft = rival.shaft if rival.shaft == finding.shaft else None
            kept[index] = replace(
                rival, component=f"{rival.component} or {finding.component}", shaft=shaft
            )
        else:
            kept[index : index + 1] = (
                replace(one, is_confirmed=False, confidence=0.5) for one in (rival, finding)
            )
    return _beside_named(kept) if any(finding.is_confirmed for finding in kept) else kept


def _beside_named(findings: Sequence[Finding]) -> list[Finding]:
    """One damaged bearing makes the whole signal unsound, which says nothing of the others."""
    return [
        f if f.is_confirmed else replace(f, severity=1, action=bearing_action(1))
        for f in findings
        if f.is_confirmed or f.confidence >= THRESHOLDS.suspected
    ]


def _fits_both(finding: Finding, other: Finding) -> bool:
    return is_echo(finding.evidence[0], other.evidence[0])


def is_echo(mine: Evidence, theirs: Evidence) -> bool:
    """Whether the first is merely one of the lines of the second, which is another bearing's."""
    frequencies = (theirs.hertz, *(line.hertz for line in theirs.lines))
    is_there = any(abs(hertz / mine.hertz - 1) < _SAME_LINE for hertz in frequencies)
    return is_there and mine.component != theirs.component


def _is_at_its_sensor(finding: Finding, machine: Machine) -> bool:
    """Whether its lines are clearest at a sensor that sits on its own shaft."""
    sensor = machine.sensor(finding.evidence[0].channel)
    return sensor is not None and sensor.shaft == finding.shaft and len(machine.sensors) > 1
