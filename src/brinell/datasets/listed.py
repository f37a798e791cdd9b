"""The labelled recordings of a manifest."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from brinell.datasets.entry import Entry
from brinell.errors import warn
from brinell.io import Reading
from brinell.io.machine_file import Installation
from brinell.io.manifest import Listed, read_manifest
from brinell.io.options import OPTIONS
from brinell.machine import NORMAL, ORDER_NAMES, Listing, state_of
from brinell.machine.states import plain_state

_USED = {"path", "label", "bearing_id", "condition", "start", "recording", *OPTIONS, *ORDER_NAMES}


def entries(
    path: Path, defaults: Reading, catalogue: Sequence[Listing] = (), *, label: str | None = None
) -> list[Entry]:
    """`label` is for a manifest that has none at all."""
    listed = read_manifest(path, Installation(reading=defaults), catalogue=catalogue)
    has_labels = any("label" in item.row.cells for item in listed)
    return [_entry(item, None if label and has_labels else label) for item in listed]


def _entry(listed: Listed, label: str | None) -> Entry:
    cells, machine = dict(listed.row.cells), listed.installation.machine
    if label is not None:
        cells.setdefault("label", label)
    if "label" not in cells:
        raise listed.row.error("has no label. Every recording needs one, in a column named 'label'")
    state = plain_state(cells.get("state", ""))
    # A column "state" may be the user's own, with `normal` for the usual way of running.
    if state == NORMAL and state_of(cells["label"]) not in (None, NORMAL):
        warn(
            f"The label {cells['label']!r} is taken as a sound bearing, since its state is normal. "
            "If the manifest's column 'state' means something else, rename it."
        )
    return Entry(
        files=tuple(replace(file, nominal_rpm=machine.steady_rpm) for file in listed.files),
        label=cells["label"],
        bearing_id=cells.get("bearing_id"),
        condition=cells.get("condition"),
        orders=machine.only_orders,
        columns={name: cell for name, cell in cells.items() if name not in _USED},
        machine=machine,
        state=state,
    )
