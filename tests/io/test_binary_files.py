import numpy as np
import pytest
import scipy.io
from hypothesis import given, settings
from hypothesis import strategies as st

import brinell
from brinell import BrinellError, read
from tests.helpers.writers import WRITERS

SIGNAL = np.random.default_rng(0).uniform(-0.9, 0.9, (500, 2))


@pytest.mark.parametrize("suffix", WRITERS)
@settings(max_examples=6)
@given(samples=st.integers(20, 400), channels=st.integers(1, 4), is_renamed=st.booleans())
def test_every_format_reads_back(tmp_path_factory, suffix, samples, channels, is_renamed):
    signal = np.random.default_rng(samples).uniform(-0.9, 0.9, (samples, channels))
    path = tmp_path_factory.mktemp("formats") / f"pump.{suffix.split()[0]}"
    WRITERS[suffix](path, signal)
    path = path.rename(path.with_name("export")) if is_renamed else path
    recording = read(path, rate=8000 if suffix in ("npy", "csv") else None)
    assert {channel.rate for channel in recording.channels} == {8000}
    np.testing.assert_allclose([c.samples for c in recording.channels], signal.T, atol=1e-5)


@pytest.mark.filterwarnings("ignore::brinell.BrinellWarning")
@pytest.mark.parametrize("suffix", WRITERS)
@settings(max_examples=25)
@given(where=st.floats(0, 1), truncate=st.booleans())
def test_damaged_files_end_in_our_error_or_in_numbers(tmp_path_factory, suffix, where, truncate):
    path = tmp_path_factory.mktemp("damaged") / f"pump.{suffix.split()[0]}"
    WRITERS[suffix](path, SIGNAL)
    content = path.read_bytes()
    cut = int(where * len(content))
    path.write_bytes(content[:cut] + (b"" if truncate else b"\xfe" * 16 + content[cut + 16 :]))
    try:
        found = brinell.info(path, rate=8000)
    except BrinellError as error:
        assert str(error).startswith(str(path)) and "\n" not in str(error)
    else:
        assert all(np.isfinite(channel.rms) for channel in found.channels)


def test_nested_structs_row_vectors_and_a_shaft_speed_called_rate(tmp_path):
    bearing = {"gs": SIGNAL[:, :1].T, "sr": 48_828, "rate": 25, "note": "text"}
    scipy.io.savemat(tmp_path / "a.mat", {"bearing": bearing})
    (channel,) = read(tmp_path / "a.mat").channels
    assert (channel.name, channel.rate, len(channel)) == ("bearing.gs", 48_828, 500)


def test_each_channel_of_an_npz_may_have_its_own_rate(tmp_path):
    np.savez(tmp_path / "a.npz", acc=SIGNAL[:, 0], acc_rate=100, ia=SIGNAL[:50, 1], ia_rate=10)
    found = [(c.kind, c.rate) for c in read(tmp_path / "a.npz").channels]
    assert found == [("vibration", 100), ("current", 10)]


def test_pickles_are_not_loaded(tmp_path):
    np.save(tmp_path / "a.npy", np.array([{}, {}]), allow_pickle=True)
    with pytest.raises(BrinellError, match=r"a\.npy"):
        read(tmp_path / "a.npy", rate=1)


def test_levels_of_many_blocks(monkeypatch):
    monkeypatch.setattr("brinell.recording.BLOCK_SAMPLES", 64)
    signal = (SIGNAL[:, 0] + np.linspace(0, 5, 500)).astype(np.float32)
    levels = read(signal, rate=1).channels[0].levels
    assert (levels.mean, levels.std) == pytest.approx((signal.mean(), signal.std()))


def test_info_reports_a_bad_file_and_does_the_others(tmp_path, command):
    WRITERS["wav"](tmp_path / "a.wav", SIGNAL)
    outcome = command("info", tmp_path / "gone.wav", tmp_path / "a.wav", "--json")
    assert outcome.code == 2 and "gone.wav: no such file" in outcome.err
    channel = outcome.lines[0]["channels"][1]
    assert (channel["kind"], channel["rate"], channel["samples"]) == ("vibration", 8000, 500)
    assert channel["rms"] == pytest.approx(np.sqrt(np.mean(SIGNAL[:, 1] ** 2)), 1e-5)


def test_real_files(real):
    recording = read(real / "cwru/211.mat", rate=12_000, channel="x211_de_time")
    assert (recording.rpm, len(recording.channels[0])) == (1752, 121_846)
    with pytest.raises(BrinellError, match="rate="):
        read(real / "cwru/211.mat")
    ims = read(real / "ims/2nd_test/2004.02.12.10.32.39", rate=20_480)
    assert [len(channel) for channel in ims.channels] == [20_480] * 4
