"""A folder with one subfolder of recordings for each label."""

from pathlib import Path

from brinell.datasets.entry import Entry, SourceFile
from brinell.io import Reading
from brinell.io.folders import recordings_in


def entries(folder: Path, defaults: Reading) -> list[Entry]:
    return [
        Entry((SourceFile(path, defaults),), subfolder.name)
        for subfolder in sorted(folder.iterdir())
        if subfolder.is_dir() and not subfolder.name.startswith((".", "__"))
        for path in recordings_in(subfolder, encoding=defaults.get("encoding"))
    ]
