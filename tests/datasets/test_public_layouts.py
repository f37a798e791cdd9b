import numpy as np
import pytest
import scipy.io

import brinell
from brinell import BrinellError, BrinellWarning
from brinell.datasets import load, open_dataset
from brinell.training import Run
from tests.helpers.layouts import write_kaist, write_paderborn, write_seu

rng = np.random.default_rng(0)


def random_signal(name, times):
    return rng.normal(size=len(times))


def test_cwru_prefers_a_files_own_variable(tmp_path):
    own, other = rng.normal(size=(2, 100, 1))
    scipy.io.savemat(tmp_path / "99.mat", {"X098_DE_time": other, "X099_DE_time": own})
    scipy.io.savemat(tmp_path / "277.mat", {"X277_DE_time": other, "X277_FE_time": own, "i": 3})
    for entry in open_dataset(tmp_path).entries:
        np.testing.assert_allclose(entry.read().channels[0].samples, own[:, 0], rtol=1e-6)


@pytest.mark.parametrize(
    ("folders", "labels"),
    [(["good", "bad"], ["good", "bad"]), (["Normal", "12k_Drive_End"], ["normal", "inner"])],
)
def test_label_folders_outrank_a_layouts_labels(tmp_path, folders, labels):
    for folder, number in zip(folders, (97, 105), strict=True):
        (tmp_path / folder).mkdir()
        scipy.io.savemat(tmp_path / folder / f"{number}.mat", {"X1_DE_time": np.ones(99)})
    assert [entry.label for entry in open_dataset(tmp_path).entries] == labels


@pytest.mark.filterwarnings("ignore:.*not part of the SEU layout")
def test_seu_with_either_separator_and_without_its_settling(tmp_path):
    values = rng.normal(size=(9 * 5120, 8)).round(6)
    for folder in ("bearingset", "gearset"):
        (tmp_path / folder).mkdir()
    write_seu(tmp_path / "bearingset/ball_20_0.csv", values, ",")
    write_seu(tmp_path / "bearingset/health_30_2.csv", values, "\t")
    write_seu(tmp_path / "gearset/Health_20_0.csv", values[:100], "\t")
    entries = open_dataset(tmp_path).entries
    assert [(e.label, e.read().rpm) for e in entries] == [
        ("ball_20_0", 1200),
        ("health_30_2", 1800),
    ]
    for entry in entries:
        (channel,) = entry.read().channels
        assert channel.rate == 5120
        np.testing.assert_allclose(channel.samples, values[4 * 5120 :, 1], atol=1e-6)


def test_paderborn_is_aligned_by_its_time_axis(tmp_path):
    path = tmp_path / "N15_M07_F10_KA04_1.mat"
    write_paderborn(path, lambda name, times: times, gap=True)
    recording = brinell.read(path)
    kinds = ["other", "current", "current", "speed", "temperature", "other", "vibration"]
    assert [channel.kind for channel in recording.channels] == kinds
    ramp = recording.channel("vibration_1").samples
    np.testing.assert_allclose(ramp, np.arange(32_000) / 64_000, atol=1e-6)


def test_paderborn_states_and_a_truncated_file(tmp_path):
    for code in ("K001", "KA03", "KA15", "KI01", "KI07", "KB27", "KI21", "K003", "K004"):
        write_paderborn(tmp_path / code / f"N15_M07_F10_{code}_1.mat", random_signal, seconds=0.1)
    whole = (tmp_path / "KA03/N15_M07_F10_KA03_1.mat").read_bytes()
    (tmp_path / "KA03/N15_M07_F10_KA03_2.mat").write_bytes(whole[: len(whole) // 2])
    labels = {entry.label for entry in open_dataset(tmp_path).entries}
    assert labels == {"normal", "inner", "outer", "inner+outer"}
    with pytest.warns(BrinellWarning, match=r"KA03_2\.mat.*left out"):
        items = load(open_dataset(tmp_path, states=["mtfl-net"]), ["vibration", "current"])
    assert sorted(item.entry.label for item in items) == sorted(
        ["KA03", "KA15", "KI01", "KI07", "KB27", "KI21", "K003", "K004"]
    )
    with pytest.raises(BrinellError, match="no label or bearing KA99"):
        open_dataset(tmp_path, states=["KA99"])


def test_kaist_trains_on_all_its_sensors(tmp_path):
    (tmp_path / "data").mkdir()
    for state in ("normal", "ball"):
        write_kaist(tmp_path / "data", state, 0, rng)
    brinell.train(tmp_path / "data", tmp_path / "run", model="compact", epochs=1)
    inputs = Run.open(tmp_path / "run").config.inputs
    assert inputs.rate == 25_600
    found = [(stream.kind, stream.count) for stream in inputs.streams]
    assert found == [("vibration", 4), ("current", 3), ("speed", 1)]
