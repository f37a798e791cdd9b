"""`tuned-judge` and `healthy`, on signals that owe nothing to the simulator."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy import signal

import brinell
from brinell import BrinellError, Run
from brinell.datasets import Dataset, Entry
from tests.helpers.signals import (
    BEARING,
    RATE,
    RPM,
    TIME,
    diagnose,
    shaking,
    simulated,
    struck,
    write_wav,
)

INNER, OUTER = (order * RPM / 60 for order in (5.415, 3.585))


def of_state(state, seed):
    """The damaged ball makes no lines, only a hiss."""
    rng = np.random.default_rng([seed, 1])
    hiss = signal.sosfilt(
        signal.butter(2, [1500, 5000], "bandpass", fs=RATE, output="sos"),
        rng.normal(size=len(TIME)),
    )
    quiet = struck(1, level=0, seed=seed)
    load_zone = 1 + 0.8 * np.cos(2 * np.pi * RPM / 60 * TIME)
    damage = {
        "normal": 0,
        "ball": 4 * hiss,
        "outer": struck(OUTER, seed=seed) - quiet,
        "inner": (struck(INNER, seed=seed) - quiet) * load_zone,
    }
    return quiet + sum(damage[part] for part in state.split("+"))


def labelled(*states, bearings=range(4), gain=1):
    entries = []
    for state in states:
        for number in bearings:
            recording = brinell.read(
                gain * of_state(state, len(state) * 100 + number + ord(state[0])),
                rate=RATE,
                rpm=RPM,
            )
            recording = replace(recording, orders=BEARING.orders, source=f"{state} {number}")
            entries.append(Entry((), state, f"{state} {number}", recording=recording))
    return Dataset("rig", tuple(entries))


@pytest.fixture(scope="module")
def tuned(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tuned") / "run"
    score = brinell.train(labelled("normal", "inner", "ball", bearings=range(6)), folder)
    assert (score.model, score.split, score.accuracy, score.wrong) == (
        "tuned-judge",
        "bearing",
        1,
        0,
    )
    return folder


def test_a_healthy_model_does_not_vouch_for_too_few_revolutions(tmp_path):
    brinell.train(labelled("normal"), tmp_path / "run")
    samples = of_state("normal", 77)
    usual, slow = (
        brinell.diagnose(samples[: int(seconds * RATE)], rate=RATE, rpm=RPM, model=tmp_path / "run")
        for seconds in (99, 0.7)
    )
    assert (usual.verdict, slow.verdict) == ("normal", "uncertain")
    assert "revolutions" in slow.reason


def test_labels_teach_damage_that_makes_no_lines(tuned):
    ball = of_state("ball", 77)
    assert diagnose(ball).verdict == "normal"
    found = diagnose(ball, model=tuned, explain=True)
    assert (found.verdict, found.condition, found.disagreement) == ("ball", "plan", None)
    leading = max(found.learned.drivers, key=lambda driver: driver.weight)
    assert leading.axis == "Hz" and 1200 < leading.low < 5000
    assert diagnose(of_state("normal", 77), model=tuned).verdict == "normal"


@pytest.mark.parametrize("state", ["normal", "ball", "inner", "outer", "inner+outer"])
def test_on_another_machine_it_says_what_the_shipped_judge_says(tuned, state):
    samples = 100 * of_state(state, 78)
    assert diagnose(samples, model=tuned).verdict == diagnose(samples).verdict


def test_only_a_machine_that_it_knows_is_taken_to_have_its_bearing(tuned):
    samples = of_state("normal", 83)
    with pytest.warns(brinell.BrinellWarning, match="No bearing is given"):
        assert diagnose(samples, bearing=None, model=tuned).verdict == "normal"
    assert diagnose(100 * samples, bearing=None, model=tuned).verdict == "uncertain"


def test_a_nameplates_speed_serves(tuned):
    found = diagnose(of_state("inner", 79), rpm=1520, model=tuned)
    assert found.verdict == found.learned.verdict == "inner"


def test_a_part_that_was_not_taught_is_not_taken_for_another(tuned):
    found = diagnose(of_state("outer", 80), model=tuned)
    assert found.learned.verdict == "uncertain" and "not taught" in found.learned.reason
    assert found.verdict == "outer"


def test_two_faults_are_both_named(tuned, tmp_path):
    brinell.train(
        labelled("normal", "inner", "outer", "ball", bearings=[8, 9]), tmp_path, parent=tuned
    )
    found = brinell.diagnose(simulated("inner+outer", 0), bearing=BEARING, model=tmp_path)
    assert found.verdict == found.learned.verdict == "inner+outer"
    assert len(Run.open(tmp_path).network.remembered) > len(Run.open(tuned).network.remembered)


def test_a_dead_sensor_is_never_normal(tuned):
    found = diagnose(np.zeros(len(TIME)), model=tuned)
    assert found.verdict == found.learned.verdict == "uncertain"


def test_it_is_pruned_and_exported_to_the_same_verdict(tuned, tmp_path):
    data = labelled("normal", "inner", "ball", bearings=range(6))
    pruned = brinell.prune(tuned, tmp_path / "small", data=data)
    assert pruned.parameters < 0.6 * Run.open(tuned).score.parameters
    file = brinell.export(tmp_path / "small", tmp_path / "small.onnx", int8=True).file
    by_run, by_file = (diagnose(of_state("ball", 82), model=m) for m in (tmp_path / "small", file))
    assert by_file.verdict == "ball" and by_file.confidence == pytest.approx(
        by_run.confidence, 1e-4
    )


def running(rpm, seed, *, rough=1, unbalance=1):
    """A machine whose noise grows with the square of its speed."""
    noise = 0.01 * rough * (rpm / 1000) ** 2
    samples = shaking({1: unbalance * rpm / 1000}, rpm=rpm, seconds=3, noise=noise, seed=seed)
    return brinell.read(samples, rate=RATE, rpm=rpm)


@pytest.fixture(scope="module")
def healthy(tmp_path_factory):
    folder = tmp_path_factory.mktemp("healthy")
    speeds = (600, 600, 1200, 1200, 2400, 2400)
    score = brinell.train([(running(r, n), "K001") for n, r in enumerate(speeds)], folder / "run")
    assert (score.model, score.accuracy) == ("healthy", 1) and "at most 1%" in score.caveat
    return brinell.export(folder / "run", folder / "healthy.onnx").file


@pytest.mark.parametrize("rpm", [600, 850, 1200, 1700, 2400])
def test_one_class_tells_normal_from_changed_at_all_speeds_between(healthy, rpm):
    assert brinell.diagnose(running(rpm, 10), model=healthy).condition == "good"
    found = brinell.diagnose(running(rpm, 11, rough=5), model=healthy)
    assert found.verdict == found.findings[0].fault == "changed" and found.condition != "good"


def test_it_does_not_vouch_for_what_it_cannot_see(healthy):
    assert "600 to 2400 rpm" in brinell.diagnose(running(3600, 12), model=healthy).reason
    slow = signal.resample_poly(running(1200, 13).channels[0].samples, 1, 4)
    assert brinell.diagnose(slow, rate=RATE / 4, rpm=1200, model=healthy).condition != "good"


def test_a_race_that_changes_no_level_is_still_found(tmp_path):
    brinell.train([(of_state("normal", n), "ok") for n in (1, 2)], tmp_path, rate=RATE, rpm=RPM)
    found = diagnose(struck(OUTER, level=5), bearing=None, model=tmp_path)
    assert (found.learned.verdict, found.verdict) == ("normal", "outer")


def test_a_wide_scatter_gives_no_green(tmp_path):
    pairs = [(running(1200, n, rough=rough), "ok") for n, rough in enumerate([1, 40, 1600])]
    brinell.train(pairs, tmp_path)
    assert brinell.diagnose(running(1200, 5, rough=40), model=tmp_path).verdict == "normal"
    assert brinell.diagnose(running(1200, 6, rough=6), model=tmp_path).verdict == "uncertain"


def test_a_label_of_unknown_meaning_is_not_scored_as_a_fault(healthy):
    run, data = Path(healthy).with_name("run"), [(running(1200, 20), "K002")]
    with pytest.raises(BrinellError, match="'K002' names no state"):
        brinell.evaluate(run, data)
    assert brinell.evaluate(run, data, meanings={"K002": "normal"}).accuracy == 1


def test_a_damaged_class_alone_is_refused(tmp_path):
    with pytest.raises(BrinellError, match="no label means a sound bearing"):
        brinell.train([(running(1200, 0), "outer")], tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_unlabelled_files_are_taken_as_healthy_only_on_request(tmp_path):
    for number in range(2):
        write_wav(tmp_path / f"files/{number}.wav", running(1200, number).channels[0].samples)
    with pytest.raises(BrinellError, match="choose healthy"):
        brinell.train(tmp_path / "files", tmp_path / "run")
    score = brinell.train(tmp_path / "files", tmp_path / "run", model="healthy")
    assert brinell.evaluate(tmp_path / "run").recordings == score.recordings
    rough = running(1200, 3, rough=5).channels[0].samples
    assert brinell.diagnose(rough, rate=RATE, model=tmp_path / "run").verdict == "changed"
