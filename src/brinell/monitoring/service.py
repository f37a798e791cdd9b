"""`monitor`: runs the sources and the dashboard until it is told to stop."""

import signal
import sqlite3
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path
from typing import TYPE_CHECKING

from brinell._support.extras import require_extra
from brinell._support.files import PathLike
from brinell.errors import BrinellError, one_line, option, speaking
from brinell.monitoring.plant_file import PlantConfig, read_config
from brinell.monitoring.sources import cranes

if TYPE_CHECKING:
    from brinell.monitoring.plant import Plant

_POLL_SECONDS, _TIDY_SECONDS = 0.5, 3600.0


def monitor(config: PathLike | None = None, *, demo: bool = False, port: int | None = None) -> None:
    """Watches a plant and serves its dashboard, until Ctrl-C or SIGTERM.

    Parameters
    ----------
    config
        The plant file.
    demo
        Watch a simulated fleet in its place, and keep nothing.
    port
        In place of the dashboard's own.
    """
    require_extra("monitor", task="The monitor")
    from brinell.monitoring.plant import Plant
    from brinell.monitoring.sources.mqtt import BrokerLink
    from brinell.monitoring.sources.watched_folder import WatchedFolder
    from brinell.monitoring.web.server import serving

    if demo == (config is not None):
        raise BrinellError(f"Give a plant file, or {option('demo')}.")
    with ExitStack() as stack:
        if config is None:
            path = Path(stack.enter_context(tempfile.TemporaryDirectory()), "demo")
            settings = PlantConfig(machines=cranes.MACHINES)
        else:
            with speaking("plant file"):
                path, settings = Path(config), read_config(Path(config))
        plant = Plant(settings, path)
        stack.enter_context(closing(plant.history))
        address = settings.dashboard.changed({} if port is None else {"port": port})
        stack.enter_context(serving(plant, address))
        chores: list[Callable[[], None]] = [
            WatchedFolder(plant, name, machine.folder).poll
            for name, machine in plant.machines.items()
            if machine.folder
        ]
        if settings.mqtt:
            link = BrokerLink(plant, settings.mqtt)
            link.start()
            stack.callback(link.stop)
            chores.append(link.publish_events)
        stack.callback(plant.stopping.set)
        if threading.current_thread() is threading.main_thread():
            for number in (signal.SIGINT, signal.SIGTERM):
                before = signal.signal(number, lambda *_: plant.stopping.set())
                stack.callback(signal.signal, number, before)
        _run_cranes(plant) if demo else _run(plant, chores)


def _run(plant: "Plant", chores: list[Callable[[], None]]) -> None:
    tidied = -_TIDY_SECONDS
    while not plant.stopping.is_set():
        try:
            for chore in chores:
                chore()
            if time.monotonic() - tidied > _TIDY_SECONDS:
                plant.history.forget_older_than(plant.config.retention_days * 86_400)
                tidied = time.monotonic()
            plant.report("chores", None)
        except sqlite3.Error as error:
            plant.report("chores", f"The history cannot be written ({one_line(error)}).")
        plant.stopping.wait(_POLL_SECONDS)


def _run_cranes(plant: "Plant") -> None:
    for machine, when, recording in cranes.crane_snapshots():
        if plant.stopping.wait(max(when - time.time(), 0)):
            return
        plant.take(machine, lambda: (when, recording), source="simulated")  # noqa: B023 (called at once)
