"""Files as loggers and analysers leave them."""

import datetime
import tempfile
from pathlib import Path

import h5py
import nptdms
import numpy as np
import polars as pl
import pytest
import pyuff
import scipy.io
import soundfile

import brinell
from brinell import BrinellError, BrinellWarning, read
from brinell.io.catalogue import read_catalogue
from tests.helpers import signals
from tests.helpers.writers import RATE, WRITERS, lvm, write_ide, write_mdf

SIGNAL = np.random.default_rng(0).uniform(-0.9, 0.9, (400, 2))
TIMES = np.arange(400) / RATE


def assert_is_the_signal(recording, unit="g"):
    waves = recording.of_kind("vibration")
    assert [(c.rate, c.unit, c.breaks) for c in waves] == [(RATE, unit, ())] * 2
    np.testing.assert_allclose([c.samples for c in waves], SIGNAL.T, atol=1e-6)


@pytest.mark.parametrize("x", ["No", "One", "Multi"])
@pytest.mark.parametrize(("decimal", "separator"), [(".", "\t"), (",", "\t"), (".", ",")])
@pytest.mark.parametrize("starts", [(0,), (0, 0.025)])
def test_labview(tmp_path, x, decimal, separator, starts):
    text = lvm(SIGNAL, x=x, decimal=decimal, separator=separator, starts=starts, comments=True)
    (tmp_path / "a.lvm").write_text(text.replace("ai0", "Lüfter"), "cp1252", newline="")
    assert_is_the_signal(read(tmp_path / "a.lvm"))


@pytest.mark.parametrize("x", ["No", "One"])
def test_labview_segments_with_a_pause_and_a_damaged_cell(tmp_path, x):
    (tmp_path / "a.lvm").write_text(text := lvm(SIGNAL, x=x, starts=(0, 7)), newline="")
    with pytest.warns(BrinellWarning, match="a gap after sample 200"):
        read(tmp_path / "a.lvm")
    for damaged, cause in ((f"{SIGNAL[9, 0]:.5f}x", "not a number"), ("", "empty cell")):
        (tmp_path / "a.lvm").write_text(text.replace(f"{SIGNAL[9, 0]:.6f}", damaged), newline="")
        with pytest.raises(BrinellError, match=f"{cause}.* in column ai0"):
            read(tmp_path / "a.lvm")


def write_lvm(path, names, rows, encoding="utf-8", **header):
    """With one header for all blocks. Lists of cells, or whole lines."""
    lines = [["LabVIEW Measurement"], *([key, *values] for key, values in header.items())]
    lines += [["***End_of_Header***"], ["X_Value", *names, "Comment"], *rows]
    text = "\n".join(row if isinstance(row, str) else "\t".join(map(str, row)) for row in lines)
    path.write_text(text, encoding)
    return path


def described(recording):
    return [(c.name, c.kind, c.rate, len(c)) for c in recording.channels]


@pytest.mark.parametrize("has_x", [True, False])
def test_labview_with_slower_channels_in_each_block(tmp_path, has_x):
    rows = [
        [t if has_x else "", x, y if n % 100 < 50 else "", "" if n % 100 else 1480, ""]
        for n, (t, (x, y)) in enumerate(zip(TIMES, SIGNAL, strict=True))
    ]
    header = {"Samples": [100, 50, 1, 0], "Delta_X": [1 / RATE, 2 / RATE, "1.000000", "1.000000"]}
    path = write_lvm(tmp_path / "a.lvm", ["x", "y", "rpm", "Untitled"], rows, **header)
    with pytest.warns(BrinellWarning, match="Untitled holds no samples"):
        assert described(read(path)) == [
            ("x", "vibration", RATE, 400),
            ("y", "vibration", RATE / 2, 200),
            ("rpm", "speed", RATE / 100, 4),
        ]


def test_labview_with_an_uneven_slow_log(tmp_path):
    rows = [[t, 2.0, 40 + t, "OK"] for t in np.cumsum(np.abs(SIGNAL[:, 0]) + 0.1)]
    header = {"Y_Unit_Label": ["MPa", "°C"], "Delta_X": ["1.000000"] * 2}
    path = write_lvm(tmp_path / "a.lvm", ["p", "Öl"], rows, "cp1252", **header)
    assert [c.kind for c in read(path, encoding="cp1252").channels] == ["other", "temperature"]
    header["Y_Unit_Label"][1] = "Deg C"
    with pytest.warns(BrinellWarning, match="garbled. Pass encoding="):
        read(write_lvm(path, ["p", "Öl"], rows, "cp1252", **header))


def test_no_line_amid_labviews_samples_ends_them_unsaid(tmp_path):
    rows, path = [["", *row] for row in SIGNAL], tmp_path / "a.lvm"
    rows[100:100] = ["***Start_Special***", "ID\t7", "***End_Special***"]
    assert_is_the_signal(read(write_lvm(path, "xy", rows, Delta_X=[1 / RATE] * 2)), None)
    with pytest.raises(BrinellError, match="'buffer overrun' amid the samples"):
        read(write_lvm(path, "xy", [*rows, "buffer overrun", *rows], Delta_X=[1 / RATE] * 2))


def test_labview_with_a_time_channel_or_no_header(tmp_path):
    rows, path = [["", *row] for row in np.c_[TIMES, SIGNAL]], tmp_path / "a.lvm"
    write_lvm(path, ["Time", "x", "y"], rows, Delta_X=["1.000000"] * 3)
    assert_is_the_signal(read(path), None)
    np.savetxt(path, SIGNAL, delimiter="\t")
    assert_is_the_signal(read(path, rate=RATE), None)


@pytest.mark.parametrize(("kept", "ending", "count"), [(-100, b"", 200), (None, bytes(4096), 400)])
def test_tdms_that_is_cut_off_or_padded(tmp_path, kept, ending, count):
    WRITERS["tdms"](path := tmp_path / "a.tdms", SIGNAL)
    path.write_bytes(path.read_bytes()[:kept] + ending)
    with pytest.warns(BrinellWarning, match="no whole segment"):
        np.testing.assert_allclose(read(path).channels[1].samples, SIGNAL[:count, 1], atol=1e-6)


def write_channels(path, *channels):
    with nptdms.TdmsWriter(path) as writer:
        writer.write_segment([nptdms.ChannelObject("run", *channel) for channel in channels])
    return path


def test_tdms_timestamps_give_the_rate(tmp_path):
    stamps = np.datetime64("2026-01-05T10:00", "us") + 125 * np.arange(400)
    waves = [(f"ai{n}", column.copy()) for n, column in enumerate(SIGNAL.T)]
    assert_is_the_signal(read(write_channels(tmp_path / "a.tdms", ("When", stamps), *waves)), None)


def test_a_tdms_increment_of_1_is_1_hz(tmp_path):
    fast, slow = (
        ("x", SIGNAL[:, 0].copy(), {"wf_increment": 1 / RATE}),
        ("y", SIGNAL[:9, 1].copy(), {"wf_increment": 1.0}),
    )
    both = read(write_channels(tmp_path / "a.tdms", fast, slow), rate=RATE)
    assert [channel.rate for channel in both.channels] == [RATE, 1]
    path = write_channels(tmp_path / "b.tdms", ("x", fast[1], slow[2]))
    with pytest.raises(BrinellError, match=r"says 1 Hz.*ignore_time="):
        read(path, rate=RATE)
    assert read(path, rate=RATE, ignore_time=True).channels[0].rate == RATE


def test_tdms_says_what_its_axis_is(tmp_path):
    def read_over(step, unit, *time):
        about = {"wf_increment": step, "wf_xunit_string": unit, "NI_UnitDescription": "g"}
        waves = [(f"ai{n}", column.copy(), about) for n, column in enumerate(SIGNAL.T)]
        return read(write_channels(tmp_path / "a.tdms", *time, *waves))

    assert_is_the_signal(read_over(1000 / RATE, "ms"))
    assert_is_the_signal(read_over(1.0, "s", ("Time", TIMES)))
    assert read_over(1.0, "s", ("Time", np.arange(400.0))).channels[0].rate == 1
    with pytest.raises(BrinellError, match="sampled by deg"):
        read_over(0.1, "deg")


def test_a_files_rate_is_not_that_of_its_slow_logs(tmp_path):
    slow = {"rpm": np.full(20, 1480), "t_rpm": np.arange(20) / 200, "temp": np.full(30, 40)}
    np.savez(tmp_path / "a.npz", x=SIGNAL[:, 0], fs=RATE, **slow)
    with pytest.warns(BrinellWarning, match="temp holds few samples and no rate of its own"):
        assert [c.rate for c in read(tmp_path / "a.npz").channels] == [RATE, pytest.approx(200)]


def write_functions(path, *functions):
    usual = {"type": 58, "func_type": 1, "rsp_node": 1, "rsp_dir": 3, "ref_node": 0, "ref_dir": 0}
    usual |= {"abscissa_spec_data_type": 17, "orddenom_spec_data_type": 0, "abscissa_spacing": 1}
    usual |= {"data": SIGNAL[:, 0], "x": TIMES, "ordinate_spec_data_type": 12}
    for function in functions:
        pyuff.UFF(str(path)).write_datasets(usual | function, mode="add")
    return path


def test_uff_says_what_its_axes_are(tmp_path):
    kinds = {12: "vibration", 13: "other", 8: "other", 19: "speed"}
    in_ms = {"x": 1000 * TIMES, "abscissa_axis_units_lab": "ms"}
    path = write_functions(
        tmp_path / "a.uff", *({"ordinate_spec_data_type": k, **in_ms} for k in kinds)
    )
    assert [(c.kind, c.rate) for c in read(path).channels] == [(k, RATE) for k in kinds.values()]
    with pytest.raises(BrinellError, match="no time record"):
        read(write_functions(tmp_path / "b.uff", {"abscissa_spec_data_type": 20}))


@pytest.mark.filterwarnings("ignore:.*Duration arrays")
@pytest.mark.parametrize("version", ["v7", "v7.3"])
def test_matlabs_tables_and_timetables(tmp_path, version):
    import matio
    import pandas

    table = pandas.DataFrame(SIGNAL, columns=["de", "nde"])
    timetable = table.set_index(pandas.to_timedelta(TIMES, "s"))
    for variables in ({"run": {"T": table.assign(Time=TIMES)}}, {"TT": timetable}):
        matio.save_to_mat(
            tmp_path / "a.mat", variables | {"Z": SIGNAL[:, :1] * 1j}, version=version
        )
        with pytest.warns(BrinellWarning, match="Z holds complex numbers"):
            assert_is_the_signal(read(tmp_path / "a.mat"), None)


@pytest.mark.parametrize("has_extra", [True, False])
def test_a_mat_file_that_also_holds_a_function_handle(tmp_path, monkeypatch, has_extra):
    # Only MATLAB writes one, so SciPy's own sample is extended.
    sample = Path(scipy.io.matlab.__file__).parent / "tests/data/some_functions.mat"
    scipy.io.savemat(tmp_path / "a.mat", {"x": SIGNAL, "fs": RATE})
    content, own = bytearray(sample.read_bytes()), (tmp_path / "a.mat").read_bytes()[128:]
    content[116:124] = (int.from_bytes(content[116:124], "little") + len(own)).to_bytes(8, "little")
    (tmp_path / "a.mat").write_bytes(content[:128] + own + content[128:])
    monkeypatch.setattr("brinell.io.formats.matlab.missing", lambda *_: not has_extra)
    with pytest.warns(BrinellWarning, match="holds a function"):
        assert_is_the_signal(read(tmp_path / "a.mat"), None)


@pytest.mark.parametrize("dtype", [pl.Time, pl.String])
def test_parquet_with_a_time_of_day_through_midnight(tmp_path, dtype):
    first = datetime.datetime(2026, 1, 5, 23, 59, 59, 980_000)
    times = pl.Series([(first + datetime.timedelta(seconds=t)).time() for t in TIMES])
    times = times.dt.to_string("%T%.6f") if dtype == pl.String else times
    pl.DataFrame({"at": times, "x": SIGNAL[:, 0], "y": SIGNAL[:, 1]}).write_parquet(
        tmp_path / "a.pq"
    )
    assert_is_the_signal(read(tmp_path / "a.pq"), None)


def test_a_streamed_flac_of_unknown_length(tmp_path):
    WRITERS["flac"](path := tmp_path / "a.flac", SIGNAL)
    content = bytearray(path.read_bytes())
    content[21:42] = bytes([content[21] & 0xF0]) + bytes(20)
    path.write_bytes(content)
    assert_is_the_signal(read(path), None)


@pytest.mark.parametrize("suffix", ["mp3", "ogg"])
def test_lossy_sound_is_diagnosed_with_a_caution(tmp_path, suffix):
    soundfile.write(path := tmp_path / f"a.{suffix}", signals.OUTER[:32_000] / 20, 16_000)
    with pytest.warns(BrinellWarning, match="lossy sound"):
        assert brinell.diagnose(path, rpm=signals.RPM * 1.25, bearing=6205).verdict == "outer"
    soundfile.write(path, signals.HEALTHY[:32_000] / 20, 16_000)
    with pytest.warns(BrinellWarning, match="lossy sound"):
        assert brinell.diagnose(path, rpm=signals.RPM * 1.25, bearing=6205).condition == "unknown"


def test_hdf5_with_a_table_a_step_and_a_speed(tmp_path):
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file["log"] = np.rec.fromarrays([TIMES, *SIGNAL.T], names="time,x,y")
    assert_is_the_signal(read(tmp_path / "a.h5"), None)
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file.attrs["rpm"] = 1480
        file.create_dataset("x", data=SIGNAL).attrs.update({"dt": 1 / RATE, "unit": b"g"})
    assert_is_the_signal(recording := read(tmp_path / "a.h5"))
    assert recording.rpm == 1480


def test_hdf5_with_packed_numbers_and_minutes_since_a_date(tmp_path):
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file.create_dataset("time", data=TIMES / 60).attrs["units"] = "minutes since 2026-01-05"
        packed = file.create_dataset("x", data=((SIGNAL - 1) * 1e7).astype(np.int32))
        packed.attrs.update({"scale_factor": 1e-7, "add_offset": 1, "units": "g"})
    assert_is_the_signal(read(tmp_path / "a.h5"))


def test_mdf_of_version_3_and_with_an_uneven_speed(tmp_path):
    from asammdf import MDF, Signal

    write_mdf(tmp_path / "a.mdf", SIGNAL, "3.30")
    assert_is_the_signal(read(tmp_path / "a.mdf"))
    file, uneven = MDF(), np.array([0, 0.011, 0.019, 0.034, 0.05])
    file.append([Signal(c, TIMES, name=f"acc{n}", unit="g") for n, c in enumerate(SIGNAL.T)])
    file.append([Signal(1480 + uneven, uneven, name="n_eng", unit="1/min")])
    file.append([Signal(np.array([b"a"] * 5), uneven, name="gear", encoding="utf-8")])
    with pytest.warns(BrinellWarning, match="gear holds no plain numbers"):
        assert_is_the_signal(recording := read(file.save(tmp_path / "b.mf4")))
    assert recording.has_speed


def test_no_formula_of_an_ide_file_is_evaluated(tmp_path):
    write_ide(tmp_path / "a.ide", SIGNAL, scale="2**-13")
    with pytest.raises(BrinellError, match="no plain number"):
        read(tmp_path / "a.ide")


@pytest.mark.parametrize(("text", "separator"), [("6305.0", ","), ("6305,00", ";")])
def test_a_designation_that_a_spreadsheet_took_for_a_number(tmp_path, text, separator):
    rows = [["designation", "bpfo", "bpfi"], [text, "3", "5"]]
    (tmp_path / "a.csv").write_text("\n".join(map(separator.join, rows)))
    assert read_catalogue(tmp_path / "a.csv")[0].designation == "6305"


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.parametrize("suffix", ["csv", "tdms"])
def test_a_full_temporary_folder_is_named(tmp_path, monkeypatch, command, suffix):
    WRITERS[suffix](path := tmp_path / f"a.{suffix}", SIGNAL)
    path.write_bytes(path.read_bytes() + bytes(64))  # Such a TDMS file is copied first.
    full = Path("/dev/full")
    for name in ("SpooledTemporaryFile", "TemporaryFile"):
        monkeypatch.setattr(tempfile, name, lambda buffering=-1, **_: full.open("r+b", buffering))
    outcome = command("info", path, "--rate", RATE)
    assert outcome.code == 2 and "temporary folder" in outcome.err and "TMPDIR" in outcome.err
