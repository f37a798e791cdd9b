"""Simulated machines to train on beside real ones, so that a model meets more than a few."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np

from brinell.bearing import Geometry, state_of
from brinell.datasets.corpus import Corpus
from brinell.datasets.entry import Entry
from brinell.datasets.loading import Loaded
from brinell.recording import Channel, Recording
from brinell.simulation import random_machine, record
from brinell.simulation.machine import SEVERITIES

_MACHINES_A_CLASS = 60
_WINDOWS_LONG = 1.5
_THREADS = 4
_RPM = (500, 3000)


def simulated_like(corpus: Corpus, *, seed: int) -> Corpus | None:
    """Machines of random geometry and speed, for each label that alone names its state."""
    states = [state_of(label) for label in corpus.labels]
    with ThreadPoolExecutor(_THREADS) as pool:
        machines = [
            pool.submit(_machine, corpus, label, state, number, seed)
            for label, state in zip(corpus.labels, states, strict=True)
            if state is not None and states.count(state) == 1
            for number in range(_MACHINES_A_CLASS)
        ]
    loaded = [machine.result() for machine in machines]
    return Corpus(loaded, corpus.inputs, corpus.labels) if loaded else None


def _machine(corpus: Corpus, label: str, state: str, number: int, seed: int) -> Loaded:
    inputs, rng = corpus.inputs, np.random.default_rng([seed, number, *state.encode()])
    orders = Geometry(int(rng.integers(7, 15)), rng.uniform(0.14, 0.26), 1.0).orders
    machine = random_machine(rng, orders=orders, label=state, severity=SEVERITIES[number % 3])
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
        replace(own[index % len(own)], name=f"simulated {stream.kind} {index}")
        for stream in corpus.inputs.streams
        if (own := made.of_kind(stream.kind))
        for index in range(stream.count)
    )
