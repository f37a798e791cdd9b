"""Serves the dashboard from a thread of its own."""

import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn

from brinell._support.progress import say
from brinell.errors import BrinellError, one_line
from brinell.monitoring.plant import Plant
from brinell.monitoring.plant_file import Dashboard, host_in_url
from brinell.monitoring.web.dashboard import dashboard


@contextmanager
def serving(plant: Plant, address: Dashboard) -> Iterator[str]:
    """Yields the address for links to it."""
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
    host = host_in_url(address.host)
    say(f"Dashboard: http://{host}:{listener.getsockname()[1]}/")
    try:
        yield address.link(listener.getsockname()[1])
    finally:
        server.should_exit = True
        thread.join()
        listener.close()
