"""How unlikely a line is in noise, on the scales that the searches add up."""

import numpy as np

from brinell._support.arrays import FloatArray

# Real noise is not steady, so averaging more stretches than this proves no more.
_MOST_AVERAGES = 6


def significance(prominence: FloatArray, averages: float) -> FloatArray:
    """The prominence that is as unlikely in one spectrum of noise as this one is in their mean."""
    if averages == 1:
        return prominence
    above = np.maximum(prominence, 1)
    scaled: FloatArray = prominence + (min(averages, _MOST_AVERAGES) - 1) * (
        above - 1 - np.log(above)
    )
    return scaled


def height(prominence: FloatArray, averages: float) -> FloatArray:
    """Near 0 for noise, 1.4 for a line that is just clear, and 3.5 for one 20 dB over the floor."""
    heights: FloatArray = np.log1p(np.maximum(significance(prominence, averages) - 1, 0) / 3)
    return heights
