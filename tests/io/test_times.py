"""From timestamps that jitter or have gaps to a rate."""

import numpy as np
import pytest

import brinell
from brinell import BrinellError
from brinell.io.contents import Signal
from brinell.io.failures import FormatError
from brinell.io.time_columns import rate_of_step, with_times
from tests.helpers.signals import HEALTHY, OUTER, RATE, RPM

COUNT = 20_000
EVEN = np.arange(COUNT, dtype=float)
JITTERS = {
    "a little": lambda rng: EVEN + rng.uniform(-0.45, 0.45, COUNT),
    "out of order": lambda rng: EVEN + rng.normal(0, 2, COUNT),
    "in bursts": lambda rng: EVEN // 32 * 32 + EVEN % 32 * 0.02,
    "late now and then": lambda rng: np.maximum.accumulate(EVEN + 40 * (rng.random(COUNT) < 0.001)),
}


def timed(steps):
    return with_times([Signal("acc", np.zeros(len(steps)))], steps / RATE, seconds=1.0, options={})[
        0
    ]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("jitter", JITTERS)
def test_jitter_is_no_gap_and_hides_none(jitter, seed):
    steps = JITTERS[jitter](np.random.default_rng(seed))
    assert (timed(steps).rate, timed(steps).breaks) == (RATE, ())
    broken = timed(steps + 3000 * (EVEN >= 6400) + 500 * (EVEN >= 16_000))
    assert (broken.rate, broken.breaks) == (RATE, (6400, 16_000))


@pytest.mark.parametrize(
    ("steps", "cause"),
    [
        (EVEN - 9000 * (EVEN >= 10_000), "runs backwards after sample 10000"),
        (np.cumsum(np.random.default_rng(0).exponential(1, COUNT)), "not evenly spaced"),
        (np.flatnonzero(np.random.default_rng(0).random(COUNT) > 0.05), "not evenly spaced"),
        (EVEN + np.maximum(EVEN - 10_000, 0) / 4, "not evenly spaced"),
        (0 * EVEN, "does not advance"),
    ],
)
def test_times_that_give_no_rate(steps, cause):
    with pytest.raises(FormatError, match=cause):
        timed(steps)


def test_a_clock_of_whole_seconds_gives_the_rate_by_its_ticks():
    assert timed((np.arange(4 * RATE) + 4000) // RATE * RATE).rate == RATE
    with pytest.raises(FormatError, match="does not advance"):
        timed(EVEN // RATE * RATE)


@pytest.mark.parametrize(
    ("header", "row", "rates"),
    [
        ("t1,x,t2,y", "{t},{x},{slow},{x}", [RATE, RATE / 2]),
        (",x", "{t},{x}", [RATE]),
        ("Source,CH1,,0,0.1", ",,,{t},{x}", [RATE]),
    ],
    ids=["a time for each channel", "pandas' index", "settings before the time"],
)
@pytest.mark.filterwarnings("ignore::brinell.BrinellWarning")
def test_where_a_time_column_may_stand(tmp_path, header, row, rates):
    rows = (row.format(t=n / RATE, slow=2 * n / RATE, x=OUTER[n]) for n in range(1, 500))
    (tmp_path / "a.csv").write_text("\n".join([header, *rows]))
    assert [channel.rate for channel in brinell.read(tmp_path / "a.csv").channels] == rates


def test_times_with_a_unit_in_each_cell_are_no_signal(tmp_path):
    (tmp_path / "a.csv").write_text("Time,x\n" + "".join(f"0.{n:03} s,1.5\n" for n in range(99)))
    with pytest.raises(BrinellError, match="column Time holds text"):
        brinell.read(tmp_path / "a.csv")


@pytest.mark.parametrize(
    ("step", "rate"),
    [
        ("0.000977", 1024),
        ("0.000195", 5120),
        ("0.000250", 4000),
        ("3.906250E-5", 25_600),
        ("1.000000", 1),
        ("0.000078", 12_800),
        ("0.000083", 12_000),
        ("1", 1),
    ],
)
def test_the_rate_of_a_rounded_step(step, rate):
    assert rate_of_step(step) == rate


@pytest.mark.parametrize(("samples", "verdict"), [(OUTER, "outer"), (HEALTHY, "normal")])
def test_a_recording_with_gaps_is_diagnosed_by_its_stretches(tmp_path, samples, verdict):
    kept = np.r_[0:17_000, 19_111:40_000, 43_333:64_000]
    np.savez(tmp_path / "a.npz", time=kept / RATE, x=samples[kept])
    with pytest.warns(brinell.BrinellWarning, match="2 gaps, the first after sample 17000"):
        found = brinell.diagnose(tmp_path / "a.npz", rpm=RPM, bearing=6205)
    assert (found.verdict, len(found.speed.stretches)) == (verdict, 3)


def test_a_speed_on_another_clock_is_not_used_across_a_gap():
    gapped = brinell.Channel("x", OUTER, RATE, breaks=(9000,))
    recording = brinell.Recording((gapped, brinell.Channel("n", np.full(50, RPM), 10, "speed")))
    with pytest.raises(BrinellError, match="gaps that its speed does not share"):
        brinell.diagnose(recording, bearing=6205)
