import threading
import time
from contextlib import closing

import numpy as np
import pytest

from brinell import BrinellError
from brinell.monitoring import intake as intake_module
from brinell.monitoring import plant as plant_module
from brinell.monitoring.history import History
from brinell.monitoring.intake import Intake
from brinell.monitoring.sources import payload
from brinell.monitoring.tracking import Repair
from tests.helpers.plants import PUMP, arrival, as_sent, count, feed, kinds, message
from tests.helpers.signals import HEALTHY, OUTER, RATE, RPM
from tests.helpers.waiting import eventually


def test_a_full_disk_holds_the_message_back(plant, tmp_path):
    feed(plant, range(2), OUTER)
    database = plant.history.database
    pages = database.execute("PRAGMA page_count").fetchone()[0]
    database.execute(f"PRAGMA max_page_count = {pages}")
    taker = threading.Thread(target=feed, args=(plant, [2], OUTER))
    taker.start()
    assert "full" in eventually(lambda: plant.troubles.get("history"))
    assert taker.is_alive() and (count(tmp_path, "snapshots"), count(tmp_path, "events")) == (2, 0)
    with plant.history.transaction():
        database.execute("PRAGMA max_page_count = 100000")
    taker.join()
    assert (count(tmp_path, "snapshots"), count(tmp_path, "events"), plant.troubles) == (3, 1, {})


def test_retention_keeps_the_waveform_behind_an_alarm(plant_of, tmp_path):
    plant = plant_of(f"retention_days = 1\n{PUMP}folder = 'in'")
    feed(plant, (0, 1, 2, 99), OUTER)
    plant.tidy()
    _, kept = payload.decoded(plant.history.evidence(1)[1], {}, source="")
    np.testing.assert_allclose(kept.channels[0].samples, as_sent(OUTER, 2), rtol=1e-6)
    assert count(tmp_path, "snapshots") == 1


def test_two_sensors_may_send_at_the_same_time_and_a_repeat_is_dropped(plant, tmp_path):
    for hour in (97, 98, 99, 99):
        feed(plant, [hour], HEALTHY, sensor="a")
        feed(plant, [hour], OUTER, sensor="b")
    assert (count(tmp_path, "snapshots"), kinds(plant)) == (6, ["alarm"])


@pytest.mark.parametrize("ahead", [[109], range(109, 115)])
def test_a_clock_that_was_ahead_does_not_hide_later_messages(plant, ahead):
    feed(plant, ahead, HEALTHY)
    feed(plant, (99.7, 99.8, 99.9), OUTER)
    assert (kinds(plant), plant.history.rejects()) == (["alarm"], [])


def test_a_silent_machine_is_unknown_at_once_and_told_of_once(plant_of, monkeypatch):
    feed(plant := plant_of(), range(4), HEALTHY)
    status = plant.status("pump")
    assert (status.condition, status.state) == ("unknown", "unknown")
    assert status.blindness == [
        "No new snapshot has come for 4 days. One is expected every 60 minutes."
    ]
    monkeypatch.setattr(plant_module, "_GRACE_SECONDS", 0)
    plant.listen()
    (plant := plant_of()).listen()
    feed(plant, [100], HEALTHY)
    assert (kinds(plant), plant.status("pump").condition) == (["silent", "running"], "good")


def test_a_clock_in_another_time_zone_is_not_silence(plant):
    feed(plant, (91.7, 91.8, 91.9, 92), HEALTHY)
    assert plant.status("pump").condition == "good"


def test_a_machine_that_never_sends_falls_silent(plant_of, monkeypatch):
    monkeypatch.setattr(plant_module, "_GRACE_SECONDS", 0)
    plant = plant_of(f"{PUMP}folder = 'in'\ninterval = 0.01")
    time.sleep(0.04)
    plant.listen()
    assert kinds(plant) == ["silent"] and "Nothing has come" in plant.status("pump").blindness[0]


def test_a_cut_cable_is_no_stop_where_the_message_gives_the_speed(plant):
    feed(plant, (96, 97, 98), HEALTHY, rpm=RPM)
    feed(plant, [99], np.random.default_rng(0).normal(0, 0.001, RATE), rpm=RPM)
    assert (kinds(plant), plant.status("pump").state) == (["sensor"], "unknown")


@pytest.mark.parametrize("entry", ["folder = 'in'", "folder = 'moved'\nformerly = 'pump'"])
def test_a_renamed_machine_keeps_its_alarm(plant_of, entry):
    feed(plant_of(), range(3), OUTER)
    plant = plant_of(PUMP.replace("pump", "P-101") + entry)
    feed(plant, range(3, 7), OUTER, machine="P-101")
    assert [(e.machine, e.event.event) for e in plant.history.events()] == [("P-101", "alarm")]
    assert list(plant.fleet()) == ["P-101"] and len(plant.history.snapshots("P-101")) == 7


def test_an_alarm_stays_in_sight_when_its_machine_leaves_the_plant_file(plant_of):
    feed(plant_of(), range(3), OUTER)
    plant = plant_of(PUMP.replace("pump", "fan") + "folder = 'moved'")
    assert (
        plant.fleet()["pump"].state == "alarm" and "formerly" in plant.fleet()["pump"].blindness[0]
    )
    plant.repair("pump", Repair(time=time.time(), by="Ann"))
    assert list(plant.fleet()) == ["fan"]


def test_workers_give_what_one_process_gives(plant_of, monkeypatch):
    monkeypatch.setattr(intake_module, "_BEHIND_SECONDS", -1)
    plant = plant_of(f"{PUMP}folder = 'in'\n{PUMP.replace('pump', 'fan')}folder = 'fan'")
    arrivals = [
        arrival(plant, message(hour, OUTER if hour >= onset else HEALTHY), machine)
        for hour in range(8)
        for machine, onset in (("pump", 3), ("fan", 4))
    ]
    with closing(Intake(plant, 2)) as intake:
        eventually(lambda: intake._has_workers(9))
        monkeypatch.setattr(plant, "_pools", None)  # Only this process would use them.
        intake.take(arrivals)
    first = plant.history.snapshots("pump")[0].time
    alarms = plant.history.events()
    assert [(e.machine, (e.event.time - first) / 3600) for e in alarms] == [("pump", 5), ("fan", 6)]
    assert all(all(plant.history.evidence(alarm.id)) for alarm in alarms)


@pytest.mark.parametrize(
    ("pragma", "cause"), [("user_version = 4", "newer"), ("application_id = 1", "not a monitor")]
)
def test_newer_and_foreign_histories(tmp_path, pragma, cause):
    history = History(tmp_path / "h.sqlite")
    with pytest.raises(BrinellError, match="another monitor"):
        History(tmp_path / "h.sqlite")
    history.database.execute(f"PRAGMA {pragma}")
    history.close()
    with pytest.raises(BrinellError, match=cause):
        History(tmp_path / "h.sqlite")


WATCHED = f"{PUMP}folder = '.'\n"


@pytest.mark.parametrize(
    ("text", "key"),
    [
        (f"{WATCHED}speed = 3", "machines.0.speed"),
        (PUMP, "machines.0.folder"),
        (f"{WATCHED}{PUMP}", "machines.1.name"),
        (WATCHED.replace("6205", "9999"), "machines.0.bearing"),
        (f"{WATCHED}model = 'gone.onnx'", "machines.0.model"),
        (f"{WATCHED}interval = 'often'", "machines.0: interval: 'often' is no span"),
        (f"{WATCHED}alarms = {{ rise = 0.5 }}", "machines.0: alarms.rise"),
        (f"{WATCHED}speed_node = 'i=3'", r"machines.0: .*\[opcua\]"),
        (f"[dashboard]\nhost = 'plant.example'\n{PUMP}", "dashboard: .*BRINELL_TOKEN"),
        (f"[opcua_server]\nhost = 'plant.example'\n{PUMP}", "opcua_server: .*BRINELL_TOKEN"),
        (f"[mqtt]\nhost = 'localhost'\nusername = 'a'\n{PUMP}", "mqtt: .*BRINELL_MQTT_PASSWORD"),
        (f"[[notify]]\nurl = '${{NO_SUCH}}'\n{WATCHED}", "notify.0: .*NO_SUCH"),
        (f"[[notify]]\nurl = 'json://localhost'\nmachines = ['x']\n{WATCHED}", "notify.0: .*'x'"),
    ],
)
def test_errors_name_the_key(plant_of, text, key):
    with pytest.raises(BrinellError, match=f"plant.toml: {key}"):
        plant_of(text)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"{", "it is not JSON"),
        (b'{"time": 1800000000}', "it has no `channels`"),
        (b'{"time": "2026-12-01T10:00", "channels": {"a": [1]}}', "has no zone"),
        (message(200, HEALTHY), "in the future"),
    ],
    ids=range(4),
)
def test_what_is_set_aside_says_why_in_plain_words(plant, content, words):
    plant.take(arrival(plant, content))
    (reject,) = plant.history.rejects("pump")
    assert words in reject.reason


def test_a_plant_has_a_catalogue(plant_of, tmp_path):
    (tmp_path / "own.csv").write_text("designation,bpfo,bpfi\nXY 77,3.585,5.415\n")
    entry = "[[machines]]\nname = 'pump'\nfolder = '.'\n[[machines.shafts]]\nbearings = ['XY77']"
    assert (
        plant_of(f"catalogue = 'own.csv'\n{entry}").diagnosers["pump"].machine.only_orders.bpfo
        == 3.585
    )
