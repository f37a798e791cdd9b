"""Manifests: tables with a row for each file."""

import re
from dataclasses import replace
from pathlib import Path

from brinell.bearing import ORDER_NAMES, Orders, orders_of
from brinell.datasets.entry import Entry, SourceFile
from brinell.errors import BrinellError, warn
from brinell.io import ReadOptions
from brinell.io.catalogue import orders_in
from brinell.io.table import Row, read_table
from brinell.recording import KINDS

_USED = {"path", "label", "bearing_id", "condition", "rate", "rpm", "channel", "kind", "start"}
_USED |= {"pulses_per_rev", "recording", "sheet", "sensitivity", *ORDER_NAMES}


def entries(path: Path, defaults: ReadOptions, *, labelled: bool = True) -> list[Entry]:
    """Rows that share a `recording` name are one entry. `defaults` fill in empty cells."""
    groups: dict[str | int, list[Row]] = {}
    for index, row in enumerate(read_table(path, key="path", encoding=defaults.encoding)):
        groups.setdefault(row.cells.get("recording", index), []).append(row)
    if not groups:
        raise BrinellError(f"{path}: lists no recordings.")
    return [_entry(rows, path.parent, defaults, labelled) for rows in groups.values()]


def _entry(rows: list[Row], folder: Path, defaults: ReadOptions, labelled: bool) -> Entry:
    merged = Row(rows[0].place, {k: v for row in reversed(rows) for k, v in row.cells.items()})
    if labelled and "label" not in merged.cells:
        raise merged.error("has no label. Every recording needs one, in a column named 'label'")
    if len({row.cells["label"].casefold() for row in rows if "label" in row.cells}) > 1:
        raise merged.error(f"the files of recording {merged.cells['recording']} differ in label")
    return Entry(
        files=tuple(_file(row, folder, defaults) for row in rows),
        label=merged.cells.get("label", ""),
        bearing_id=merged.cells.get("bearing_id"),
        condition=merged.cells.get("condition"),
        orders=_orders(merged),
        columns={name: cell for name, cell in merged.cells.items() if name not in _USED},
    )


def _file(row: Row, folder: Path, defaults: ReadOptions) -> SourceFile:
    if "path" not in row.cells:
        raise row.error("has no path")
    typed_kind = row.cells.get("kind", "").casefold()
    channels = [name for name in re.split(r"\s*[;|]\s*", row.cells.get("channel", "")) if name]
    numbers = {name: row.number(name) for name in ("rate", "rpm", "pulses_per_rev")}
    options = replace(
        defaults,
        rate=defaults.rate if numbers["rate"] is None else numbers["rate"],
        rpm=defaults.rpm if numbers["rpm"] is None else numbers["rpm"],
        pulses_per_rev=numbers["pulses_per_rev"] or defaults.pulses_per_rev,
        channels=tuple(channels) or defaults.channels,
        sheet=row.cells.get("sheet", defaults.sheet),
        sensitivity=row.cells.get("sensitivity", defaults.sensitivity),
        # A column "kind" with other words in it is the user's own.
        kind=next((kind for kind in KINDS if kind == typed_kind), defaults.kind),
    )
    path = folder / row.cells["path"].replace("\\", "/")
    return SourceFile(path, options, start=row.number("start", may_be_thousands=False))


def _orders(row: Row) -> Orders | None:
    if (orders := orders_in(row, ORDER_NAMES)) or "bearing" not in row.cells:
        return orders
    try:
        return orders_of(row.cells["bearing"])[0]
    except BrinellError as error:
        warn(f"{error} Until then it has no orders.")
        return None
