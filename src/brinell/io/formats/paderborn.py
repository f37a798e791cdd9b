"""The MAT layout of Paderborn's test rig: channels in `Y`, each pointing to a time axis in `X`."""

from dataclasses import replace
from typing import Any

import numpy as np

from brinell.io.contents import Contents, Signal
from brinell.io.time_columns import on_even_grid

_RATE_OF_RASTER = {"HostService": 64_000.0, "Mech_4kHz": 4_000.0, "Temp_1Hz": 1.0}


def is_measurement(value: object) -> bool:
    return (
        isinstance(value, dict)
        and "X" in value
        and isinstance(value.get("Y"), list)
        and all(isinstance(item, dict) and "XIndex" in item for item in value["Y"])
    )


def contents_of(measurement: dict[str, Any]) -> Contents:
    signals, uneven = [], []
    for channel in measurement["Y"]:
        times = np.atleast_1d(measurement["X"][int(channel["XIndex"]) - 1]["Data"]).astype(float)
        rate = _RATE_OF_RASTER.get(channel["Raster"]) or 1 / float(np.median(np.diff(times)))
        signal = Signal(channel["Name"], np.atleast_1d(channel["Data"]), rate)
        # Interpolation dulls the highest frequencies, so an even axis keeps its samples.
        if np.abs(times - times[0] - np.arange(len(times)) / rate).max() * rate < 0.5:
            signals.append(replace(signal, start=float(times[0])))
        else:
            signals.append(on_even_grid(signal, times, rate=rate))
            uneven.append(signal.name)
    source = "time axes in X" + (f", interpolated for {', '.join(uneven)}" if uneven else "")
    return Contents(signals, source)
