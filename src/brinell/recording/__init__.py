"""A recording: channels with their kind, rate and unit, and the shaft speed."""

from brinell.recording.channel import (
    BLOCK_SAMPLES,
    KINDS,
    SLOW_KINDS,
    WAVE_KINDS,
    Channel,
    Kind,
    LazySamples,
    Samples,
)
from brinell.recording.recording import Recording, names_of

__all__ = [
    "BLOCK_SAMPLES",
    "KINDS",
    "SLOW_KINDS",
    "WAVE_KINDS",
    "Channel",
    "Kind",
    "LazySamples",
    "Recording",
    "Samples",
    "names_of",
]
