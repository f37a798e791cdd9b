"""MAT files up to version 7, with structs nested in any way."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import scipy.io
from numpy.typing import NDArray

from brinell.io import paderborn
from brinell.io.contents import MAX_LOADED_BYTES, MAX_NESTING, Contents, FormatError, ReadOptions
from brinell.io.variables import columns_of, contents_of


def read_file(path: Path, options: ReadOptions) -> Contents:
    with path.open("rb") as file:
        if scipy.io.matlab.matfile_version(file)[0] > 1:
            raise FormatError("is a MAT 7.3 file. Save it with MATLAB's option -v7.")
        if 8 * sum(math.prod(shape) for _, shape, _ in scipy.io.whosmat(file)) > MAX_LOADED_BYTES:
            raise FormatError(f"unpacks to over {MAX_LOADED_BYTES >> 30} GiB. Save it in parts.")
        loaded = scipy.io.loadmat(file, simplify_cells=True)
    top = {name: value for name, value in loaded.items() if not name.startswith("__")}
    for value in top.values():
        if paderborn.is_measurement(value):
            return paderborn.contents_of(value)
    variables: dict[str, NDArray[Any]] = {}
    for name, array in _arrays(top, prefix="", depth=0):
        variables |= columns_of(name, array)
    return contents_of(variables, options)


def _arrays(value: object, *, prefix: str, depth: int) -> Iterator[tuple[str, NDArray[Any]]]:
    """Every real number, vector and matrix, under a dotted name."""
    if depth > MAX_NESTING:
        raise FormatError(f"nests structs more than {MAX_NESTING} deep.")
    if isinstance(value, list) or (isinstance(value, np.ndarray) and value.dtype == object):
        value = {str(number): item for number, item in enumerate(value, 1)}
    if isinstance(value, dict):
        for name, item in value.items():
            yield from _arrays(item, prefix=f"{prefix}.{name}" if prefix else name, depth=depth + 1)
    elif (array := np.asarray(value)).dtype.kind in "iuf" and array.size and array.ndim <= 2:
        yield prefix, array
