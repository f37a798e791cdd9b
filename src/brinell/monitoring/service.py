"""`monitor`: runs the sources and the dashboard until it is told to stop."""

import signal
import socket
import sqlite3
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import uvicorn

from brinell.errors import BrinellError, one_line
from brinell.files import PathLike
from brinell.monitoring import cranes
from brinell.monitoring.broker_link import BrokerLink
from brinell.monitoring.config import Dashboard, PlantConfig, read_config
from brinell.monitoring.dashboard import dashboard
from brinell.monitoring.plant import Plant
from brinell.monitoring.watched_folder import WatchedFolder
from brinell.progress import say

_POLL_SECONDS, _TIDY_SECONDS = 0.5, 3600.0


def monitor(config: PathLike | None = None, *, demo: bool = False, port: int | None = None) -> None:
    """Watches the plant that the TOML file `config` lists, until Ctrl-C or SIGTERM.

    `demo` watches a simulated fleet, and keeps nothing. `port` overrides the dashboard's.
    """
    if demo == (config is not None):
        raise BrinellError("Give a plant file, or --demo.")
    with ExitStack() as stack:
        if config is None:
            path = Path(stack.enter_context(tempfile.TemporaryDirectory()), "demo")
            settings = PlantConfig(machines=cranes.MACHINES)
        else:
            path, settings = Path(config), read_config(Path(config))
        plant = Plant(settings, path)
        stack.enter_context(closing(plant.history))
        address = settings.dashboard.changed({} if port is None else {"port": port})
        stack.enter_context(_serving(plant, address))
        chores: list[Callable[[], None]] = [
            WatchedFolder(plant, machine.name, path.parent / machine.folder).poll
            for machine in settings.machines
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


def _run(plant: Plant, chores: list[Callable[[], None]]) -> None:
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


def _run_cranes(plant: Plant) -> None:
    for machine, when, recording in cranes.crane_snapshots():
        if plant.stopping.wait(max(when - time.time(), 0)):
            return
        plant.take(machine, lambda: (when, recording), source="simulated")  # noqa: B023 (called at once)


@contextmanager
def _serving(plant: Plant, address: Dashboard) -> Iterator[None]:
    family = socket.AF_INET6 if ":" in address.host else socket.AF_INET
    try:
        listener = socket.create_server((address.host, address.port), family=family)
    except OSError as error:
        raise BrinellError(
            f"dashboard.port: cannot listen on {address.host}:{address.port} ({one_line(error)})."
        ) from None
    server = uvicorn.Server(
        uvicorn.Config(dashboard(plant), log_level="warning", timeout_graceful_shutdown=2)
    )
    thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
    thread.start()
    host = f"[{address.host}]" if ":" in address.host else address.host
    say(f"Dashboard: http://{host}:{listener.getsockname()[1]}/")
    try:
        yield
    finally:
        server.should_exit = True
        thread.join()
        listener.close()
