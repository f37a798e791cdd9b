"""Takes arrivals in, on every core once one falls behind. Each machine's order is kept."""

import time
from collections.abc import Iterator, Sequence
from functools import partial

from brinell._support.progress import logger
from brinell._support.workers import Workers, can_start_workers, cores
from brinell.errors import BrinellError
from brinell.monitoring.outcomes import Outcome, Task, outcome_to_send
from brinell.monitoring.plant import Plant
from brinell.monitoring.sources.source import Arrival

# Workers start when the waiting work would take this long, or has not let up for as long.
_BEHIND_SECONDS = 1.5
# They hold much memory, so they end once they have not been needed for a while.
_IDLE_SECONDS = 60.0
_FEWEST_SHARED = 4


class Intake:
    def __init__(self, plant: Plant, jobs: int | None = None) -> None:
        self.plant, self._count = plant, cores(jobs) if can_start_workers() else 1
        if jobs is None and any(d.model and d.model.is_on_gpu for d in plant.diagnosers.values()):
            self._count = 1
        self._workers: Workers[Task, Outcome] | None = None
        self._pace = self._busy_seconds = self._last_shared = 0.0

    def take(self, arrivals: Sequence[Arrival], *, waiting: int = 0) -> None:
        """So many inputs are `waiting` in all, these among them."""
        if len(arrivals) < _FEWEST_SHARED:
            self._busy_seconds = 0.0
            if time.monotonic() - self._last_shared > _IDLE_SECONDS:
                self.close()
        for done, arrival in enumerate(arrivals):
            left = arrivals[done:]
            shared = sum(self._can_share(one) for one in left)
            if shared >= _FEWEST_SHARED and self._has_workers(max(waiting - done, shared)):
                return self._share(left)
            began = time.perf_counter()
            if not self.plant.take(arrival):
                break
            seconds = time.perf_counter() - began
            # The first one pays for the imports.
            self._pace = (self._pace + seconds) / 2 if self._pace else 1e-9
            self._busy_seconds += seconds
        return None

    def _can_share(self, arrival: Arrival) -> bool:
        """Short moves are judged with those before them, which only this process can do."""
        return arrival.machine not in self.plant.pooling

    def _has_workers(self, waiting: int) -> bool:
        """This process works on while they start."""
        is_behind = max(waiting * self._pace, self._busy_seconds) > _BEHIND_SECONDS
        if self._workers is None and is_behind and self._count > 1:
            self._workers = Workers(partial(outcome_to_send, self.plant.diagnosers), self._count)
            self._last_shared = time.monotonic()
        return self._workers is not None and self._workers.are_ready

    def _share(self, arrivals: Sequence[Arrival]) -> None:
        is_shared = [self._can_share(arrival) for arrival in arrivals]
        tasks = [
            self.plant.task(a) for a, shared in zip(arrivals, is_shared, strict=True) if shared
        ]
        outcomes = self._outcomes(tasks)
        for arrival, shared in zip(arrivals, is_shared, strict=True):
            if not self.plant.take(arrival, next(outcomes, None) if shared else None):
                break
        self._last_shared = time.monotonic()

    def _outcomes(self, tasks: list[Task]) -> Iterator[Outcome]:
        """They end early if a worker dies, and this process then does the rest."""
        assert self._workers
        try:
            yield from self._workers.map(tasks)
        except BrinellError as error:
            logger.warning(f"{error} The monitor goes on with one process.")
            self._count = 1
            self.close()

    def close(self) -> None:
        if self._workers:
            self._workers.close()
        self._workers = None
