"""The service's memory over 20 minutes of 50 channels, through Mosquitto on this computer."""

import shutil
import socket
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import psutil
from monitor_capacity import BLOCK_SECONDS, block
from paho.mqtt import publish
from timing import row

from brinell.monitoring.sources import payload

MINUTES, MACHINES, SENSORS = 20, 10, 5


def main() -> None:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        machines = "".join(f"[[machines]]\nname='m{n}'\nbearing=6205\n" for n in range(MACHINES))
        (folder / "plant.toml").write_text(f"[mqtt]\nhost='127.0.0.1'\nport={port}\n{machines}")
        for command in (
            [shutil.which("mosquitto") or "/usr/sbin/mosquitto", "-p", str(port)],
            [sys.executable, "-m", "brinell", "monitor", str(folder / "plant.toml"), "--port", "0"],
        ):
            process = stack.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL))
            stack.callback(process.terminate)
        blocks = [block(seed, vibrations=SENSORS) for seed in range(MACHINES)]
        time.sleep(10)
        began, rounds = time.monotonic(), round(60 * MINUTES / BLOCK_SECONDS)
        row("minute", "MB")
        for number in range(1, rounds + 1):
            messages = [
                (f"brinell/m{n}/data", payload.encoded(b, time.time()), 1)
                for n, b in enumerate(blocks)
            ]
            publish.multiple(messages, "127.0.0.1", port)
            time.sleep(max(began + number * BLOCK_SECONDS - time.monotonic(), 0))
            if number % (rounds // 10) == 0:
                megabytes = psutil.Process(process.pid).memory_info().rss / 1e6
                row(round(number * BLOCK_SECONDS / 60), f"{megabytes:.0f}")
        time.sleep(10)
        (stored,) = (
            sqlite3.connect(folder / "history.sqlite")
            .execute("SELECT count(*) FROM snapshots")
            .fetchone()
        )
        print(f"{stored} of {rounds * MACHINES} messages stored")


if __name__ == "__main__":
    main()
