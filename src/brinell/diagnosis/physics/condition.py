"""Whether a signal can be trusted to show a fault if there is one."""

from collections.abc import Iterator, Sequence

import numpy as np

from brinell.diagnosis.physics.envelope_bank import EnvelopeBank
from brinell.diagnosis.physics.rotation import Rotation
from brinell.diagnosis.physics.shaft import CLEAR
from brinell.recording import Channel

# Fewer revolutions than the first cannot part a fault order from the shaft's harmonics.
# Fewer than the second leave a weak fault under the noise.
FEWEST_REVOLUTIONS, ENOUGH_REVOLUTIONS = 8, 20
_CLIPPED_SHARE = 0.001
_FEWEST_LEVELS = 16
_SILENT_SHARE = 0.2
# Impacts ring structures at 1 kHz and more, and their envelope needs room for harmonics.
_LOWEST_BANDWIDTH_HZ = 1000.0
_LEAST_HARMONICS = 4


def doubts(
    channels: Sequence[Channel], rotation: Rotation, bank: EnvelopeBank, *, fault_order: float
) -> Iterator[str]:
    """Reasons, each with what to do, why finding no fault would not mean that there is none."""
    for channel in channels:
        yield from _of_channel(channel)
    if rotation.revolutions < ENOUGH_REVOLUTIONS:
        yield too_few_revolutions(rotation)
    needed = 2 * max(_LEAST_HARMONICS * fault_order * rotation.rpm / 60, _LOWEST_BANDWIDTH_HZ)
    if channels[0].rate < needed:
        yield (
            f"The sample rate, {channels[0].rate:g} Hz, is too low to catch bearing impacts. "
            f"Record at {max(2 * needed, 10_000):.0f} Hz or more."
        )
    if _is_white(bank):
        yield (
            "The signal is featureless noise, with no sign of a turning shaft. Check that the "
            "machine runs and that the sensor is mounted."
        )


def is_still(channel: Channel) -> bool:
    """Whether it shows no more than the last few bits of its converter."""
    middle = len(channel) // 2
    return len(np.unique(channel.read(max(middle - 2048, 0), middle + 2048))) < _FEWEST_LEVELS


def dead_sensor(channel: Channel) -> str:
    return f"Channel {channel.name} is flat, as from a dead sensor. Check it and its cable."


def too_few_revolutions(rotation: Rotation) -> str:
    return (
        f"The recording holds too few revolutions: {rotation.revolutions:.1f}. Record for at least "
        f"{100 * 60 / rotation.rpm:.1f} s, which is 100 revolutions."
    )


def _of_channel(channel: Channel) -> Iterator[str]:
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
    elif at_limits > max(_CLIPPED_SHARE * len(channel), 8):
        yield (
            f"Channel {channel.name} is clipped: {at_limits / len(channel):.1%} of its samples sit "
            "at its limits. Record again with a wider range."
        )
    elif repeats > _SILENT_SHARE * len(channel):
        yield f"Channel {channel.name} drops out for long stretches. Check the sensor's cable."


def _is_white(bank: EnvelopeBank) -> bool:
    levels = np.array([row.level for row in bank.rows])
    # The lowest band of each width has had its rumble removed.
    is_whole = np.array([row.band.low > 0 for row in bank.rows])
    evenness = (bank.spectra.share * 2.0**levels)[is_whole]
    has_lines = max(bank.spectra.raw[:, 2:].max(), bank.highest[2:].max()) > 2 * CLEAR
    return bool(len(evenness) and evenness.max() < 1.4 * evenness.min() and not has_lines)
