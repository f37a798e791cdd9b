import getpass
import json
import os
import shutil
import socket
import sqlite3
import subprocess
import threading
import time
from contextlib import closing

import httpx
import numpy as np
import pytest
from fastapi.testclient import TestClient
from paho.mqtt import client as mqtt
from paho.mqtt import publish

import brinell
from brinell import BrinellError
from brinell.monitoring.history import History
from brinell.monitoring.plant import Plant
from brinell.monitoring.plant_file import read_config
from brinell.monitoring.sources import payload
from brinell.monitoring.sources.watched_folder import WatchedFolder
from brinell.monitoring.web.dashboard import dashboard
from tests.helpers.signals import HEALTHY, OUTER, RATE, RPM
from tests.helpers.waiting import eventually

PUMP = f"[[machines]]\nname = 'pump'\nbearing = 6205\nrpm = {RPM}\nrate = {RATE}\n"
TOKEN = "sixteen-or-more-characters"


def message(number, samples):
    return payload.encoded(brinell.read(samples[: 2 * RATE], rate=RATE), 1.7e9 + number)


def count(folder, table):
    with closing(sqlite3.connect(folder / "history.sqlite")) as database:
        return database.execute(f"SELECT count(*) FROM {table}").fetchone()[0]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture
def broker(tmp_path, start):
    """A real Mosquitto on loopback: its port, and how to start it."""
    program = shutil.which("mosquitto", path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")
    if program is None and "CI" not in os.environ:
        pytest.skip("Mosquitto is not installed")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]

    def started(settings="allow_anonymous true"):
        own = f"user {getpass.getuser()}\npersistence true\npersistence_location {tmp_path}/\n"
        (tmp_path / "broker.conf").write_text(f"{own}listener {port} 127.0.0.1\n{settings}\n")
        process = start(program, "-c", tmp_path / "broker.conf")
        eventually(lambda: is_listening(port))
        return process

    return port, started


@pytest.fixture
def plant(tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "plant.toml").write_text(f"settle_seconds = 0.2\n{PUMP}folder = 'in'\n")
    plant = Plant(read_config(tmp_path / "plant.toml"), tmp_path / "plant.toml")
    yield plant
    plant.history.close()


def feed(plant, number, samples):
    content = message(number, samples)
    return plant.take(
        "pump",
        lambda: payload.decoded(content, plant.machines["pump"].reading, source="t"),
        source="t",
    )


def test_nothing_is_lost_or_doubled_through_a_kill_and_a_broker_restart(tmp_path, broker, service):
    port, start_broker = broker
    mosquitto, events = start_broker(), {}
    (tmp_path / "plant.toml").write_text(
        f"[mqtt]\nhost = '127.0.0.1'\nport = {port}\nmax_megabytes = 1\n{PUMP}"
    )
    listener = mqtt.Client(mqtt.CallbackAPIVersion.VERSION2, "listener", clean_session=False)
    listener.on_message = lambda _, __, m: events.update(
        {json.loads(m.payload)["id"]: json.loads(m.payload)}
    )
    listener.connect("127.0.0.1", port)
    listener.subscribe("brinell/+/events", 1)
    listener.loop_start()

    def send(payloads, topic="brinell/pump/data"):
        publish.multiple([(topic, content, 1) for content in payloads], "127.0.0.1", port)

    process, _ = service(tmp_path / "plant.toml")
    send(message(n, HEALTHY if n < 14 else OUTER) for n in range(60))
    eventually(lambda: count(tmp_path, "events"))
    process.kill()
    process.wait()
    send(message(n, OUTER) for n in range(55, 70))
    mosquitto.terminate()
    mosquitto.wait()
    _, url = service(tmp_path / "plant.toml", is_healthy=False)
    assert httpx.get(f"{url}health", trust_env=False).status_code == 503
    start_broker()
    eventually(lambda: count(tmp_path, "snapshots") == 70)
    send([b"{", b"x" * 1_100_000, message(-5, OUTER), b'{"time": 1, "channels": {"a": "?"}}'])
    send([message(99, OUTER)], "brinell/stranger/data")
    eventually(
        lambda: "brinell_set_aside_total 5.0" in httpx.get(f"{url}metrics", trust_env=False).text
    )
    eventually(lambda: events)
    listener.loop_stop()
    assert [(e["machine"], e["event"], e["verdict"]) for e in events.values()] == [
        ("pump", "alarm", "outer")
    ]
    assert (count(tmp_path, "snapshots"), count(tmp_path, "events")) == (70, 1)
    assert 'brinell_lag_seconds{machine="pump"}' in httpx.get(f"{url}metrics", trust_env=False).text


def test_tls_and_a_password_from_the_environment(tmp_path, broker, service, monkeypatch):
    port, start_broker = broker
    certify = (
        "openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=test"
    )
    subprocess.run(
        [*certify.split(), "-addext", "subjectAltName=IP:127.0.0.1"], cwd=tmp_path, check=True
    )
    subprocess.run(
        ["mosquitto_passwd", "-b", "-c", tmp_path / "users", "plant", "secret"], check=True
    )
    start_broker(
        f"certfile {tmp_path}/cert.pem\nkeyfile {tmp_path}/key.pem\npassword_file {tmp_path}/users"
    )
    monkeypatch.setenv("BRINELL_MQTT_PASSWORD", "secret")
    settings = f"[mqtt]\nhost = '127.0.0.1'\nport = {port}\nusername = 'plant'\ntls = true\n"
    (tmp_path / "plant.toml").write_text(settings + PUMP)
    process, url = service(tmp_path / "plant.toml", is_healthy=False)
    eventually(lambda: "not trusted" in httpx.get(f"{url}health", trust_env=False).text)
    process.terminate()
    assert process.wait() == 0
    (tmp_path / "plant.toml").write_text(f"{settings}ca_file = 'cert.pem'\n{PUMP}")
    service(tmp_path / "plant.toml")


def test_a_full_disk_holds_the_message_back(plant, tmp_path):
    for number in range(2):
        feed(plant, number, OUTER)
    database = plant.history.database
    database.execute(
        f"PRAGMA max_page_count = {database.execute('PRAGMA page_count').fetchone()[0]}"
    )
    taker = threading.Thread(target=feed, args=(plant, 2, OUTER))
    taker.start()
    assert "full" in eventually(lambda: plant.troubles.get("history"))
    assert taker.is_alive() and (count(tmp_path, "snapshots"), count(tmp_path, "events")) == (2, 0)
    with plant.history.transaction():
        database.execute("PRAGMA max_page_count = 100000")
    taker.join()
    assert (count(tmp_path, "snapshots"), count(tmp_path, "events"), plant.troubles) == (3, 1, {})


def test_a_file_is_not_read_while_it_grows_nor_twice(plant, tmp_path):
    watched = WatchedFolder(plant, "pump", tmp_path / "in")
    with (tmp_path / "in/a.csv").open("w") as file:
        for part in np.array_split(HEALTHY, 5):
            np.savetxt(file, part)
            file.flush()
            watched.poll()
            time.sleep(0.25)
    (tmp_path / "in/b.csv").write_text("junk")
    assert count(tmp_path, "snapshots") == 0
    eventually(lambda: watched.poll() or count(tmp_path, "rejects"))
    assert plant.history.snapshots("pump")[0].sensors["ch1"].level == pytest.approx(HEALTHY.std())
    restarted = WatchedFolder(plant, "pump", tmp_path / "in")
    for _ in range(2):
        restarted.poll()
        time.sleep(0.25)
    assert (count(tmp_path, "snapshots"), count(tmp_path, "rejects")) == (1, 1)


def test_retention_keeps_the_waveform_behind_an_alarm(plant, tmp_path):
    for number in (0, 1, 2, 9999):
        feed(plant, number, OUTER)
    plant.history.forget_older_than(100)
    _, kept = payload.decoded(plant.history.waveform(1), plant.machines["pump"].reading, source="")
    np.testing.assert_allclose(kept.channels[0].samples, OUTER[: 2 * RATE], rtol=1e-6)
    assert count(tmp_path, "snapshots") == 1


@pytest.mark.parametrize(
    ("pragma", "cause"), [("user_version = 3", "newer"), ("application_id = 1", "not a monitor")]
)
def test_newer_and_foreign_histories(tmp_path, pragma, cause):
    history = History(tmp_path / "h.sqlite")
    with pytest.raises(BrinellError, match="another monitor"):
        History(tmp_path / "h.sqlite")
    history.database.execute(f"PRAGMA {pragma}")
    history.close()
    with pytest.raises(BrinellError, match=cause):
        History(tmp_path / "h.sqlite")


@pytest.mark.parametrize(
    ("text", "key"),
    [
        (f"{PUMP}folder = '.'\nspeed = 3", "machines.0.speed"),
        (PUMP, "machines.0.folder"),
        (f"{PUMP}folder = '.'\n{PUMP}", "machines.1.name"),
        (PUMP.replace("6205", "9999") + "folder = '.'", "machines.0.bearing"),
        (f"{PUMP}folder = '.'\nmodel = 'gone.onnx'", "machines.0.model"),
        (f"[dashboard]\nhost = 'plant.example'\n{PUMP}", "dashboard: .*BRINELL_TOKEN"),
        (f"[mqtt]\nhost = 'localhost'\nusername = 'a'\n{PUMP}", "mqtt: .*BRINELL_MQTT_PASSWORD"),
    ],
)
def test_errors_name_the_key(tmp_path, text, key):
    (tmp_path / "plant.toml").write_text(text)
    with pytest.raises(BrinellError, match=f"plant.toml: {key}"):
        Plant(read_config(tmp_path / "plant.toml"), tmp_path / "plant.toml")


def test_another_site_cannot_act_or_read(plant):
    for number in range(3):
        feed(plant, number, OUTER)
    client = TestClient(dashboard(plant), base_url="http://localhost")
    for headers in (
        {"Origin": "http://other.example"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "same-site"},
    ):
        assert client.post("/alarms/1/acknowledge", headers=headers).status_code == 403
    assert client.get("/", headers={"Host": "other.example"}).status_code == 403
    assert plant.history.events("id = 1")[0].acknowledged is None
    assert client.get("/alarms/2").status_code == 404


def test_a_token_guards_every_page(plant, monkeypatch):
    monkeypatch.setenv("BRINELL_TOKEN", TOKEN)
    client = TestClient(dashboard(plant))
    assert {client.get(path).status_code for path in ("/", "/metrics", "/health")} == {401}
    assert client.get("/", auth=("anyone", "wrong")).status_code == 401
    assert client.get("/", auth=("anyone", TOKEN)).status_code == 200
    assert client.get("/metrics", headers={"Authorization": f"Bearer {TOKEN}"}).status_code == 200


def fits_the_screen(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_the_demo_in_a_browser(service, browser):
    _, url = service("--demo")
    eventually(lambda: "1 to acknowledge" in httpx.get(url, trust_env=False).text)
    page, troubles = browser.new_page(viewport={"width": 375, "height": 700}), []
    page.on("pageerror", lambda error: troubles.append(error))
    page.on("request", lambda request: request.url.startswith(url) or troubles.append(request.url))
    page.goto(url)
    assert page.locator("td.state").all_inner_texts() == ["alarm", "normal", "normal", "normal"]
    assert fits_the_screen(page)
    page.click("#fleet a")
    page.wait_for_selector(".plot svg")
    assert fits_the_screen(page)
    page.click("text=Evidence >> nth=0")
    page.wait_for_selector("[data-figure=envelope] svg")
    assert page.inner_text("h2") == "There is damage to the outer race." and fits_the_screen(page)
    page.click("form button")
    page.wait_for_selector("#acknowledged")
    assert not troubles and "to acknowledge" not in httpx.get(url, trust_env=False).text


def test_a_plant_has_a_catalogue_and_its_messages_name_its_keys(tmp_path):
    (tmp_path / "own.csv").write_text("designation,bpfo,bpfi\nXY 77,3.585,5.415\n")
    entry = "[[machines]]\nname = 'pump'\nfolder = '.'\n[[machines.shafts]]\nbearings = ['XY77']"
    (tmp_path / "plant.toml").write_text(f"catalogue = 'own.csv'\n{entry}")
    plant = Plant(read_config(tmp_path / "plant.toml"), tmp_path / "plant.toml")
    assert plant.diagnosers["pump"].machine.only_orders.bpfo == 3.585
    feed(plant, 0, np.random.default_rng(0).normal(size=len(OUTER)))
    assert "Pass `rpm` in the plant file" in plant.history.rejects()[1][0][2]
    plant.history.close()


def test_an_alarms_evidence_keeps_the_unit_that_its_recording_stated(plant):
    recording = brinell.read(OUTER[: 2 * RATE], rate=RATE, unit="mm/s")
    for number in range(3):
        plant.take("pump", lambda number=number: (1.7e9 + number, recording), source="t")
    page = TestClient(dashboard(plant), base_url="http://127.0.0.1").get("/alarms/1")
    assert "Amplitude (mm/s)" in page.text.replace("\\u002f", "/")
