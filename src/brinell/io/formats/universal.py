"""Time records in data set 58 of the Universal File Format, as text or binary."""

from pathlib import Path
from typing import Any

import numpy as np

from brinell._support.extras import require_extra
from brinell.io.contents import Contents, Signal
from brinell.io.failures import FormatError
from brinell.io.limits import require_unpackable
from brinell.io.options import Reading
from brinell.io.timebase import roundest, with_times

_TIME_FUNCTIONS = (0, 1)
_FREQUENCY_AXIS = 18


def read_file(path: Path, options: Reading) -> Contents:
    require_extra("formats", "pyuff", task=f"{path}: a UFF file")
    import pyuff

    require_unpackable(4 * path.stat().st_size)
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - 256, 0))
        if not file.read().rstrip().endswith(b"-1"):
            raise EOFError("its last data set is not closed")
    universal = pyuff.UFF(str(path))
    numbers = [number for number, kind in enumerate(universal.get_set_types()) if kind == 58]
    sets = [universal.read_sets(number) for number in numbers]
    records = [record for record in sets if _is_time_record(record)]
    if not records:
        raise FormatError("holds no time record in data set 58. Export the time signals.")
    notes = [f"{len(sets) - len(records)} of its functions are not time records, so no channels"]
    signals = [_signal(record, options) for record in records]
    return Contents(signals, "abscissa increment", notes=notes if sets[len(records) :] else [])


def _is_time_record(record: dict[str, Any]) -> bool:
    is_spectrum = record["abscissa_spec_data_type"] == _FREQUENCY_AXIS or np.iscomplexobj(
        record["data"]
    )
    return record["func_type"] in _TIME_FUNCTIONS and not is_spectrum


def _signal(record: dict[str, Any], options: Reading) -> Signal:
    def text(key: str) -> str | None:
        value = str(record[key]).strip()
        return None if value.upper() in ("", "NONE") else value

    if len(record["data"]) != record["num_pts"]:
        raise EOFError("a record is shorter than its header says")
    name = text("id1") or f"node {record['rsp_node']} direction {record['rsp_dir']}"
    signal = Signal(name, np.asarray(record["data"], float), unit=text("ordinate_axis_units_lab"))
    if not record["abscissa_spacing"]:
        return with_times([signal], np.asarray(record["x"], float), seconds=1.0, options=options)[0]
    # The format keeps six digits of the increment.
    rate = roundest(1 / record["abscissa_inc"], doubt=1e-5)
    return Signal(name, signal.data, rate, signal.unit, float(record["abscissa_min"]))
