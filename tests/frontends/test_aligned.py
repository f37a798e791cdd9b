from dataclasses import replace

import numpy as np
import pytest

from brinell import BrinellError, Channel, Recording
from brinell.datasets import open_dataset
from brinell.frontends import Inputs, Stream, align
from brinell.recording.speed import rpm_at

INPUTS = Inputs(
    rate=8000,
    window=1024,
    streams=(
        Stream(kind="vibration", samples=1024),
        Stream(kind="current", count=2, names=("r", "s"), step=4, samples=256),
        Stream(kind="speed", step=64, samples=1),
    ),
)


def wave(times):
    return np.sin(2 * np.pi * 50 * times)


def sensor(name, kind, rate, start=0.0, shape=wave):
    return Channel(name, shape(start + np.arange(3 * rate) / rate), rate, kind, start=start)


def machine(**changed):
    channels = {
        "x": sensor("x", "vibration", 25_600, start=0.25),
        "s": sensor("s", "current", 10_000, shape=lambda times: -wave(times)),
        "r": sensor("r", "current", 100_000, start=0.5),
        "n": sensor("n", "speed", 9, shape=lambda times: 600 + 300 * times),
    }
    return Recording(tuple(c for c in (channels | changed).values() if c), "crane.npz")


def test_sensors_of_any_rate_and_start_meet_in_time():
    aligned = align(machine(), INPUTS)
    assert aligned.length == 2.5 * 8000
    batch = aligned.windows(np.array([4000]))
    times = 1 + np.arange(1024) / 8000
    np.testing.assert_allclose(batch["vibration"][0, 0], wave(times), atol=1e-3)
    np.testing.assert_allclose(
        batch["current"][0], [wave(times[::4]), -wave(times[::4])], atol=1e-3
    )
    assert batch["speed"].item() == pytest.approx(600 + 300 * times.mean(), abs=3)


@pytest.mark.parametrize(
    ("changed", "cause"),
    [
        ({"r": None}, r"lacks a current sensor that the model needs \(r\)"),
        ({"r": sensor("t", "current", 1000)}, r"lacks a current sensor.*\(r\)"),
        ({"n": None}, "no speed.*rpm="),
        ({"r": sensor("r", "current", 1000, start=60)}, "current r starts at 60 s.*do not overlap"),
        ({"y": sensor("y", "vibration", 1000)}, "2 vibration channels.*channel="),
    ],
)
def test_errors_name_the_sensor(changed, cause):
    with pytest.raises(BrinellError, match=f"crane.npz: .*{cause}"):
        align(machine(**changed), INPUTS)


def test_a_constant_speed_serves():
    aligned = align(replace(machine(n=None), rpm=1480), INPUTS)
    assert aligned.windows(np.array([0, 18_000]))["speed"].ravel().tolist() == [1480, 1480]


def test_tachometer_pulses_give_the_speed_of_a_run_up(monkeypatch):
    monkeypatch.setattr("brinell.recording.BLOCK_SAMPLES", 1001)
    times = np.arange(60_000) / 20_000
    pulses = 5.0 * (4 * (10 * times + 2.5 * times**2) % 1 < 0.3)
    noisy = pulses + np.random.default_rng(0).normal(0, 0.2, len(times))
    tacho = Channel("tacho", noisy, 20_000, "tacho", pulses_per_rev=4)
    at = np.array([0.5, 1.5, 2.5])
    np.testing.assert_allclose(rpm_at(Recording((tacho,)), at), 600 + 300 * at, rtol=3e-3)
    with pytest.raises(BrinellError, match="pulses_per_rev="):
        rpm_at(Recording((replace(tacho, pulses_per_rev=None),)), at)


def test_a_manifest_groups_files_into_one_recording(tmp_path):
    for name in ("a", "b"):
        np.save(tmp_path / f"{name}.npy", np.arange(100.0))
    (tmp_path / "list.csv").write_text(
        "path,label,recording,kind,rate,start\na.npy,inner,1,,100,\nb.npy,,1,current,50,0.8\n"
    )
    (entry,) = open_dataset(tmp_path / "list.csv").entries
    found = [(c.kind, c.rate, c.start) for c in entry.read().channels]
    assert found == [("vibration", 100, 0), ("current", 50, 0.8)]
