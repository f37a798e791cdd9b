"""Machines that are apt to fool the verdict. Most do not come from the judge's simulator."""

from collections import Counter
from dataclasses import replace
from importlib import resources

import numpy as np
import pytest

import brinell
from brinell import Geometry
from brinell.diagnosis.networks import WEIGHTS_FILE
from brinell.simulation import random_rig, record
from brinell.simulation.hostile import hostile_case
from tests.helpers.signals import RATE, RPM, diagnose, struck

EIGHT_BALLS = {"6309": Geometry(8, 17.462, 72.5), "6311": Geometry(8, 20.638, 87.5)}


@pytest.mark.parametrize("designation", EIGHT_BALLS)
@pytest.mark.parametrize("label", ["inner", "outer"])
def test_eight_balls_in_a_short_record(designation, label):
    verdicts = Counter()
    for seed in range(10):
        rng = np.random.default_rng(seed)
        rig = random_rig(rng, orders=EIGHT_BALLS[designation].orders, label=label)
        (channel,) = record(rig, rng, seconds=2, rpm=RPM, current=False).of_kind("vibration")
        assert channel.rate == RATE
        found = diagnose(channel.samples[:16_384], bearing=designation)
        verdicts[found.verdict] += 1
    assert verdicts[label] >= 8 and verdicts.keys() <= {label, "uncertain"}
    assert "estimated" in found.physical.notes[0]


def test_a_cracked_tooth_on_another_shaft_condemns_no_bearing():
    states = Counter(
        diagnose(struck(ratio * RPM / 60, level=level, seed=level), bearing=bearing).state
        for ratio in (0.489, 0.271, 0.398, 0.603, 0.717)
        for bearing in ("6205", "6203", "6309", "NU 206", "22216")
        for level in (8, 15, 40)
    )
    assert states["fault"] <= 1


def test_hostile_sound_machines_seldom_raise_an_alarm():
    cases = (hostile_case([4, number], is_sound=True) for number in range(200))
    states = Counter(brinell.diagnose(c.recording, machine=c.machine).state for c in cases)
    assert states["fault"] <= 3 and states["normal"] >= 60


def test_a_hostile_case_repeats_and_tells_the_truth():
    case, again = (hostile_case(7, is_sound=False) for _ in range(2))
    np.testing.assert_array_equal(*(c.recording.channels[0].samples for c in (case, again)))
    assert case.faults and len(case.hertz) == len(case.faults)
    assert hostile_case(7, is_sound=True).faults == ()


def test_a_turning_outer_ring_swaps_the_races_patterns():
    rng = np.random.default_rng(0)
    orders = Geometry(9, 7.94, 39.04).orders
    # Its outer race passes the load zone once a turn, as an inner race usually does.
    rig = random_rig(rng, orders=replace(orders, bpfi=orders.bpfo), label="inner")
    recording = record(replace(rig, slip=0), rng, seconds=5, rpm=RPM, current=False)
    assert brinell.diagnose(recording, bearing="6205,rotating=outer").verdict == "outer"


def test_the_shipped_weights_are_small():
    weights = resources.files("brinell.diagnosis.lines") / WEIGHTS_FILE
    assert len(weights.read_bytes()) < 1_000_000
