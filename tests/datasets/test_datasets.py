import shutil
from dataclasses import replace

import numpy as np
import pytest
import soundfile

from brinell import BrinellError, BrinellWarning
from brinell.datasets import NOISE_KINDS, Corpus, Survey, load, noise, open_dataset, with_noise
from brinell.frontends import Inputs, Stream
from brinell.io import Reading
from tests.helpers.tones import RATE, TONES, tone, write_tones


def loaded(data, **options):
    return load(open_dataset(data, Reading(**options)), ["vibration", "current"])


def test_a_manifest_as_a_spreadsheet_saves_it(tmp_path):
    write_tones(tmp_path / "data")
    text = (
        "\ufeffPump survey;;;;\r\n;;;;\r\nPath ; LABEL;Rate;Bearing ID;Site\r\n"
        "data\\low.npy; Inner ;8000,0;b1;north\r\n;;;;\r\ndata\\high.npy;inner;8 000;B1;\r\n"
    )
    (tmp_path / "list.csv").write_bytes(text.encode())
    first, second = loaded(tmp_path / "list.csv")
    assert (second.entry.label, second.entry.bearing_id) == ("Inner", "b1")
    assert first.entry.columns == {"site": "north"}
    assert first.recording.channels[0].rate == second.recording.channels[0].rate == 8000


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("file,label\nlow.npy,a", "column named 'path'"),
        ("path,label,rate\nlow.npy,,8000", "line 2: has no label"),
        ("path;label;rate\nlow.npy;a;8.000", "thousands or a decimal"),
        ("path,label,rate,bpfo\nlow.npy,a,8000,3.5", "needs the orders bpfo and bpfi"),
    ],
)
def test_flawed_manifests(tmp_path, text, cause):
    (tmp_path / "list.csv").write_text(text)
    with pytest.raises(BrinellError, match=cause):
        open_dataset(tmp_path / "list.csv")


def test_label_folders_at_different_rates_meet_at_the_lowest(tmp_path):
    for label, rate in zip(TONES, (RATE, 4 * RATE, 11_025), strict=True):
        (tmp_path / label).mkdir()
        soundfile.write(tmp_path / label / "a.WAV", tone(label, rate=rate), rate, "FLOAT")
    items = loaded(tmp_path)
    survey = Survey(items)
    inputs = survey.inputs(["vibration"], rate=survey.rate(["vibration"]), window=RATE)
    windows = Corpus(items, inputs, sorted(TONES)).cut(np.array([[0, 9], [1, 9], [2, 9]]))
    peaks = np.abs(np.fft.rfft(windows["vibration"][:, 0])).argmax(axis=1)
    assert peaks.tolist() == [TONES[label] for label in sorted(TONES)]


@pytest.mark.parametrize(
    "copy",
    [
        lambda x: x,
        lambda x: x[5000:15_000],
        lambda x: x.astype(float).round(2),
        lambda x: np.rint(x[777:6000] / np.abs(x).max() * 32_000),
        lambda x: 9.81 * x + 1,
    ],
)
def test_duplicates_are_caught(copy):
    signal = tone("low")
    with pytest.warns(BrinellWarning, match=r"array 2: is a duplicate.*array 1"):
        assert len(loaded([(signal, "a"), (copy(signal), "a")], rate=RATE)) == 1
    with pytest.raises(BrinellError, match=r"duplicate.*labelled b and not a"):
        loaded([(signal, "a"), (copy(signal), "b")], rate=RATE)


def test_similar_recordings_are_not_duplicates(real):
    assert len(loaded(real / "cwru/recordings.csv")) == 64
    assert len(load(open_dataset(real / "itsc/recordings.csv"), ["current"])) == 65


@pytest.mark.parametrize("kind", ["current", "vibration"])
def test_sine_waves_are_duplicates_only_by_their_noise(kind):
    rng, times = np.random.default_rng(0), np.arange(20_000) / 10_000
    waves = np.sin(2 * np.pi * (50 * times + rng.random((200, 1))))
    waves += 0.001 * rng.standard_normal(waves.shape)
    pairs = [(wave, "a") for wave in (*waves, np.rint(32_000 * waves[7, 3000:]))]
    with pytest.warns(BrinellWarning, match="array 201: is a duplicate.*array 8"):
        assert len(load(open_dataset(pairs, {"rate": 10_000, "kind": kind}), [kind])) == 200


def test_cwru_as_downloaded(real, tmp_path):
    for number in (98, 105, 130, 144, 3001):
        shutil.copy(real / f"cwru/{number}.mat", tmp_path)
    found = [
        (item.entry.label, item.entry.condition, channel.name, channel.rate, item.recording.rpm)
        for item in loaded(tmp_path)
        for channel in item.recording.channels
    ]
    assert found == [
        ("normal", "1hp", "X098_DE_time", 48_000, 1772),
        ("inner", "0hp", "X105_DE_time", 12_000, 1797),
        ("outer", "0hp", "X130_DE_time", 12_000, 1796),
        ("outer", "0hp", "X144_DE_time", 12_000, 1797),
        ("inner", "0hp", "X056_DE_time", 12_000, 1797),
    ]


@pytest.mark.parametrize("kind", NOISE_KINDS)
def test_noise_has_the_asked_ratio_and_spares_the_speed(kind):
    streams = (Stream(kind="vibration", samples=4096), Stream(kind="speed", samples=1))
    batch = {
        "vibration": 3 * tone("low")[: 5 * 4096].reshape(5, 1, 4096),
        "speed": np.full((5, 1, 1), 1500.0),
    }
    inputs, rng = Inputs(rate=RATE, window=4096, streams=streams), np.random.default_rng(0)
    noisy = with_noise(batch, inputs, snr=10, kind=kind, rng=rng)
    added = noisy["vibration"] - batch["vibration"]
    assert batch["vibration"].var() / np.mean(added**2) == pytest.approx(10, rel=0.05)
    assert (noisy["speed"] == 1500).all() and added.dtype == np.float32


def test_the_kinds_of_noise_are_what_they_are_called():
    made = {k: noise((RATE,), kind=k, rate=RATE, rng=np.random.default_rng(0)) for k in NOISE_KINDS}
    assert np.mean(made["impulsive"] ** 4) > 20 > 3.5 > np.mean(made["white"] ** 4)
    assert np.abs(np.fft.rfft(made["mains"])).argmax() in (50, 60)


def test_only_so_many_seconds_of_each_class_are_read():
    rng = np.random.default_rng(0)
    pairs = [(rng.normal(size=3000), label) for label in "aaab"]
    dataset = replace(open_dataset(pairs, {"rate": 1000}), seconds_a_class=4.5)
    loaded = [(item.entry.label, item.length(1000)) for item in load(dataset, ["vibration"])]
    assert loaded == [("a", 3000), ("a", 1500), ("b", 3000)]
