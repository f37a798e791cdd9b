"""Feeds a plant as its sources would."""

import socket
import sqlite3
import subprocess
import time
from contextlib import closing
from functools import partial

import httpx

import brinell
from brinell.monitoring.sources import payload
from brinell.monitoring.sources.source import Arrival
from tests.helpers.signals import RATE, RPM

PUMP = f"[[machines]]\nname = 'pump'\nbearing = 6205\nrpm = {RPM}\nrate = {RATE}\n"
TOKEN = "sixteen-or-more-characters"
HOUR = 3600
# Snapshots are an hour apart, and the 100th is of now.
START = round(time.time()) - 100 * HOUR


def as_sent(samples, hour):
    """No two hours have the very same samples, as those of a frozen logger would."""
    return samples[: 2 * RATE] * (1 + 1e-5 * hour)


def message(hour, samples, *, sensor="ch1", **options):
    samples = as_sent(samples, hour)
    channel = brinell.Channel(sensor, samples, RATE, unit=options.pop("unit", None))
    return payload.encoded(brinell.Recording((channel,), **options), START + HOUR * hour)


def arrival(plant, content, machine="pump"):
    read = partial(payload.decoded, content, plant.machines[machine].reading, source="topic")
    return Arrival(machine, "topic", read, content=content)


def feed(plant, hours, samples, *, machine="pump", **options):
    for hour in hours:
        plant.take(arrival(plant, message(hour, samples, **options), machine))


def kinds(plant):
    return [stored.event.event for stored in plant.history.events()]


def count(folder, table):
    with closing(sqlite3.connect(folder / "history.sqlite")) as database:
        return database.execute(f"SELECT count(*) FROM {table}").fetchone()[0]


def get(url):
    return httpx.get(url, trust_env=False)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def openssl(folder, arguments):
    subprocess.run(["openssl", *arguments.split()], cwd=folder, check=True, capture_output=True)
