"""A recording made ready for the judges: its channels, its speed, and its spectra on demand."""

from dataclasses import dataclass, field, replace
from functools import cached_property

from brinell.diagnosis import signal_checks
from brinell.diagnosis.envelope_bank import EnvelopeBank, envelope_bank
from brinell.diagnosis.motor_current import CurrentSpectrum, current_spectrum
from brinell.diagnosis.rotation import Rotation, rotation_of
from brinell.errors import option
from brinell.machine import FAULTS, Machine
from brinell.recording import Channel, Recording, names_of
from brinell.recording.speed import with_speed_decoded
from brinell.recording.time_base import common_span, on_grid

HARMONICS = 5
# Without a geometry, the bands and the order axis are laid out for bearings of these BPFIs.
_USUAL_BPFI, _HIGHEST_BPFI = 6.0, 9.0


@dataclass(frozen=True)
class ShaftSpectra:
    """Spectra in orders of one shaft. `doubts` say why they might not show a fault."""

    rotation: Rotation
    bank: EnvelopeBank
    current: CurrentSpectrum | None
    doubts: tuple[str, ...]

    def at_true_speed(self, share: float) -> "ShaftSpectra":
        """Once it is known that the shaft turns at this share of the speed that was given."""
        per_order = self.bank.lines_per_order * share
        current = self.current and replace(
            self.current,
            lines_per_order=self.current.lines_per_order * share,
            supply_order=self.current.supply_order / share,
        )
        rotation = replace(self.rotation.geared(share), is_measured=True)
        return ShaftSpectra(
            rotation, replace(self.bank, lines_per_order=per_order), current, self.doubts
        )


@dataclass(frozen=True)
class Analysis:
    """All that the judges share. Nothing is computed until one of them asks for it.

    With a `sensor`, only that vibration channel is judged.
    """

    recording: Recording
    machine: Machine
    sensor: str | None = None
    _spectra: dict[float, ShaftSpectra] = field(default_factory=dict, repr=False)

    @cached_property
    def channels(self) -> tuple[Channel, ...]:
        """The vibration channels that are judged, dead ones too."""
        channels = vibration_channels(self.recording)
        chosen = tuple(channel for channel in channels if self.sensor in (None, channel.name))
        for channel in chosen:
            self.recording.require_finite(channel)
        return chosen

    @cached_property
    def live_channels(self) -> list[Channel]:
        """By name, so that not even a tie depends on their order in the file."""
        return sorted((c for c in self.channels if not c.levels.is_flat), key=lambda c: c.name)

    @cached_property
    def _span(self) -> tuple[float, float]:
        return common_span(self.recording, [*self.channels, *self.recording.of_kind("speed")])

    @cached_property
    def rotation(self) -> Rotation:
        """Of the machine's first shaft."""
        if not self.recording.has_speed and self.machine.rpm is not None:
            raise self.recording.error(
                f"holds no shaft speed, and its machine gives only a range. Pass {option('rpm')}."
            )
        return rotation_of(self.recording, *self._span)

    @cached_property
    def _phases(self) -> list[Channel]:
        """The motor's currents, where they are alive and were recorded with the vibration."""
        start, stop = self._span
        for phase in self.recording.of_kind("current"):
            self.recording.require_finite(phase)
        return [
            phase
            for phase in self.recording.of_kind("current")
            if not phase.levels.is_flat
            and min(phase.start + phase.duration, stop) - max(phase.start, start)
            > (stop - start) / 2
        ]

    @property
    def notes(self) -> list[str]:
        """The channels that could not be used."""
        dead = [signal_checks.dead_sensor(c) for c in self.channels if c.levels.is_flat]
        unused = [phase for phase in self.recording.of_kind("current") if phase not in self._phases]
        return dead + [f"Current {p.name} is flat or recorded at another time." for p in unused]

    @cached_property
    def channel_doubts(self) -> list[str]:
        return [doubt for c in self.live_channels for doubt in signal_checks.channel_doubts(c)]

    def obstacle(self, ratio: float) -> str | None:
        """Why there are no spectra for a shaft that turns `ratio` times as fast as the first."""
        rotation = self.rotation.geared(ratio)
        if not self.live_channels:
            return signal_checks.dead_sensor(self.channels[0])
        return signal_checks.obstacle(rotation, min(c.rate for c in self.live_channels))

    def spectra(self, ratio: float) -> ShaftSpectra:
        """In orders of the shaft that turns `ratio` times as fast as the first."""
        if ratio not in self._spectra:
            self._spectra[ratio] = self._computed(ratio)
        return self._spectra[ratio]

    def _computed(self, ratio: float) -> ShaftSpectra:
        (start, stop), rotation = self._span, self.rotation.geared(ratio)
        rate = min(channel.rate for channel in self.live_channels)
        channels = [on_grid(c, rate=rate, start=start, stop=stop) for c in self.live_channels]
        variants = [v for m in self.machine.mounts if m.ratio == ratio for v in m.bearing.variants]
        order = max((max(map(orders.of, FAULTS)) for orders in variants), default=_USUAL_BPFI)
        top_order = 1.1 * HARMONICS * (order if variants else _HIGHEST_BPFI) + 2
        bank = envelope_bank(channels, rotation, fault_order=order, top_order=top_order)
        doubts = signal_checks.spectrum_doubts(rotation, bank, rate=rate, fault_order=order)
        current = current_spectrum(self._phases, rotation) if self._phases else None
        return ShaftSpectra(rotation, bank, current, (*self.channel_doubts, *doubts))


def vibration_channels(recording: Recording) -> tuple[Channel, ...]:
    channels = recording.of_kind("vibration") or recording.of_kind("sound")
    if not channels:
        raise recording.error(
            f"has no vibration channel, only {names_of(recording.channels)}. Record vibration too."
        )
    return channels


def on_machine(recording: Recording, machine: Machine) -> tuple[Recording, list[str]]:
    """The recording with its speed resolved and the machine's sensors only, and notes on that."""
    recording = with_speed_decoded(recording)
    if not recording.has_speed:
        recording = replace(recording, rpm=machine.steady_rpm)
    vibration = recording.of_kind("vibration")
    unlisted = [channel for channel in vibration if not machine.sensor(channel.name)]
    if not machine.sensors or not unlisted:
        return recording, []
    if len(unlisted) == len(vibration):
        return recording, [f"The machine lists no sensor {names_of(unlisted)}. All are used."]
    kept = tuple(channel for channel in recording.channels if channel not in unlisted)
    note = f"Left out, since the machine lists no such sensor: {names_of(unlisted)}."
    return replace(recording, channels=kept), [note]
