"""Long jobs on every core.

It uses loky and not joblib, whose workers outlive a parent that is killed.
"""

import os
import signal
import threading
import time
import warnings
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from functools import partial
from typing import Any

from brinell._support.plugins import Carried
from brinell._support.progress import quietly
from brinell.errors import BrinellError, Interface, current_interface, option

# A worker takes half a second to start, so a shorter job is done sooner without any.
_WORTHWHILE_SECONDS = 1.2
_CHUNK_SECONDS = 0.1
_ITEMS_A_TASK = 4
_ONE_THREAD = {
    f"{library}_THREADS": "1"
    for library in ("OMP_NUM", "OPENBLAS_NUM", "MKL_NUM", "NUMBA_NUM", "POLARS_MAX")
}
# Else a new Python imports from the working folder first, where anyone's signal.py may lie.
_SAFE_PATH = {"PYTHONSAFEPATH": "1"}
# loky would take the memory that training needs for a leak, and warn of it.
_NO_RESTARTS = {"LOKY_MAX_MEMORY_LEAK_SIZE": "1e15"}
_work: Callable[[Any], Any]


def cores(jobs: int | None = None) -> int:
    """`jobs`, or else as many cores as this process may use, also in a container."""
    if jobs is not None and jobs < 1:
        raise BrinellError(f"{option('jobs')} is {jobs}, but must be at least 1.")
    if jobs:
        return jobs
    import loky

    return int(loky.cpu_count())


def each[Item, Result](
    work: Callable[[Item], Result],
    items: Sequence[Item],
    *,
    jobs: int | None = None,
    cluster: str | None = None,
) -> Generator[Result]:
    """`work(item)` for all items in their order: here, until workers prove worth starting."""
    if cluster:
        from brinell._support.cluster import on_cluster

        yield from on_cluster(work, items, cluster, chunk=_ITEMS_A_TASK)
        return
    allowed, spent = 0 if jobs is None else cores(jobs), 0.0
    for done, item in enumerate(items):
        left, pace = len(items) - done, spent / max(done - 1, 1)
        if left > 1 and left * pace > _WORTHWHILE_SECONDS and (allowed := allowed or cores()) > 1:
            workers = min(allowed, left, round(3 * left * pace / _WORTHWHILE_SECONDS))
            chunk = min(int(_CHUNK_SECONDS / pace), left // (4 * workers))
            yield from in_workers(work, items[done:], workers=workers, chunk=max(chunk, 1))
            return
        began = time.perf_counter()
        result = work(item)
        seconds = time.perf_counter() - began
        # The first item pays for the imports, so it says little of the pace.
        spent += seconds if done or seconds > _WORTHWHILE_SECONDS else 0.0
        yield result


def in_workers[Item, Result](
    work: Callable[[Item], Result], items: Sequence[Item], *, workers: int, chunk: int = 1
) -> Iterator[Result]:
    """In processes of one thread each, which end with the work."""
    if workers == 1 or not can_start_workers():
        yield from map(work, items)
        return
    with closing(Workers(work, workers)) as started:
        yield from started.map(items, chunk=chunk)


def can_start_workers() -> bool:
    import multiprocessing

    return not multiprocessing.current_process().daemon


class Workers[Item, Result]:
    """Processes of one thread each that do one kind of `work`, until they are closed."""

    def __init__(self, work: Callable[[Item], Result], count: int) -> None:
        import multiprocessing

        import loky

        # Windows can wait for no more processes than this.
        self._count = min(count, 60) if os.name == "nt" else count
        self._lifeline, self._held = multiprocessing.Pipe(duplex=False)
        with _environment(_SAFE_PATH):
            self._pool = loky.ProcessPoolExecutor(
                self._count,
                initializer=_begin,
                initargs=(Carried(), work, self._lifeline, current_interface.get()),
                env=_ONE_THREAD | _NO_RESTARTS,
            )
            self._first = self._pool.submit(int)  # The first task starts all processes.

    @property
    def are_ready(self) -> bool:
        return bool(self._first.done())

    def map(self, items: Sequence[Item], *, chunk: int = 1) -> Iterator[Result]:
        """In their order. The workers' warnings are raised again here."""
        try:
            yield from in_order(
                partial(self._pool.submit, _run), items, chunk=chunk, ahead=16 * self._count
            )
        except BrokenExecutor as error:
            raise BrinellError(
                f"A worker process died, perhaps for lack of memory. Pass a lower {option('jobs')}."
            ) from error

    def close(self) -> None:
        self._pool.shutdown(kill_workers=True)
        self._held.close()


@contextmanager
def _environment(variables: dict[str, str]) -> Iterator[None]:
    added = {name: value for name, value in variables.items() if name not in os.environ}
    os.environ.update(added)
    try:
        yield
    finally:
        for name in added:
            os.environ.pop(name, None)


def _begin(_: Carried, work: Callable[[Any], Any], lifeline: Any, interface: Interface) -> None:
    global _work
    _work = work
    current_interface.set(interface)
    # Ctrl-C reaches the parent too, which ends the workers.
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def end_with_parent() -> None:
        """The pipe closes when the parent is killed."""
        with suppress(EOFError, OSError):
            lifeline.recv_bytes()
        os._exit(1)

    threading.Thread(target=end_with_parent, daemon=True).start()


def _run(items: Sequence[Any]) -> list[tuple[Any, list[Warning | str]]]:
    return with_warnings(_work, items)


def with_warnings(
    work: Callable[[Any], Any], items: Sequence[Any]
) -> list[tuple[Any, list[Warning | str]]]:
    outcomes = []
    for item in items:
        with warnings.catch_warnings(record=True) as caught, quietly():
            outcomes.append((work(item), [warning.message for warning in caught]))
    return outcomes


def in_order[Item](
    submit: Callable[[Sequence[Item]], Any], items: Sequence[Item], *, chunk: int, ahead: int
) -> Iterator[Any]:
    """The results of futures of `with_warnings`. Only so many run `ahead`, which bounds memory."""
    waiting = deque(items[first : first + chunk] for first in range(0, len(items), chunk))
    running: deque[Any] = deque()
    while waiting or running:
        while waiting and len(running) < ahead:
            running.append(submit(waiting.popleft()))
        for result, warned in running.popleft().result():
            for message in warned:
                warnings.warn(message, stacklevel=2)
            yield result


def one_ahead[Item, Result](
    work: Callable[[Item], Result], items: Iterable[Item]
) -> Iterator[Result]:
    """`work(item)` for all items. A thread makes the next result while this one is used."""
    with ThreadPoolExecutor(1) as pool:
        coming = None
        for item in items:
            ready, coming = coming, pool.submit(work, item)
            if ready:
                yield ready.result()
        if coming:
            yield coming.result()
