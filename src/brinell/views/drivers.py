"""What drove a model's verdict, in words and beside the faults' lines."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from brinell.diagnosis import Diagnosis
from brinell.views.charts import INK, LEGEND_ABOVE, Figure, chart
from brinell.views.evidence import fault_cursors

if TYPE_CHECKING:
    from brinell.inference.drivers import Driver

# A band that moves the odds by less than a fifth has driven nothing.
_LEAST_WEIGHT = 0.2
_LEAST_SHARE_OF_AXIS = 0.008


def on_axis(diagnosis: Diagnosis, axis: str) -> list["Driver"]:
    """None if all of them together would be too faint to draw."""
    drivers = diagnosis.learned.drivers if diagnosis.learned else ()
    own = [driver for driver in drivers if driver.axis == axis]
    return own if any(abs(driver.weight) >= _LEAST_WEIGHT / 4 for driver in own) else []


def in_words(diagnosis: Diagnosis) -> Iterator[str]:
    forms = {
        "order": "impacts at {:.2f} to {:.2f} times the shaft's speed",
        "Hz": "{:.0f} to {:.0f} Hz",
    }
    strongest = (max(on_axis(diagnosis, axis), key=_weight, default=None) for axis in forms)
    leading = [driver for driver in strongest if driver and driver.weight >= _LEAST_WEIGHT]
    if leading:
        leading.sort(key=_weight, reverse=True)
        bands = (forms[driver.axis].format(driver.low, driver.high) for driver in leading)
        yield f"The model relies most on {', and then on '.join(bands)}."


def by_frequency(diagnosis: Diagnosis) -> Figure:
    return _bars(on_axis(diagnosis, "Hz"), x="Frequency (Hz)")


def by_order(diagnosis: Diagnosis) -> Figure:
    drivers, physical = on_axis(diagnosis, "order"), diagnosis.physical
    figure = _bars(drivers, x="Order of the envelope")
    if physical and physical.view and physical.rpm:
        top = max(abs(driver.weight) for driver in drivers)
        cursors = fault_cursors(physical.view, scale=physical.view.rpm / physical.rpm, height=top)
        figure["data"][:0] = cursors
        figure["layout"]["legend"] = LEGEND_ABOVE
    return figure


def _weight(driver: "Driver") -> float:
    return driver.weight


def _bars(drivers: Sequence["Driver"], *, x: str) -> Figure:
    last = 1.05 * max(driver.high for driver in drivers)
    bars = {
        "type": "bar",
        "x": [round((driver.low + driver.high) / 2, 3) for driver in drivers],
        "width": [max(0.9 * (d.high - d.low), _LEAST_SHARE_OF_AXIS * last) for d in drivers],
        "y": [round(driver.weight, 3) for driver in drivers],
        "marker": {"color": INK},
        "showlegend": False,
        "name": "",
    }
    figure = chart([bars], x=x, y="Weight (log odds)")
    figure["layout"]["xaxis"]["range"] = [0, last]
    return figure
