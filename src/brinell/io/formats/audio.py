"""WAV, FLAC, MP3 and OGG files. Integer samples are scaled so that full scale is 1."""

import re
from functools import partial
from pathlib import Path

import soundfile

from brinell._support.arrays import FloatArray
from brinell.io.contents import Contents, Signal
from brinell.io.failures import as_errors_of
from brinell.io.limits import require_unpackable
from brinell.io.options import Reading
from brinell.io.spool import Spool
from brinell.recording import BLOCK_SAMPLES, LazySamples

_LOSSY, _UNKNOWN_LENGTH = ("MPEG", "VORBIS", "OPUS"), 1 << 62
_CAUTION = (
    "It is lossy sound, which smears the faint impacts of early damage. Record it as WAV or FLAC."
)


def read_file(path: Path, options: Reading) -> Contents:
    header = soundfile.info(path)
    is_lossy = header.subtype.startswith(_LOSSY)
    if is_lossy or header.frames >= _UNKNOWN_LENGTH:
        return Contents(_decoded(path), "file header", doubts=(_CAUTION,) if is_lossy else ())
    require_unpackable(4 * header.frames * header.channels, streamed_from=path)

    def read(index: int, start: int, stop: int) -> FloatArray:
        block: FloatArray
        with as_errors_of(str(path)):
            block, _ = soundfile.read(path, start=start, stop=stop, dtype="float32", always_2d=True)
            if len(block) < stop - start:
                raise EOFError("it ends before its header says")
        return block[:, index]

    signals = [
        Signal(f"ch{i + 1}", LazySamples(header.frames, partial(read, i)), header.samplerate)
        for i in range(header.channels)
    ]
    # libsndfile reads a cut-off WAV file as far as it goes, and says so only in its log.
    is_cut = re.search(r"data\s*: \d+ \(should be", header.extra_info)
    notes = ["it is shorter than its header says, so it may be truncated"] if is_cut else []
    return Contents(signals, "file header", notes=notes)


class _Stream(soundfile.SoundFile):  # type: ignore[misc]
    """soundfile seeks after each read if it can, which fails where the length is not known."""

    def seekable(self) -> bool:
        return False


def _decoded(path: Path) -> list[Signal]:
    """From beginning to end, since seeking in such a file is slow or inexact."""
    with _Stream(path) as file:
        spools = [Spool() for _ in range(file.channels)]
        while len(block := file.read(BLOCK_SAMPLES // file.channels, "float32", always_2d=True)):
            require_unpackable(4 * len(spools) * len(spools[0]), streamed_from=path)
            for spool, samples in zip(spools, block.T, strict=True):
                spool.append(samples)
        return [Signal(f"ch{n}", s.samples(), file.samplerate) for n, s in enumerate(spools, 1)]
