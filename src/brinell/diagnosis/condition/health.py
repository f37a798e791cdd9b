"""What is measured of the whole machine: levels, spectra, and their rise over a reference."""

from dataclasses import dataclass, field
from functools import cached_property

from brinell.diagnosis.analysis import Analysis
from brinell.diagnosis.condition.overall import Overall, overall
from brinell.diagnosis.condition.reference import Comparison, Measured, Reference
from brinell.diagnosis.condition.spectrum import (
    OrderSpectrum,
    has_noise_floor,
    has_spectrum,
    spectrum_at,
    top_hertz,
)
from brinell.diagnosis.condition.tones import Place, tones_in
from brinell.diagnosis.speed import Speed
from brinell.machine import Machine
from brinell.recording import Channel

# Along the shaft, a line of this share of the one across it is no longer unbalance's.
_AXIAL = 0.7
_RINGING_HERTZ = 2000.0


@dataclass(frozen=True)
class Health:
    """At a `speed` that the bearings' judge has refined. Nothing is computed unasked."""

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
        return overall(used, rpm=self.rpm_at(channel.name), iso_class=self.machine.iso_class)

    def rpm_at(self, channel: str) -> float | None:
        if not (self.speed and self.speed.rpm and self.speed.is_likely):
            return None
        return self.speed.rpm * self.machine.ratios[self.machine.shaft_at(channel).name]

    @cached_property
    def readable(self) -> list[Channel]:
        """The channels that have a spectrum by order."""
        return [channel for channel in self.channels if has_spectrum(channel, self.speed)]

    @cached_property
    def audible(self) -> list[Channel]:
        """Those whose noise and impacts can be judged, which takes only a revolution."""
        return [channel for channel in self.channels if has_noise_floor(channel, self.speed)]

    def measured(self, channel: Channel) -> Measured:
        if channel.name not in self._measured:
            assert self.speed and self.speed.rpm
            spectrum = spectrum_at(channel, self.speed)
            supply = self.speed.supply_hertz and self.speed.supply_hertz / spectrum.shaft_hertz
            tones = tones_in(spectrum, self.machine, supply_order=supply)
            self._measured[channel.name] = Measured(spectrum, tones)
        return self._measured[channel.name]

    @cached_property
    def _comparisons(self) -> dict[str, Comparison | str]:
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
        compared = self._comparisons.items()
        top = top_hertz(self.machine, self.speed.rpm if self.speed else None)
        return {name: c.overlay.up_to(top) for name, c in compared if isinstance(c, Comparison)}

    @property
    def is_fully_compared(self) -> bool:
        """Whether each channel has a reference that reaches up to where bearings ring."""
        comparisons = map(self.comparison, self.channels)
        return all(one and one.highest_hertz >= _RINGING_HERTZ for one in comparisons)

    @property
    def notes(self) -> list[str]:
        return list(
            dict.fromkeys(why for why in self._comparisons.values() if isinstance(why, str))
        )

    def comparison(self, channel: Channel) -> Comparison | None:
        found = self._comparisons.get(channel.name)
        return found if isinstance(found, Comparison) else None

    def levels(self, channel: Channel) -> Overall:
        return self.overall[self.channels.index(channel)]

    def is_axial(self, channel: Channel) -> bool | None:
        """Whether its shaft shakes about as much lengthwise as across. None if no sensors tell."""
        shaft = self.machine.shaft_at(channel.name)
        sizes: dict[bool, list[float]] = {True: [], False: []}
        for other in self.readable:
            sensor = self.machine.sensor(other.name)
            if sensor and sensor.direction and self.machine.shaft_at(other.name) is shaft:
                first = self.measured(other).tones[Place("shaft", shaft.name, 1)]
                sizes[sensor.direction == "axial"].append(first.velocity)
        if not all(sizes.values()):
            return None
        return max(sizes[True]) >= _AXIAL * max(sizes[False])
