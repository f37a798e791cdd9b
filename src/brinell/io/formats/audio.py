"""WAV and FLAC files. Integer samples are scaled so that full scale is 1."""

import re
from functools import partial
from pathlib import Path

import soundfile

from brinell._support.arrays import FloatArray
from brinell.io.contents import Contents, Signal
from brinell.io.failures import as_errors_of
from brinell.io.limits import require_unpackable
from brinell.io.options import Reading
from brinell.recording import LazySamples


def read_file(path: Path, options: Reading) -> Contents:
    header = soundfile.info(path)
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
