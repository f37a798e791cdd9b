"""One reader per file format, each giving a `Recording`."""

from brinell.io.contents import Reading, ReadOptions, Spool, UnreadableError
from brinell.io.reading import EXTENSIONS, Source, read, read_with
from brinell.io.summary import Info, info

__all__ = [
    "EXTENSIONS",
    "Info",
    "ReadOptions",
    "Reading",
    "Source",
    "Spool",
    "UnreadableError",
    "info",
    "read",
    "read_with",
]
