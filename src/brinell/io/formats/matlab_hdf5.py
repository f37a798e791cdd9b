"""The variables of a MAT 7.3 file, which is HDF5."""

import itertools
from pathlib import Path
from typing import Any

import numpy as np

from brinell._support.extras import require_extra
from brinell.io.limits import (
    MAX_CHANNELS,
    require_few_channels,
    require_shallow,
    require_unpackable,
)
from brinell.io.spool import Spool
from brinell.io.variables import Variable, columns_of
from brinell.recording import BLOCK_SAMPLES


def variables_of(path: Path) -> dict[str, Variable]:
    require_extra("formats", "h5py", task=f"{path}: a MAT 7.3 file")
    import h5py

    arrays: dict[str, Any] = {}

    def collect(name: str, item: Any) -> None:
        require_shallow(name.count("/"))
        if isinstance(item, h5py.Dataset) and not name.startswith("#") and _is_numeric(item):
            arrays[name.replace("/", ".")] = item

    variables: dict[str, Variable] = {}
    with h5py.File(path, "r") as file:
        file.visititems(collect)
        require_unpackable(sum(item.nbytes for item in arrays.values()), streamed_from=path)
        if len(arrays) > 4 * MAX_CHANNELS:
            require_few_channels(len(arrays))
        for name, item in arrays.items():
            variables |= (
                _streamed(name, item) if item.size > BLOCK_SAMPLES else columns_of(name, item[()])
            )
    return variables


def _is_numeric(item: Any) -> bool:
    """Text and empty arrays are stored as numbers too. Data in other files is never followed."""
    is_other = (
        item.attrs.get("MATLAB_class") in (b"char", b"logical") or "MATLAB_empty" in item.attrs
    )
    is_elsewhere = item.external or item.is_virtual
    return item.dtype.kind in "iuf" and item.ndim <= 2 and not is_other and not is_elsewhere


def _streamed(name: str, item: Any) -> dict[str, Variable]:
    axis, spools = int(np.argmax(item.shape)), dict[str, Spool]()
    require_few_channels(item.size // item.shape[axis])
    # Even blocks are all longer than wide, so that none is taken for transposed.
    edges = np.linspace(0, item.shape[axis], item.size // BLOCK_SAMPLES + 2).astype(int).tolist()
    for start, stop in itertools.pairwise(edges):
        block = item[:, start:stop] if axis else item[start:stop]
        for column, values in columns_of(name, block).items():
            spools.setdefault(column, Spool(np.float64)).append(values)
    return {column: spool.samples() for column, spool in spools.items()}
