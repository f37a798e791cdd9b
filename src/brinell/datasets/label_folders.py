"""A folder with a subfolder for each label, and perhaps in those one for each bearing."""

from dataclasses import replace
from pathlib import Path

from brinell._support.progress import say
from brinell.datasets.entry import Entry, SourceFile
from brinell.io import Reading
from brinell.io.folders import recordings_in


def entries(folder: Path, defaults: Reading) -> list[Entry]:
    """A bearing's name means one bearing under all labels, as in a manifest."""
    found = [
        Entry((SourceFile(path, defaults),), subfolder.name, inner[0] if inner else None)
        for subfolder in sorted(folder.iterdir())
        if subfolder.is_dir() and not subfolder.name.startswith((".", "__"))
        for path in recordings_in(subfolder, encoding=defaults.get("encoding"))
        for inner in [path.relative_to(subfolder).parts[:-1]]
    ]
    if not (bearings := {entry.bearing_id for entry in found} - {None}):
        return found
    say(f"{folder}: taking the {len(bearings)} folders inside the labels' as one bearing each")
    # Files that lie directly under a label may well be of one bearing.
    return [replace(entry, bearing_id=entry.bearing_id or entry.label) for entry in found]
