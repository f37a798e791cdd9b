"""Long jobs on a Dask cluster, whose workers see the same folders."""

import contextlib
import pickle
import threading
import uuid
from collections.abc import Callable, Generator, Sequence
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from brinell._support.extras import require_extra
from brinell._support.plugins import Carried
from brinell._support.workers import in_order, with_warnings
from brinell.errors import BrinellError, Interface, current_interface, one_line, option, speaking

_SECONDS_TO_CONNECT = 15
_TASKS_AHEAD = 1024
# The working folder and the warnings belong to a whole process, so its threads take turns.
_turn = threading.Lock()


def on_cluster[Item, Result](
    work: Callable[[Item], Result], items: Sequence[Item], address: str, *, chunk: int = 1
) -> Generator[Result]:
    """`work(item)` for all items in their order. Dask gives a dead worker's to another."""
    require_extra("cluster", "distributed", task=option("cluster"))
    import cloudpickle
    import distributed

    try:
        client = distributed.Client(address, set_as_default=False, timeout=_SECONDS_TO_CONNECT)
    except (OSError, ValueError) as error:
        raise BrinellError(f"{address}: no Dask scheduler answers ({one_line(error)}).") from None
    # As bytes, so that the scheduler opens no model and imports no plug-in. The number keeps
    # a worker from taking an earlier job's model, whose file may have been replaced since.
    packed = cloudpickle.dumps((Carried(), work, uuid.uuid4()))
    task = partial(_run, packed, Path.cwd(), current_interface.get())
    with client:
        try:
            yield from in_order(
                lambda some: client.submit(task, cloudpickle.dumps(some), pure=False),
                items,
                chunk=chunk,
                ahead=_TASKS_AHEAD,
            )
        except distributed.KilledWorker as error:
            raise BrinellError(
                f"{address}: one task has ended several workers, perhaps for lack of memory."
            ) from error


def _run(packed: bytes, folder: Path, interface: Interface, items: bytes) -> list[Any]:
    if not folder.is_dir():
        raise BrinellError(f"{folder}: a worker of the cluster does not see this folder.")
    with _turn, contextlib.chdir(folder), speaking(interface):
        return with_warnings(_unpacked(packed), pickle.loads(items))


@lru_cache(maxsize=1)
def _unpacked(packed: bytes) -> Any:
    """A worker opens the job's model once. The bytes are a task's own, and never a file's."""
    return pickle.loads(packed)[1]
