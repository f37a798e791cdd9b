"""How large a file may be. docs/formats.md states these limits."""

from pathlib import Path

from brinell.io.failures import FormatError

MAX_CHANNELS = 256
MAX_NESTING = 8
# A file may unpack to this much; a file that is read in parts, also to this many times its size.
MAX_UNPACKED_BYTES = 2 << 30
MAX_COMPRESSION = 100


def require_few_channels(count: int) -> None:
    if count > MAX_CHANNELS:
        raise FormatError(
            f"holds {count} channels, and the limit is {MAX_CHANNELS}. "
            "Each column is a channel: save the samples one below the other."
        )


def require_shallow(depth: int) -> None:
    if depth > MAX_NESTING:
        raise FormatError(f"nests its variables deeper than the limit of {MAX_NESTING}.")


def require_unpackable(size: int, *, streamed_from: Path | None = None) -> None:
    """Judged by what the file claims, before anything of that size is made."""
    in_parts = MAX_COMPRESSION * streamed_from.stat().st_size if streamed_from else 0
    if size > max(MAX_UNPACKED_BYTES, in_parts):
        raise FormatError(
            f"would unpack to {size / (1 << 30):.1f} GiB, and the limit is "
            f"{MAX_UNPACKED_BYTES >> 30} GiB. Save it in parts, or as NPY, WAV or CSV."
        )
