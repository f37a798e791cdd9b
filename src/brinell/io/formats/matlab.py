"""MAT files, with structs nested in any way."""

import struct
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import scipy.io
from numpy.typing import NDArray

from brinell.io.contents import Contents
from brinell.io.formats import matlab_hdf5, paderborn
from brinell.io.limits import require_shallow, require_unpackable
from brinell.io.options import Reading
from brinell.io.variables import columns_of, contents_of

_COMPRESSED = 15


def read_file(path: Path, options: Reading) -> Contents:
    with path.open("rb") as file:
        version = scipy.io.matlab.matfile_version(file)[0]
        if version > 1:
            return contents_of(matlab_hdf5.variables_of(path), options)
        require_unpackable(_unpacked_bytes(file) if version else path.stat().st_size)
        file.seek(0)
        loaded = scipy.io.loadmat(file, simplify_cells=True)
    top = {name: value for name, value in loaded.items() if not name.startswith("__")}
    for value in top.values():
        if paderborn.is_measurement(value):
            return paderborn.contents_of(value)
    variables: dict[str, NDArray[Any]] = {}
    for name, array in _arrays(top, prefix="", depth=0):
        variables |= columns_of(name, array)
    return contents_of(variables, options)


def _unpacked_bytes(file: BinaryIO) -> int:
    """The sizes that a MAT 5 file's variables claim. Each one's tag comes first, packed or not."""
    file.seek(126)
    tag, total = struct.Struct("<II" if file.read(2) == b"IM" else ">II"), 0
    while len(head := file.read(tag.size)) == tag.size:
        (kind, size), end = tag.unpack(head), file.tell()
        if kind == _COMPRESSED:
            total += tag.unpack(zlib.decompressobj().decompress(file.read(1024), tag.size))[1]
        else:
            total += size
        file.seek(end + size)
    return total


def _arrays(value: object, *, prefix: str, depth: int) -> Iterator[tuple[str, NDArray[Any]]]:
    """Every real number, vector and matrix, under a dotted name."""
    require_shallow(depth - 1)
    if isinstance(value, list) or (isinstance(value, np.ndarray) and value.dtype == object):
        value = {str(number): item for number, item in enumerate(value, 1)}
    if isinstance(value, dict):
        for name, item in value.items():
            yield from _arrays(item, prefix=f"{prefix}.{name}" if prefix else name, depth=depth + 1)
    elif (array := np.asarray(value)).dtype.kind in "iuf" and array.size and array.ndim <= 2:
        yield prefix, array
