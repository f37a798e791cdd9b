"""What release 0.2.0 stored opens whole, and gives the answers that it gave then.

The archive was written by that release from `signals.py`, and neither may be made again. To keep it
small, the networks are narrow and their large tensors repeat a short pattern.
"""

import json
import shutil
import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from fastapi.testclient import TestClient

import brinell
from brinell.models import MODELS
from brinell.monitoring.history import History
from brinell.monitoring.plant import Plant
from brinell.monitoring.plant_file import read_config
from brinell.monitoring.sources.source import Arrival
from brinell.monitoring.web.dashboard import dashboard
from brinell.training.migrations import migrated_config
from tests.released import signals

HERE = Path(__file__).parent
EXPECTED = json.loads((HERE / "0.2.0.json").read_text())
NEW_SINCE = ("phase-net", "tuned-judge", "healthy")
RUNS = ("compact", "order-net", "mge-resnet", "mtfl-net", "pruned")


@pytest.fixture(autouse=True)
def stored(tmp_path, monkeypatch):
    with tarfile.open(HERE / "0.2.0.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    signals.write_data(tmp_path / "data")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("name", [*RUNS, "model.onnx"])
def test_a_model_gives_its_answers(name):
    model, expected = brinell.load_model(name), EXPECTED["models"][name]
    windows = brinell.Run.open(name if name in RUNS else "pruned").samples("validation")
    np.testing.assert_allclose(model.logits(windows), expected["logits"], atol=2e-3)
    for seed, answer in zip((7, 8), expected["answers"], strict=True):
        np.savez("new.npz", **signals.channels(seed % 2, seed, seconds=1))
        found = brinell.diagnose("new.npz", model=model, bearing="SKF 6205").learned
        assert (found.verdict, found.votes) == (answer["verdict"], answer["votes"])
        assert found.confidence == pytest.approx(answer["confidence"], abs=2e-3)


@pytest.mark.parametrize("name", RUNS)
def test_a_run_is_scored_as_it_was(name):
    expected = EXPECTED["models"][name]["accuracy"]
    assert brinell.Run.open(name).score.accuracy == brinell.evaluate(name).accuracy == expected


def test_a_model_file_still_belongs_to_its_run():
    score = brinell.evaluate("pruned", model_file="model.onnx")
    assert score.accuracy == EXPECTED["models"]["pruned"]["accuracy"]


def test_a_run_can_be_pruned_and_exported():
    assert brinell.prune("compact", "small", epochs=1).ratio == 0.6
    assert brinell.export("small", "small.onnx").agreement == 1


def test_an_unfinished_run_resumes():
    options = {"windows": 12, "window": 2048, "noisy_share": 0, "path_db": 0, "simulated_share": 0}
    brinell.train("data/faults.csv", "unfinished", model="order-net", epochs=2, options=options)
    losses = [row["loss"] for row in brinell.Run.open("unfinished").history]
    assert losses == pytest.approx(EXPECTED["resumed_losses"], rel=1e-3)


def test_a_comparison_is_not_run_again():
    cells = list(Path("study/cells").iterdir())
    results = brinell.compare(
        "data/faults.csv", "study", models=["svm"], seeds=1, options={"windows": 12}
    )
    assert list(Path("study/cells").iterdir()) == cells
    assert results.rows[0].accuracy == EXPECTED["study_accuracy"]


def test_a_history_keeps_its_alarm_and_goes_on():
    shutil.rmtree("data")
    Path("data").mkdir()
    plant = Plant(read_config(Path("plant.toml")), Path("plant.toml"))
    levels = [snapshot.sensors["ch1"].level for snapshot in plant.history.snapshots("pump")]
    assert levels == EXPECTED["levels"]
    last = plant.history.snapshots("pump")[-1].time
    worn = brinell.read(signals.channels(True, 1)["vibration"], rate=signals.RATE, rpm=signals.RPM)
    for hour in (19, 20, 21, 22, 23):
        plant.take(Arrival("pump", "new", lambda hour=hour: (last + 3600 * (hour - 19), worn)))
    alarm, *later = plant.history.events()
    assert alarm.acknowledged and EXPECTED["events"][0].items() <= dict(alarm.event).items()
    assert plant.trackers["pump"].state == "alarm" and "alarm" not in [e.event.event for e in later]
    assert plant.trackers["pump"].watches["ch1"].levels.baselines[0].is_usable
    assert len(plant.history.snapshots("pump")) == len(levels) + 4
    client = TestClient(dashboard(plant), base_url="http://localhost")
    assert (
        "Alarm: outer race" in (page := client.get("/alarms/1").text)
        and "Envelope spectrum" in page
    )
    assert client.get("/machines/pump").status_code == 200
    plant.history.close()


def test_a_history_keeps_its_files_rejects_and_unpublished_events():
    with closing(sqlite3.connect("history.sqlite")) as old, old:
        old.execute("UPDATE events SET is_published = 0")
        old.execute("INSERT INTO files VALUES ('pump', 'a.wav', ''), ('pump', 'b.wav', '1 2')")
        old.execute("INSERT INTO rejects VALUES (7, 1, 'b.wav', 'why', NULL)")
        old.execute("INSERT INTO rejects VALUES (8, 2, 'brinell/pump/data', 'why', NULL)")
    with closing(History(Path("history.sqlite"))) as history:
        assert history.cursor("mqtt") == 0 and history.files("pump")["a.wav"] == ""
        assert (len(history.rejects("pump")), history.ever_set_aside) == (2, 8)


@pytest.mark.parametrize("name", [name for name in MODELS if name not in NEW_SINCE])
def test_version_1_has_every_setting_pinned_that_it_did_not_store(name):
    """A new setting needs a migration. Without one, old runs would follow its default."""
    stored = {"widths", "window", "level", "levels", "packets", "low_rpm", "current_samples"}
    stored |= {"rgb", "by_angle", "trials", "sifts", "fusion", "speed", "fixed_rpm", "residual"}
    stored |= {"attention", "reduction", "scaling", "field", "ghost", "multiscale", "eca"}
    stored |= {"size"} if name.startswith("mge") else set()
    old = json.loads(Path("compact/config.json").read_text()) | {"model": name, "network": {}}
    pinned, today = (
        migrated_config(old)["network"],
        MODELS[name].network.default_config.model_dump(),
    )

    def keys(settings):
        return {k: sorted(v) if isinstance(v, dict) else None for k, v in settings.items()}

    assert keys(pinned) == keys({key: today[key] for key in today.keys() - stored})


@pytest.mark.parametrize("name", ["compact", "model.onnx"])
def test_not_ok_is_not_normal(name):
    np.savez("new.npz", **signals.channels(True, 7, seconds=1))
    found = brinell.diagnose("new.npz", model=name)
    assert (found.verdict, found.state, found.condition) == ("not_ok", "fault", "plan")
