"""One reader per file format, each giving a `Recording`."""

from brinell.io.contents import ReadOptions, Spool, UnreadableError
from brinell.io.reading import EXTENSIONS, Source, channel_names, read, read_with
from brinell.io.summary import Info, info

__all__ = [
    "EXTENSIONS",
    "Info",
    "ReadOptions",
    "Source",
    "Spool",
    "UnreadableError",
    "channel_names",
    "info",
    "read",
    "read_with",
]
