"""What release 0.2.0 stored opens whole, and gives the answers that it gave then.

The archive was written by that release from `signals.py`, and neither may be made again. To keep it
small, the networks are narrow and their large tensors repeat a short pattern.
"""

import json
import shutil
import tarfile
from pathlib import Path

import numpy as np
import pytest
from fastapi.testclient import TestClient

import brinell
from brinell.monitoring.config import read_config
from brinell.monitoring.dashboard import dashboard
from brinell.monitoring.plant import Plant
from released import signals

HERE = Path(__file__).parent
EXPECTED = json.loads((HERE / "0.2.0.json").read_text())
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
    worn = brinell.read(signals.channels(True, 1)["vibration"], rate=signals.RATE, rpm=signals.RPM)
    for hour in range(20, 24):
        plant.take("pump", lambda hour=hour: (1.7e9 + 3600 * hour, worn), source="new")
    (alarm,) = plant.history.events("1")
    assert alarm.acknowledged and EXPECTED["events"][0].items() <= dict(alarm.event).items()
    assert plant.history.latest("pump")[1].state == "alarm"
    assert len(plant.history.snapshots("pump")) == len(levels) + 4
    page = TestClient(dashboard(plant), base_url="http://localhost").get("/alarms/1").text
    assert "damage to the outer race" in page
    plant.history.close()
