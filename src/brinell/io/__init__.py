"""One reader per file format, each giving a `Recording`."""

from brinell.io.failures import UnreadableError
from brinell.io.options import Reading, ReadOptions
from brinell.io.reading import EXTENSIONS, Source, read, read_with
from brinell.io.spool import Spool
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
