"""Simulated machines to train on beside real ones, so that a model meets more than a few."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np

from brinell.datasets.corpus import Corpus
from brinell.datasets.entry import Entry
from brinell.datasets.loading import Loaded
from brinell.machine import DAMAGED
from brinell.machine.geometry import kinematic_orders
from brinell.recording import Channel, Recording
from brinell.simulation import random_rig, record
from brinell.simulation.rig import SEVERITIES

_MACHINES_A_CLASS = 60
_WINDOWS_LONG = 1.5
_THREADS = 4
_RPM = (500, 3000)


def simulated_like(corpus: Corpus, *, seed: int) -> Corpus | None:
    """Machines of random geometry and speed, for each label that alone names its state."""
    states = list(corpus.states.values())
    with ThreadPoolExecutor(_THREADS) as pool:
        machines = [
            pool.submit(_machine, corpus, label, str(state), number, seed)
            for label, state in zip(corpus.labels, states, strict=True)
            if state not in (None, DAMAGED) and states.count(state) == 1
            for number in range(_MACHINES_A_CLASS)
        ]
    loaded = [machine.result() for machine in machines]
    return Corpus(loaded, corpus.inputs, corpus.labels) if loaded else None


def _machine(corpus: Corpus, label: str, state: str, number: int, seed: int) -> Loaded:
    inputs, rng = corpus.inputs, np.random.default_rng([seed, number, *state.encode()])
    orders = kinematic_orders(int(rng.integers(7, 15)), rng.uniform(0.14, 0.26), 1.0)
    machine = random_rig(rng, orders=orders, label=state, severity=SEVERITIES[number % 3])
    made = record(
        machine,
        rng,
        seconds=_WINDOWS_LONG * inputs.seconds,
        rpm=rng.uniform(*_RPM),
        rate=inputs.rate,
        current=inputs.stream("current") is not None,
    )
    recording = replace(made, channels=_as_needed(made, corpus), orders=orders)
    return Loaded(Entry((), label, recording=recording), recording, digest="")


def _as_needed(made: Recording, corpus: Corpus) -> tuple[Channel, ...]:
    """The simulated channels, repeated or cut to as many as the model takes."""
    return tuple(
        replace(of_kind[index % len(of_kind)], name=f"simulated {stream.kind} {index}")
        for stream in corpus.inputs.streams
        if (of_kind := made.of_kind(stream.kind))
        for index in range(stream.count)
    )
