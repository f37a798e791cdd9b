"""The findings of the whole machine, once its bearings have been judged."""

from collections.abc import Iterator, Sequence

from brinell.diagnosis.condition import noise
from brinell.diagnosis.condition.actions import action_for
from brinell.diagnosis.condition.health import Health
from brinell.diagnosis.condition.limits import LIMITS
from brinell.diagnosis.condition.motor import motor_findings
from brinell.diagnosis.condition.severity import of_velocity, on_scale
from brinell.diagnosis.condition.signatures import Signature, signatures_in
from brinell.diagnosis.condition.teeth import tooth_findings
from brinell.diagnosis.finding import Finding, Severity, worst_first
from brinell.machine import FAULTS
from brinell.machine.zones import ZONE_LIMITS, zone_of
from brinell.recording import Channel

JUDGE = "the velocity spectrum"
# Under these shares of its limit, a velocity holds no fault's lines: with gears, and without.
_CALM_GEARS, _CALM = 0.2, 0.4
# A rise alone does not stop a machine, least of all one that the standard calls good.
_WORST_RISE_IN_ZONE: dict[str | None, Severity] = {"A": 1, "B": 2}
# Gears ring high, where even a loud tone has this many times less velocity.
_GEAR_LEEWAY = 4
_OF_A_SHAFT = ("unbalance", "misalignment", "looseness")


def judge_machine(health: Health, *, bearings: Sequence[Finding] = ()) -> tuple[Finding, ...]:
    """Beside the findings of its `bearings`."""
    found = list(_of_teeth(health))
    if health.analysis.phases and health.speed:
        found += motor_findings(health.analysis.phases, health.speed, health.machine)
    # Impacts have harmonics and noise of their own.
    is_struck = any(f.severity > 1 for f in (*bearings, *found) if f.fault in (*FAULTS, "gear"))
    for channel in health.audible:
        has_tones = channel in health.readable
        risen = list(_by_change(health, channel)) if has_tones else []
        of_tones = [*_by_level(health, channel), *risen] if has_tones else []
        found += (
            f for f in of_tones if not (is_struck and (f.fault, f.severity) == ("looseness", 1))
        )
        if not is_struck:
            found += _of_noise(health, channel, is_explained=bool(risen))
    return _merged(found)


def _of_teeth(health: Health) -> Iterator[Finding]:
    analysis, machine = health.analysis, health.machine
    if not (health.speed and health.readable and any(shaft.teeth for shaft in machine.shafts)):
        return
    ratios = (*(mount.ratio for mount in machine.mounts), 1.0)
    if ratio := next((ratio for ratio in ratios if not analysis.obstacle(ratio)), None):
        share = health.speed.rotation.rpm / analysis.rotation.rpm
        yield from tooth_findings(
            analysis.spectra(ratio).at_true_speed(share).bank, machine, ratio=ratio
        )


def _by_level(health: Health, channel: Channel) -> Iterator[Finding]:
    """Zone C or D is put down to the largest group of tones, if that accounts for it."""
    levels = health.levels(channel)
    if not (levels.velocity and levels.zone and levels.iso_class):
        return
    limit = ZONE_LIMITS[levels.iso_class][1]
    has_gears = any(shaft.teeth for shaft in health.machine.shafts)
    if levels.velocity < (_CALM_GEARS if has_gears else _CALM) * limit:
        return
    tones = health.measured(channel).tones
    signatures = list(signatures_in(tones, health.machine, is_axial=health.is_axial(channel)))
    largest = max((signature.velocity for signature in signatures), default=0.0)
    for signature in signatures:
        leads = signature.velocity == largest and largest > 0.5 * levels.velocity
        velocity = max(signature.velocity, levels.velocity) if leads else signature.velocity
        if signature.velocity >= signature.share * limit or velocity > limit:
            severity = of_velocity(velocity, levels.iso_class)
            yield _finding(signature, severity, channel, f"{signature.velocity:.2g} mm/s")


def _by_change(health: Health, channel: Channel) -> Iterator[Finding]:
    if (comparison := health.comparison(channel)) is None:
        return
    levels, added = health.levels(channel), comparison.new_tones
    for signature in signatures_in(added, health.machine, is_axial=health.is_axial(channel)):
        velocity = signature.velocity * (_GEAR_LEEWAY if signature.fault == "gear" else 1)
        if velocity >= LIMITS.notable * comparison.velocity:
            loudest = max(signature.places, key=lambda place: added[place].velocity)
            rise = comparison.tone_rises[loudest]
            zone = zone_of(velocity, levels.iso_class) if levels.zone and levels.iso_class else None
            severity = min(on_scale(rise, LIMITS.rises), _WORST_RISE_IN_ZONE.get(zone, 3))
            yield _finding(signature, severity, channel, f"{rise:.1f} times its reference")


def _of_noise(health: Health, channel: Channel, *, is_explained: bool) -> Iterator[Finding]:
    if (rpm := health.rpm_at(channel.name)) and noise.may_be_loud(channel, rpm):
        yield from noise.by_level(health.measured(channel).spectrum, health.machine, rpm=rpm)
    if comparison := health.comparison(channel):
        yield from noise.by_change(comparison, health.machine, is_explained=is_explained)


def _finding(signature: Signature, severity: Severity, channel: Channel, size: str) -> Finding:
    return Finding(
        fault=signature.fault,
        component=signature.component,
        shaft=signature.shaft,
        severity=severity,
        confidence=0.9 - 0.1 * len(signature.rivals),
        action=action_for(signature.fault, severity),
        judges=(JUDGE,),
        observed=f"Channel {channel.name} shows {signature.seen}, at {size}.",
        channel=channel.name,
        rivals=signature.rivals,
        check=signature.check,
        level=signature.velocity,
    )


def _merged(findings: Sequence[Finding]) -> tuple[Finding, ...]:
    """One for each fault of each part. A shaft's harmonics have one cause at all sensors."""
    kept: dict[tuple[str, str], Finding] = {}
    for finding in worst_first(findings):
        kind = "shaft" if finding.fault in _OF_A_SHAFT else finding.fault
        kept.setdefault((kind, finding.component), finding)
    named = max((f.severity for f in kept.values() if f.fault != "changed"), default=0)
    return tuple(f for f in kept.values() if f.fault != "changed" or f.severity > named)
