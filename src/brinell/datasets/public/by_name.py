"""Public data by name, through the bearing-datasets package, which downloads and checks it."""

from collections import Counter
from functools import partial
from pathlib import Path
from typing import Any

from brinell._support.extras import require_extra
from brinell._support.files import cache_folder
from brinell._support.progress import say
from brinell.datasets.entry import Dataset, Entry
from brinell.errors import BrinellError, one_line, warn
from brinell.io import Reading
from brinell.machine import ORDER_NAMES, Orders
from brinell.recording import Channel, Kind, LazySamples, Recording

PREFIX = "public:"
Row = dict[str, Any]
_KIND_OF_QUANTITY: dict[str, Kind] = {
    "acceleration": "vibration",
    "velocity": "vibration",
    "current": "current",
    "speed": "speed",
    "sound_pressure": "sound",
    "temperature": "temperature",
}


def open_public(name: str, options: Reading) -> Dataset:
    """Each recording gets the vibration sensors at its fault, unless `options` name channels."""
    store = _store(name)
    recordings: dict[str, list[Row]] = {}
    for row in store.metadata("polars").iter_rows(named=True):
        recordings.setdefault(row["recording_id"], []).append(row)
    rows = [row for signals in recordings.values() for row in signals if _kind(row) == "vibration"]
    at_fault = [row for row in rows if row["sensor_at_fault"]]
    places = [
        place for place, _ in Counter(r["sensor_location"] for r in at_fault + rows).most_common()
    ]
    entries = [_entry(store, name, signals, places, options) for signals in recordings.values()]
    labelled = [entry for entry in entries if entry.label != "unknown"]
    if len(labelled) < len(entries):
        warn(f"{PREFIX}{name}: {len(entries) - len(labelled)} unlabelled recordings are left out.")
    return Dataset(f"{PREFIX}{name}", tuple(labelled))


def _store(name: str) -> Any:
    require_extra("datasets", "bearing_datasets", task="Public data by name")
    import bearing_datasets
    from bearing_datasets.build import load_spec

    root = Path(bearing_datasets.get_root()[0] or cache_folder() / "datasets")
    is_built = (root / name / "manifest.json").is_file()
    if not is_built and name not in bearing_datasets.list_datasets():
        raise BrinellError(f"{PREFIX}{name}: no such data set. `bearing-datasets list` names them.")
    try:
        about = bearing_datasets.open(name, root).manifest if is_built else load_spec(name, root)
        say(f"{name}: licence {about['license']}. Cite: {' '.join(about['citation'].split())}")
        if not is_built:
            say(f"Fetching it into {root} ({about.get('size', 'size unknown')})")
            bearing_datasets.build(name, root)
        return bearing_datasets.open(name, root)
    except Exception as error:  # Networks, archives and checksums fail in many ways.
        raise BrinellError(f"{PREFIX}{name}: cannot be fetched ({one_line(error)}).") from error


def _kind(row: Row) -> Kind:
    return _KIND_OF_QUANTITY.get(row.get("quantity", "acceleration"), "other")


def _entry(store: Any, name: str, rows: list[Row], places: list[str], options: Reading) -> Entry:
    sensors = [row for row in rows if _kind(row) == "vibration"]
    if wanted := options.get("channel"):
        sensors = [row for row in sensors if row["channel"] in wanted]
    elif sensors:
        best = min(
            sensors, key=lambda r: (not r["sensor_at_fault"], places.index(r["sensor_location"]))
        )
        sensors = [row for row in sensors if row["sensor_location"] == best["sensor_location"]]
    kept = sensors + [row for row in rows if _kind(row) not in ("vibration", "other")]
    first = (sensors or rows)[0]
    channels = tuple(
        Channel(
            row["channel"],
            LazySamples(row["n_samples"], partial(store.signal, row["signal_id"])),
            float(row["fs"]),
            _kind(row),
            None if row.get("unit") == "unknown" else row.get("unit"),
        )
        for row in kept
    )
    # A missing number is None or NaN.
    rpm, *orders = (
        value if (value := first.get(key)) and value > 0 else None
        for key in ("speed_rpm", *ORDER_NAMES)
    )
    known = [order for order in orders if order]
    source = f"{PREFIX}{name}/{first['recording_id']}"
    condition = first.get("operating_condition", first.get("load"))
    return Entry(
        files=(),
        label=first["fault_type"].replace("rolling_element", "ball"),
        bearing_id=first.get("bearing_id"),
        condition=None if condition is None else str(condition),
        orders=Orders(*known) if len(known) == len(ORDER_NAMES) else None,
        columns={"native_label": str(first["native_label"])},
        recording=Recording(channels, source, rpm, "data set").or_at_speed(options.get("rpm")),
    )
