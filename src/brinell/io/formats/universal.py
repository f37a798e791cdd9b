"""Time records in data set 58 of the Universal File Format, as text or binary."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from brinell._support.extras import require_extra
from brinell.io.contents import Contents, Signal
from brinell.io.failures import FormatError
from brinell.io.limits import require_unpackable
from brinell.io.naming import SECONDS_IN, kind_by_unit
from brinell.io.options import Reading
from brinell.io.time_columns import roundest, with_times
from brinell.recording import Kind

_TIME_FUNCTIONS = (0, 1)
# The format's numbers for what an axis measures. 0 and 1 leave it open.
_OPEN, _TIME, _RPM = (0, 1), 17, 19
_KIND_OF_ORDINATE: dict[int, Kind] = {5: "temperature", 11: "vibration", 12: "vibration"}
_KIND_OF_ORDINATE |= {_RPM: "speed", 21: "sound"}


def read_file(path: Path, options: Reading) -> Contents:
    require_extra("formats", "pyuff", task=f"{path}: a UFF file")
    import pyuff

    require_unpackable(4 * path.stat().st_size)
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - 256, 0))
        if not file.read().rstrip().endswith(b"-1"):
            raise EOFError("its last data set is not closed")
    universal = pyuff.UFF(str(path))
    numbers = [number for number, kind in enumerate(universal.get_dataset_types()) if kind == 58]
    sets = [universal.read_datasets(number) for number in numbers]
    records = [record for record in sets if _is_time_record(record)]
    if not records:
        raise FormatError(
            "has no time record in data set 58, as a spectrum has none. Export the waveform."
        )
    notes = [f"{len(sets) - len(records)} of its functions are not time records, so no channels"]
    signals = [_signal(record, options) for record in records]
    return Contents(signals, "abscissa increment", notes=notes if sets[len(records) :] else [])


def _is_time_record(record: dict[str, Any]) -> bool:
    unit = _text(record, "abscissa_axis_units_lab")
    is_over_time = record["abscissa_spec_data_type"] in (*_OPEN, _TIME)
    is_over_time &= unit is None or unit.casefold() in SECONDS_IN
    is_real = not np.iscomplexobj(record["data"])
    return record["func_type"] in _TIME_FUNCTIONS and is_over_time and is_real


def _text(record: dict[str, Any], key: str) -> str | None:
    value = str(record[key]).strip("[]() ")
    return None if value.upper() in ("", "NONE") else value


def _signal(record: dict[str, Any], options: Reading) -> Signal:
    if len(record["data"]) != record["num_pts"]:
        raise EOFError("a record is shorter than its header says")
    name = _text(record, "id1") or f"node {record['rsp_node']} direction {record['rsp_dir']}"
    unit, ordinate = _text(record, "ordinate_axis_units_lab"), record["ordinate_spec_data_type"]
    kind = None if ordinate in _OPEN else _KIND_OF_ORDINATE.get(ordinate, "other")
    # A microphone is a pressure, and programs leave the type at acceleration for a current.
    kind = (ordinate in (12, 15) and kind_by_unit(name, unit)) or kind
    signal = Signal(name, np.asarray(record["data"], float), unit=unit, kind=kind)
    seconds = SECONDS_IN[(_text(record, "abscissa_axis_units_lab") or "s").casefold()]
    if not record["abscissa_spacing"]:
        times = np.asarray(record["x"], float)
        return with_times([signal], times, seconds=seconds, options=options)[0]
    # The format keeps six digits of the increment.
    rate = roundest(1 / (record["abscissa_inc"] * seconds), doubt=1e-5)
    return replace(signal, rate=rate, start=float(record["abscissa_min"]) * seconds)
