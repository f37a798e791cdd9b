import math
from pathlib import Path

import numpy as np
import pytest

import brinell
from brinell import BrinellError
from brinell.monitoring.sources.file_times import in_time_order
from brinell.monitoring.tracking import Measurement, Snapshot, Tracker
from brinell.monitoring.tracking.remaining_life import remaining_life
from tests.helpers.signals import (
    BEARING,
    DRUM_OUTER,
    HEALTHY,
    HOIST,
    OUTER,
    RATE,
    RPM,
    struck,
    write_wav,
)


def sensor(level=1.0, fault=None, strength=0.8):
    evidence = {"faults": (fault,), "strengths": {fault: strength}} if fault else {"strengths": {}}
    return Measurement(level=level, is_still=level == 0, spectrum=(), top_hertz=1, **evidence)


def events_of(*stretches):
    """Each stretch is a count, the sensors, and perhaps a speed."""
    tracker, events, time = Tracker(), [], 0
    for count, sensors, *rpm in ((12, {"a": sensor(), "b": sensor()}), *stretches):
        for _ in range(count):
            snapshot = Snapshot(name="", time=time, rpm=(*rpm, 1500)[0], sensors=sensors)
            events += tracker.update(snapshot)
            tracker, time = Tracker.model_validate_json(tracker.model_dump_json()), time + 1
    return [(e.time - 12, e.event, e.channel, e.verdict) for e in events]


def test_an_alarm_needs_persistence():
    faulty, calm = {"a": sensor(1, "outer")}, {"a": sensor()}
    assert events_of((2, faulty), (3, calm), (2, {"a": sensor(9)}), (9, calm)) == []
    assert events_of((2, faulty), (1, calm), (20, faulty)) == [(3, "alarm", "a", "outer")]


def test_it_clears_with_hysteresis():
    loud, between, calm = ({"a": sensor(level)} for level in (3, 1.6, 1.1))
    found = events_of((3, loud), (30, between), (5, calm), (3, loud), (12, calm))
    assert found == [(2, "alarm", "a", "uncertain"), (52, "cleared", "a", "uncertain")]


def test_a_level_alarm_that_gets_a_name_stays_one_alarm():
    assert len(events_of((5, {"a": sensor(3)}), (9, {"a": sensor(3, "inner")}))) == 1


@pytest.mark.parametrize(
    "stopped", [({"a": sensor(0)},), ({"a": sensor(0.05)},), ({"a": sensor()}, 0)]
)
def test_a_stop_neither_clears_nor_raises_again(stopped):
    faulty = {"a": sensor(2, "outer")}
    found = events_of((3, faulty), (30, *stopped), (5, faulty))
    assert found == [(2, "alarm", "a", "outer"), (3, "stopped", None, "uncertain")]


def test_a_neighbours_fault_is_the_neighbours_but_its_own_is_its_own():
    heard = {"a": sensor(2.2, "outer", 0.4), "b": sensor(5, "outer")}
    own = {"a": sensor(3, "inner"), "b": heard["b"]}
    assert events_of((9, heard), (5, own)) == [
        (2, "alarm", "b", "outer"),
        (11, "alarm", "a", "inner"),
    ]


def test_each_speed_has_its_baseline():
    found = events_of((30, {"a": sensor(4)}, 2400), (3, {"a": sensor(4)}, 1480))
    assert found == [(32, "alarm", "a", "uncertain")]


def test_remaining_life_of_exponential_growth():
    rises = [(time, math.exp(0.01 * time)) for time in range(0, 70, 5)]
    soonest, latest = remaining_life(rises)
    assert soonest < math.log(4) / 0.01 - 65 < math.log(20) / 0.01 - 65 < latest
    assert remaining_life([(time, 3 + (-1) ** time / 9) for time in range(20)]) is None


@pytest.mark.parametrize(
    "names",
    [["run 2.wav", "run 10.wav", "run 100.wav"], ["z_20251231.wav", "a_2026-01-02T03-04-05.wav"]],
)
def test_order_comes_from_the_names(tmp_path, names):
    for name in reversed(names):
        (tmp_path / name).touch()
    assert [file.name for _, file in in_time_order(tmp_path)[0]] == names


def test_an_ambiguous_date_is_not_guessed(tmp_path):
    (tmp_path / "pump 01.02.2026.wav").touch()
    with pytest.raises(BrinellError, match="day first or month first"):
        in_time_order(tmp_path)


def test_the_command_goes_on_past_a_bad_file(tmp_path, command):
    (tmp_path / "data").mkdir()
    for number in range(18):
        np.save(
            tmp_path / f"data/{number}.npy",
            struck(3.585 * RPM / 60, level=8 * (number > 13), seed=number),
        )
    (tmp_path / "data/5.npy").write_text("junk")
    options = ("--rate", RATE, "--rpm", RPM, "--bearing", 6205, "--report", tmp_path / "a.html")
    outcome = command("trend", tmp_path / "data", *options, "--json")
    (event,) = outcome.lines
    assert (event["event"], Path(event["file"]).name, event["verdict"]) == (
        "alarm",
        "16.npy",
        "outer",
    )
    assert (
        outcome.code == 2
        and "5.npy" in outcome.err
        and "Waterfall" in (tmp_path / "a.html").read_text("utf-8")
    )
    with pytest.raises(BrinellError, match="rate="):
        brinell.trend(tmp_path / "data", rpm=RPM, bearing=BEARING)


def test_a_model_names_the_fault(tmp_path, tone_file):
    from tests.helpers.tones import RATE as TONE_RATE
    from tests.helpers.tones import tone

    for number in range(3):
        np.save(tmp_path / f"{number}.npy", tone("high", seed=number))
    assert [e.verdict for e in brinell.trend(tmp_path, rate=TONE_RATE, model=tone_file).events] == [
        "high"
    ]


def test_ims(real):
    events = brinell.trend(real / "ims/2nd_test", rate=20_480, rpm=2000, bearing="ZA-2115").events
    assert [(e.event, e.channel) for e in events] == [("alarm", "ch1"), ("stopped", None)]
    assert (
        events[0].verdict == "outer" and "2004.02.15" < Path(events[0].file).name < "2004.02.16.12"
    )


@pytest.mark.filterwarnings("ignore::brinell.BrinellWarning")
@pytest.mark.parametrize("life", ["Bearing1_1", "Bearing1_4"])
def test_femto(real, life):
    result = brinell.trend(real / "femto" / life, rpm=1800, bearing="balls=13,ball=3.5,pitch=25.6")
    (alarm,) = result.events
    assert 0.2 < alarm.time / result.snapshots[-1].time < 0.95


def test_a_stop_during_learning_does_not_set_the_baseline():
    assert events_of((8, {"c": sensor(0.001)}), (30, {"c": sensor(1)})) == []


def test_each_bearing_of_a_machine_gets_its_own_alarm(tmp_path, command):
    (tmp_path / "hoist.toml").write_text(HOIST)
    for number, samples in enumerate([DRUM_OUTER] * 4 + [OUTER] * 4):
        write_wav(tmp_path / f"in/{number}.wav", samples)
    events = command("trend", tmp_path / "in", "--machine", tmp_path / "hoist.toml", "--json").lines
    assert [(event["verdict"], event["component"]) for event in events] == [
        ("outer", "bearing R12 on the drum shaft"),
        ("outer", "bearing 6205 on the motor shaft"),
    ]


def test_unit_and_class_give_the_zone(tmp_path, command):
    write_wav(tmp_path / "1.wav", HEALTHY)
    shown = command("trend", tmp_path, "--unit", "g", "--machine", "medium-rigid").out
    assert "ch1: ISO 20816 zone D" in shown and "State: watch" in shown
