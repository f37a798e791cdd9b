import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np
import pytest

import brinell
from brinell import BrinellError
from tests.helpers.signals import (
    BEARING,
    DRUM_OUTER,
    HEALTHY,
    HOIST,
    OUTER,
    RATE,
    RPM,
    shaking,
    struck,
    write_wav,
)

FIRST = datetime(2025, 1, 6, tzinfo=UTC)


def visits(folder, signals, *, days=1 / 24, first=FIRST):
    for number, samples in enumerate(signals):
        name = f"{first + timedelta(days * number):%Y-%m-%d_%H-%M}.wav"
        write_wav(folder / name, samples[: 2 * RATE])


def followed(folder, **options):
    return brinell.trend(folder, **{"rpm": RPM, "bearing": BEARING, **options})


def told(result):
    names = [snapshot.name for snapshot in result.snapshots]
    return [
        (names.index(e.file) if e.file in names else None, e.event, e.verdict)
        for e in result.events
    ]


def sound(seed, *, velocity=1.0, noise=0.02):
    return shaking({1: velocity, 2: 0.2, 3: 0.1}, noise=noise, seed=seed, seconds=2)


def knocking(peak, seed):
    """In g, with impacts of about this size."""
    rings = struck(3.585 * RPM / 60, level=1000, seed=seed)[: 2 * RATE]
    return sound(seed) + peak * rings / np.abs(rings).max()


@pytest.mark.parametrize(("unit", "verdict"), [("g", "unbalance"), (None, "uncertain")])
def test_growing_unbalance(tmp_path, unit, verdict):
    velocities = [1] * 5 + [1.5, 2.2, 3, 3.1, 3.2, 4, 6, 9, 13.5, 13.5]
    visits(tmp_path, [sound(n, velocity=v, noise=0.2) for n, v in enumerate(velocities)])
    result = followed(tmp_path, unit=unit)
    assert [e.event for e in result.events if e.event != "worse"] == ["alarm"]
    assert (result.events[-1].verdict, result.events[-1].severity, result.condition) == (
        verdict,
        4,
        "act",
    )


def test_a_bearing_that_runs_dry_from_the_sixth_visit_of_a_monthly_route(tmp_path):
    visits(tmp_path, [sound(n, noise=0.02 if n < 5 else 0.6) for n in range(14)], days=30)
    result = followed(tmp_path)
    assert told(result) == [(5, "alarm", "uncertain")] and result.last.state == "alarm"


def test_impacts_of_5_g_and_30_g_on_the_last_two_visits(tmp_path):
    visits(tmp_path, [*map(sound, range(4)), knocking(5, 4), knocking(30, 5)], days=30)
    result = followed(tmp_path, unit="g")
    assert told(result)[0] == (4, "alarm", "outer") and result.condition == "act"


def test_a_record_may_start_on_a_stopped_machine(tmp_path):
    hum = [shaking({100 / RPM * 60: 0.02}, noise=0.002, seed=n) for n in range(14)]
    visits(tmp_path, [*hum, *map(sound, range(5))])
    result = followed(tmp_path)
    assert "alarm" not in [e.event for e in result.events] and result.last.state == "normal"


@pytest.mark.parametrize(
    ("late", "cause"),
    [
        (lambda n: np.zeros(RATE), "constant value"),
        (lambda n: sound(n) / 1000, "change of unit"),
        (lambda n: sound(n) * 1000, "change of unit"),
        (lambda n: sound(n).clip(-0.03, 0.03), "clipped"),
    ],
)
def test_it_says_when_it_cannot_see(tmp_path, late, cause):
    visits(tmp_path, [*map(sound, range(3)), *map(late, range(6))])
    result = followed(tmp_path)
    (event,) = result.events
    assert (event.event, result.condition, result.last.state) == ("sensor", "unknown", "unknown")
    assert cause in event.reason and cause in str(result.status)


def test_a_cut_cable_that_hums_is_not_good(tmp_path):
    hum = [
        shaking({50 / RPM * 60: 0.6}, noise=0, seconds=2)
        + np.random.default_rng(n).normal(0, 0.001, 2 * RATE)
        for n in range(3)
    ]
    visits(tmp_path, [*map(sound, range(3)), *hum])
    assert followed(tmp_path).condition == "unknown"
    assert "featureless" in brinell.diagnose(hum[0], rate=RATE, rpm=RPM, bearing=BEARING).reason


@pytest.mark.parametrize(("dead", "live"), [("DE", "NDE"), ("acc1", "acc2"), ("1", "2")])
def test_a_file_for_each_sensor(tmp_path, dead, live):
    for hour in range(5):
        write_wav(tmp_path / f"p7_2026-03-01_{hour:02}-00_{dead}.wav", sound(hour) * (hour < 3))
        write_wav(tmp_path / f"p7_2026-03-01_{hour:02}-00_{live}.wav", sound(hour + 9))
    assert [(e.event, e.channel) for e in followed(tmp_path).events] == [("sensor", dead.lower())]


def test_a_count_of_files_names_no_sensor(tmp_path):
    for number in range(6):
        write_wav(tmp_path / f"2026-03-01_{number // 2:02}-00_take{number:04}.wav", sound(number))
    assert list(followed(tmp_path).last.sensors) == ["ch1"]


def test_a_frozen_logger_is_not_good(tmp_path):
    visits(tmp_path, map(sound, [0, 1, 2, 3, 3, 3, 3]))
    result = followed(tmp_path)
    assert (told(result), result.condition) == ([(6, "sensor", "sensor")], "unknown")


def test_the_newest_files_are_unreadable(tmp_path):
    visits(tmp_path, map(sound, range(8)))
    for file in sorted(tmp_path.iterdir())[4:]:
        file.write_bytes(b"RIFF")
    result = followed(tmp_path)
    assert [e.event for e in result.events] == ["sensor"] and result.condition == "unknown"
    assert result.last.sensors["ch1"].condition == "unknown"


def test_silence_within_a_record_and_after_it(tmp_path):
    visits(tmp_path / "in", map(sound, range(4)))
    visits(tmp_path / "in", map(sound, range(2)), first=FIRST + timedelta(23))
    result = followed(tmp_path / "in")
    assert [e.event for e in result.events] == ["silent", "running"] and result.condition == "good"
    assert result.last.age == pytest.approx(time.time() - result.snapshots[-1].time, abs=60)
    (tmp_path / "pump.toml").write_text('interval = "1 h"')
    result = followed(tmp_path / "in", machine=tmp_path / "pump.toml")
    assert (result.events[-1].event, result.condition) == ("silent", "unknown")


def test_levels_alone_never_make_a_machine_good(tmp_path):
    visits(tmp_path, map(sound, range(4)))
    result = brinell.trend(tmp_path)
    assert (result.events, result.condition) == ([], "unknown")
    assert "Only levels are followed" in str(result)


@pytest.mark.parametrize("when", ["2025-01-06 03:30", "2025-01-06_04-00.wav"])
def test_a_repair(tmp_path, command, when):
    visits(tmp_path, [OUTER] * 4 + [gain * HEALTHY for gain in (1.5, 1.51, 1.49, 1.5)])
    options = ("--rpm", RPM, "--bearing", 6205, "--repaired", f"{when},Ann,New bearing, greased")
    alarm, repair = command("trend", tmp_path, *options, "--json").lines
    assert (alarm["event"], repair["event"]) == ("alarm", "repaired")
    assert (repair["by"], repair["note"]) == ("Ann", "New bearing, greased")
    assert "Condition: good" in command("trend", tmp_path, *options).out


@pytest.mark.parametrize("when", ["05.12.2026", "yesterday", {"time": 3}])
def test_a_repair_of_no_clear_time_is_refused(tmp_path, when):
    visits(tmp_path, [OUTER])
    with pytest.raises(BrinellError, match="repaired="):
        followed(tmp_path, repaired=when)


def test_a_machine_file_holds_the_rules(tmp_path):
    visits(tmp_path / "in", [OUTER])
    (tmp_path / "pump.toml").write_text("[alarms]\nsigns = 1")
    assert told(followed(tmp_path / "in", machine=tmp_path / "pump.toml")) == [
        (0, "alarm", "outer")
    ]
    (tmp_path / "pump.toml").write_text("[alarms]\nsigns = 9")
    with pytest.raises(BrinellError, match=r"pump.toml: alarms: 9 signs"):
        followed(tmp_path / "in", machine=tmp_path / "pump.toml")


def test_ims(real):
    result = brinell.trend(real / "ims/2nd_test", rate=20_480, rpm=2000, bearing="ZA-2115")
    events = [(e.event, e.channel, e.severity) for e in result.events]
    assert events == [
        ("alarm", "ch1", 2),
        ("worse", "ch1", 3),
        ("worse", "ch1", 4),
        ("stopped", None, None),
    ]
    first = result.events[0]
    assert (
        first.verdict == "outer" and "2004.02.15" < Path(first.file).name <= "2004.02.16.10.32.39"
    )


@pytest.mark.filterwarnings("ignore::brinell.BrinellWarning")
@pytest.mark.parametrize(("life", "latest"), [("Bearing1_1", 2431), ("Bearing1_4", 1111)])
def test_femto(real, life, latest):
    result = brinell.trend(real / "femto" / life, rpm=1800, bearing="balls=13,ball=3.5,pitch=25.6")
    (alarm,) = [event for event in result.events if event.event != "worse"]
    assert alarm.event == "alarm" and result.snapshots[-1].time / 2 < alarm.time <= latest
    assert result.condition == "act"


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


def test_each_bearing_of_a_machine_gets_its_own_alarm(tmp_path, command):
    (tmp_path / "hoist.toml").write_text(HOIST)
    for number, samples in enumerate([DRUM_OUTER] * 4 + [OUTER] * 4):
        write_wav(tmp_path / f"in/{number}.wav", samples)
    events = command("trend", tmp_path / "in", "--machine", tmp_path / "hoist.toml", "--json").lines
    assert [(e["verdict"], e["component"]) for e in events if e["verdict"] != "unbalance"] == [
        ("outer", "bearing R12 on the drum shaft"),
        ("outer", "bearing 6205 on the motor shaft"),
    ]


def test_unit_and_class_give_the_zone(tmp_path, command):
    write_wav(tmp_path / "1.wav", HEALTHY)
    shown = command("trend", tmp_path, "--unit", "g", "--machine", "medium-rigid").out
    assert "ch1: ISO 20816 zone D" in shown and "State: watch" in shown
