"""Whether a signal can be trusted to show a fault if there is one."""

from collections.abc import Iterator

import numpy as np

from brinell.diagnosis.envelope_bank import CLEAR, EnvelopeBank
from brinell.diagnosis.finding import SENSOR, Finding
from brinell.diagnosis.rotation import Rotation
from brinell.machine import Machine
from brinell.recording import Channel
from brinell.recording.holding import held_samples
from brinell.recording.units import MAINS_HERTZ

# Fewer revolutions than the first cannot part a fault order from the shaft's harmonics.
# Fewer than the second leave a weak fault under the noise.
FEWEST_REVOLUTIONS, ENOUGH_REVOLUTIONS = 8, 20
# A shorter move holds too few impacts to show their rhythm, however many such moves there are.
_SHORTEST_MOVE = 1.0
STOPPED_RPM = 1.0
_FEWEST_SAMPLES, _FEWEST_SAMPLES_A_REVOLUTION = 256, 8
_CLIPPED_SHARE = 0.001
_FEWEST_LEVELS = 16
_SILENT_SHARE = 0.2
_HUM_LINES = 6
# A waveform reaches further below its mean than this many standard deviations, or is symmetrical.
_ONE_SIDED = 2.0
# Early impacts ring housings at 2 kHz and more, and their envelope needs room for harmonics.
_LOWEST_BANDWIDTH_HZ = 2500.0
_LEAST_HARMONICS = 4


def obstacle(rotation: Rotation, rate: float) -> str | None:
    """Why no spectra can be taken."""
    if rotation.rpm < STOPPED_RPM:
        return "The machine is stopped. Record it while it runs."
    if max(rotation.moves) < _SHORTEST_MOVE:
        return too_few_revolutions(rotation.revolutions, rotation)
    samples = rate * rotation.seconds
    if samples < max(_FEWEST_SAMPLES, _FEWEST_SAMPLES_A_REVOLUTION * rotation.revolutions):
        return f"The sample rate, {rate:g} Hz, is too low for this speed. Check both."
    return None


def spectrum_doubts(
    rotation: Rotation, bank: EnvelopeBank, *, rate: float, fault_order: float
) -> Iterator[str]:
    """Reasons, each with what to do, why finding no fault would not mean that there is none."""
    if bank.revolutions < ENOUGH_REVOLUTIONS:
        yield too_few_revolutions(bank.revolutions, rotation)
    needed = 2 * max(_LEAST_HARMONICS * fault_order * rotation.rpm / 60, _LOWEST_BANDWIDTH_HZ)
    if rate < needed:
        yield (
            f"The sample rate, {rate:g} Hz, is too low to catch bearing impacts. "
            f"Record at {max(2 * needed, 10_000):.0f} Hz or more."
        )
    elif 2 * bank.bandwidth < needed:
        yield (
            f"The signal holds nothing above {bank.bandwidth:.0f} Hz, where bearing impacts ring. "
            "Record without a low-pass filter, or with a sensor of wider range."
        )
    if _is_white(bank, rotation):
        yield (
            "The signal is featureless noise, with no sign of a turning shaft. Check that the "
            "machine runs and that the sensor is mounted."
        )


def is_still(channel: Channel) -> bool:
    """Whether it shows no more than the last few bits of its converter."""
    middle = len(channel) // 2
    return len(np.unique(channel.read(max(middle - 2048, 0), middle + 2048))) < _FEWEST_LEVELS


def is_one_sided(channel: Channel) -> bool:
    levels = channel.levels
    below, above = levels.mean - levels.low, levels.high - levels.mean
    return levels.low >= 0 and below < _ONE_SIDED * levels.std and above > 2 * below


def dead_sensor(channel: Channel) -> str:
    return f"Channel {channel.name} is flat, as from a dead sensor. Check it and its cable."


def sensor_fault(channel: Channel, machine: Machine) -> Finding:
    sensor = machine.sensor(channel.name)
    shaft = sensor.shaft if sensor else None
    return Finding(
        fault=SENSOR,
        component=f"sensor {channel.name}" + (f" at the {shaft} shaft" if shaft else ""),
        shaft=shaft,
        severity=1,
        confidence=1.0,
        action="Check the sensor and its cable, and measure again.",
    )


def too_few_revolutions(revolutions: float, rotation: Rotation) -> str:
    return (
        f"The recording holds too few revolutions: {revolutions:.1f}. Record for at least "
        f"{100 * 60 / rotation.rpm:.1f} s, which is 100 revolutions."
    )


def channel_doubts(channel: Channel) -> Iterator[str]:
    """What is wrong with its samples, and what to do."""
    levels, at_limits, repeats = channel.levels, 0, 0
    for block in channel.blocks():
        at_limits += int(np.count_nonzero((block == levels.high) | (block == levels.low)))
        still = block[1:] == block[:-1]
        repeats += int(np.count_nonzero(still[:-8] & still[4:-4] & still[8:]))
    if is_still(channel):
        yield (
            f"Channel {channel.name} hardly moves: it takes fewer than {_FEWEST_LEVELS} values. "
            "The machine is stopped, the sensor is dead, or the gain is too low."
        )
    elif holding := held_samples(channel):
        yield holding
    elif is_one_sided(channel):
        yield (
            f"Channel {channel.name} is never negative and swings only upwards, as a spectrum, an "
            "envelope or a magnitude does. Export the plain waveform."
        )
    elif at_limits > max(_CLIPPED_SHARE * len(channel), 8):
        yield (
            f"Channel {channel.name} is clipped: {at_limits / len(channel):.1%} of its samples sit "
            "at its limits. Record again with a wider range."
        )
    elif repeats > _SILENT_SHARE * len(channel):
        yield f"Channel {channel.name} drops out for long stretches. Check the sensor's cable."


def _is_white(bank: EnvelopeBank, rotation: Rotation) -> bool:
    """Hum of the mains is no feature, since a cut cable picks it up too."""
    levels = np.array([row.level for row in bank.rows])
    # The lowest band of each width has had its rumble removed.
    is_whole = np.array([row.band.low > 0 for row in bank.rows])
    evenness = (bank.spectra.share * 2.0**levels)[is_whole]
    line = rotation.rpm / 60 / bank.lines_per_order
    hertz = np.arange(2, bank.spectra.raw.shape[1]) * line
    apart = [np.abs(hertz - mains * np.rint(hertz / mains).clip(1)) for mains in MAINS_HERTZ]
    is_own = np.minimum(*apart) > _HUM_LINES * line
    has_lines = (
        max(bank.spectra.raw[:, 2:][:, is_own].max(initial=0), bank.highest[2:].max()) > 2 * CLEAR
    )
    return bool(len(evenness) and evenness.max() < 1.4 * evenness.min() and not has_lines)
