"""Judges the whole machine, once its bearings have been judged."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from brinell.diagnosis.analysis import Analysis
from brinell.diagnosis.condition import noise
from brinell.diagnosis.condition.actions import action_for
from brinell.diagnosis.condition.limits import LIMITS
from brinell.diagnosis.condition.motor import motor_findings
from brinell.diagnosis.condition.overall import Overall, overall
from brinell.diagnosis.condition.reference import Comparison, Measured, Reference
from brinell.diagnosis.condition.severity import of_velocity, on_scale, pace
from brinell.diagnosis.condition.signatures import Signature, signatures_in
from brinell.diagnosis.condition.spectrum import (
    OrderSpectrum,
    has_spectrum,
    order_spectrum,
    top_hertz,
)
from brinell.diagnosis.condition.teeth import tooth_findings
from brinell.diagnosis.condition.tones import Place, Tones, tones_in
from brinell.diagnosis.finding import Finding, Severity, bearing_action, worst_first
from brinell.diagnosis.speed import Speed
from brinell.machine import FAULTS, Machine
from brinell.machine.zones import ASSUMED_CLASS, ZONE_LIMITS, zone_of
from brinell.recording import Channel
from brinell.recording.units import UNITS, plain_unit

JUDGE = "the velocity spectrum"
# Along the shaft, a line of this share of the one across it is no longer unbalance's.
_AXIAL = 0.7
# Under this share of its limit, a velocity holds no fault's lines.
_CALM = 0.2
_WORST_IN_ZONE: dict[str | None, Severity] = {"A": 1, "B": 2}


@dataclass(frozen=True)
class Health:
    """What is measured of the whole machine, at a `speed` that the bearings' judge has refined.

    Nothing is computed until it is asked for.
    """

    analysis: Analysis
    channels: tuple[Channel, ...]
    speed: Speed | None
    reference: Reference | None = None
    _measured: dict[str, Measured] = field(default_factory=dict, repr=False, init=False)

    @property
    def machine(self) -> Machine:
        return self.analysis.machine

    @cached_property
    def overall(self) -> tuple[Overall, ...]:
        return tuple(map(self._overall, self.channels))

    def _overall(self, channel: Channel) -> Overall:
        used = self.speed.while_used(channel) if self.speed else channel
        return overall(used, rpm=self._rpm_at(channel.name), iso_class=self.machine.iso_class)

    def _rpm_at(self, channel: str) -> float | None:
        if not (self.speed and self.speed.rpm and self.speed.is_likely):
            return None
        return self.speed.rpm * self.machine.ratios[self.machine.shaft_at(channel).name]

    @cached_property
    def readable(self) -> list[Channel]:
        """The channels that have a spectrum by order."""
        return [channel for channel in self.channels if has_spectrum(channel, self.speed)]

    def measured(self, channel: Channel) -> Measured:
        if channel.name not in self._measured:
            assert self.speed and self.speed.rpm
            spectrum = order_spectrum(channel, self.speed.rotation)
            spectrum = spectrum.at_true_speed(within=self.speed.uncertainty)
            supply = self.speed.supply_hertz and self.speed.supply_hertz / spectrum.shaft_hertz
            tones = tones_in(spectrum, self.machine, supply_order=supply)
            self._measured[channel.name] = Measured(spectrum, tones)
        return self._measured[channel.name]

    @cached_property
    def comparisons(self) -> dict[str, Comparison | str]:
        """For each channel, or why there is none."""
        if self.reference is None:
            return {}
        names = [c.name for c in (self.analysis.whole or self.analysis).channels]
        compared = {
            c.name: self.reference.comparison(self.measured(c), names=names) for c in self.readable
        }
        return compared or {"": "The recording has no spectrum to compare with the reference."}

    @property
    def baselines(self) -> dict[str, OrderSpectrum]:
        """The low end of each compared channel's nearest reference."""
        compared = self.comparisons.items()
        top = top_hertz(self.machine, self.speed.rpm if self.speed else None)
        return {name: c.overlay.up_to(top) for name, c in compared if isinstance(c, Comparison)}

    @property
    def notes(self) -> list[str]:
        return list(dict.fromkeys(why for why in self.comparisons.values() if isinstance(why, str)))

    def findings(self, *, bearings: Sequence[Finding]) -> tuple[Finding, ...]:
        """Those of the whole machine, beside the `bearings`' own."""
        found = [*self._of_teeth(), *self._of_motor()]
        is_struck = any(f.severity > 1 for f in (*bearings, *found) if f.fault in (*FAULTS, "gear"))
        for channel in self.readable:
            comparison = self.comparisons.get(channel.name)
            comparison = comparison if isinstance(comparison, Comparison) else None
            by_tones = [*self._by_level(channel), *self._by_change(channel, comparison)]
            # Impacts have harmonics and noise of their own.
            found += [
                f for f in by_tones if not (is_struck and f.fault == "looseness" and f.severity < 2)
            ]
            if not is_struck:
                found += self._of_noise(channel, comparison, is_explained=bool(by_tones))
        return _merged(found)

    def graded(self, finding: Finding) -> Finding:
        """A bearing's plain damage, with the severity that its levels call for."""
        named = {item.channel for item in finding.evidence}
        channels = [c for c in self.readable if c.name in named] or self.readable
        if (
            finding.severity < 2
            or not channels
            or finding.action != bearing_action(finding.severity)
        ):
            return finding
        severity, seen = max(self._of_impacts(finding, channel) for channel in channels)
        return replace(
            finding, severity=severity, action=bearing_action(severity), observed=seen or None
        )

    def _of_impacts(self, finding: Finding, channel: Channel) -> tuple[Severity, str]:
        assert self.speed and self.speed.rpm
        rpm = self.speed.rpm * self.machine.ratios.get(finding.shaft or "", 1.0)
        if (peak := noise.peak_in_g(self.speed.while_used(channel))) is not None:
            severity = max(on_scale(peak / pace(rpm), LIMITS.peaks), 2)
            seen = f"Its impacts reach {peak:.2g} g at {channel.name}."
        else:
            severity, seen = finding.severity, ""
            if severity == 2 and self._has_grown(finding, channel):
                severity, seen = (
                    3,
                    "Its lines have grown into the plain spectrum, or into sidebands.",
                )
        if isinstance(comparison := self.comparisons.get(channel.name), Comparison):
            rise = max(band.rise for band in comparison.band_rises)
            severity = max(severity, min(on_scale(rise, LIMITS.rises), 3))
            seen = f"{seen} A band is {rise:.1f} times its reference.".strip()
        return severity, seen

    def _has_grown(self, finding: Finding, channel: Channel) -> bool:
        if not finding.evidence:
            return False
        family, spectrum = finding.evidence[0], self.measured(channel).spectrum
        lines = (
            spectrum.level(0.99 * n * family.hertz, 1.01 * n * family.hertz) for n in range(1, 5)
        )
        share = (math.hypot(*lines) / spectrum.level(0, math.inf)) ** 2
        # A fixed race has no sidebands until its damage has spread.
        is_fixed = any(
            m.component == finding.component and m.bearing.rotating != finding.fault
            for m in self.machine.mounts
        )
        has_spread = is_fixed and finding.fault in ("inner", "outer") and family.sidebands >= 4
        return share >= LIMITS.grown_share or has_spread

    def _of_teeth(self) -> Iterator[Finding]:
        if not (self.readable and any(shaft.teeth for shaft in self.machine.shafts)):
            return
        assert self.speed
        ratios = (mount.ratio for mount in self.machine.mounts)
        ratio = next((r for r in (*ratios, 1.0) if not self.analysis.obstacle(r)), None)
        if ratio is not None:
            share = self.speed.rotation.rpm / self.analysis.rotation.rpm
            bank = self.analysis.spectra(ratio).at_true_speed(share).bank
            yield from tooth_findings(bank, self.machine, ratio=ratio)

    def _of_motor(self) -> Iterable[Finding]:
        phases = self.analysis.phases
        return motor_findings(phases, self.speed, self.machine) if phases and self.speed else ()

    def _levels(self, channel: Channel) -> Overall:
        return self.overall[self.channels.index(channel)]

    def _signatures(self, channel: Channel, tones: Tones) -> list[Signature]:
        return list(signatures_in(tones, self.machine, is_axial=self._is_axial(channel)))

    def _is_axial(self, channel: Channel) -> bool | None:
        """Whether its shaft shakes about as much lengthwise as across. None if no sensors tell."""
        shaft = self.machine.shaft_at(channel.name)
        sizes: dict[bool, list[float]] = {True: [], False: []}
        for other in self.readable:
            sensor = self.machine.sensor(other.name)
            if sensor and sensor.direction and self.machine.shaft_at(other.name) is shaft:
                first = self.measured(other).tones[Place("shaft", shaft.name, 1)]
                sizes[sensor.direction == "axial"].append(first.velocity)
        if not sizes[True]:
            return None
        return max(sizes[True]) >= _AXIAL * max(sizes[False], default=0)

    def _by_level(self, channel: Channel) -> Iterator[Finding]:
        """Zone C or D is put down to the largest group of tones, if that accounts for it."""
        if plain_unit(channel.unit) not in UNITS:
            return
        levels, iso_class = self._levels(channel), self.machine.iso_class or ASSUMED_CLASS
        limit = ZONE_LIMITS[iso_class][1]
        if levels.velocity is None or levels.zone is None or levels.velocity < _CALM * limit:
            return
        signatures = self._signatures(channel, self.measured(channel).tones)
        largest = max((signature.velocity for signature in signatures), default=0.0)
        for signature in signatures:
            leads = signature.velocity == largest and largest > 0.5 * levels.velocity
            velocity = max(signature.velocity, levels.velocity) if leads else signature.velocity
            if signature.velocity >= signature.share * limit or velocity > limit:
                size = f"{signature.velocity:.2g} mm/s"
                yield _finding(signature, of_velocity(velocity, iso_class), channel, size)

    def _by_change(self, channel: Channel, comparison: Comparison | None) -> Iterator[Finding]:
        if comparison is None:
            return
        levels, added = self._levels(channel), comparison.new_tones
        for signature in self._signatures(channel, added):
            # Gears ring high, where even a loud tone has little velocity.
            leeway = 4 if signature.fault == "gear" else 1
            if signature.velocity * leeway < LIMITS.notable * comparison.velocity:
                continue
            loudest = max(signature.places, key=lambda place: added[place].velocity)
            rise = comparison.tone_rises[loudest]
            # A rise alone does not stop a machine, least of all one that the standard calls good.
            zone = levels.zone and zone_of(
                signature.velocity * leeway, levels.iso_class or ASSUMED_CLASS
            )
            most = _WORST_IN_ZONE.get(zone, 3)
            severity = min(on_scale(rise, LIMITS.rises), most)
            yield _finding(signature, severity, channel, f"{rise:.1f} times its reference")

    def _of_noise(
        self, channel: Channel, comparison: Comparison | None, *, is_explained: bool
    ) -> Iterator[Finding]:
        rpm = self._rpm_at(channel.name)
        assert rpm
        if noise.may_be_loud(channel, rpm):
            yield from noise.by_level(self.measured(channel).spectrum, self.machine, rpm=rpm)
        if comparison:
            yield from noise.by_change(comparison, self.machine, is_explained=is_explained)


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
    of_shaft = ("unbalance", "misalignment", "looseness")
    kept: dict[tuple[str, str], Finding] = {}
    for finding in worst_first(findings):
        kept.setdefault(
            ("" if finding.fault in of_shaft else finding.fault, finding.component), finding
        )
    is_named = any(finding.fault != "changed" for finding in kept.values())
    return tuple(f for f in kept.values() if f.fault != "changed" or not is_named)
