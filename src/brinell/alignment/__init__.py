"""Puts sensors of different rates and start times on one time base."""

from brinell.alignment.aligned import Aligned, align, common_span, on_grid
from brinell.alignment.inputs import SLOW_KINDS, WAVE_KINDS, Batch, Inputs, Stream
from brinell.alignment.speed import rpm_at, speed_channel, with_speed_decoded

__all__ = [
    "SLOW_KINDS",
    "WAVE_KINDS",
    "Aligned",
    "Batch",
    "Inputs",
    "Stream",
    "align",
    "common_span",
    "on_grid",
    "rpm_at",
    "speed_channel",
    "with_speed_decoded",
]
