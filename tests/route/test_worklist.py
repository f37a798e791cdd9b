import csv

import numpy as np
import pytest

import brinell
from brinell import BrinellError
from tests.helpers.signals import OUTER, RATE, RPM, shaking, write_wav

ROUTE = """path,machine,reference
pump_de.wav,pump,
pump_nde.wav,pump,
fan.wav,=fan(),
mill.wav,mill,
press.wav,press,before.wav
idle.wav,,
"""


@pytest.fixture
def route(tmp_path):
    quiet, loud = shaking({1: 1}), shaking({1: 9})
    signals = {"pump_de": OUTER / 100, "pump_nde": np.c_[quiet, loud], "fan": quiet, "idle": quiet}
    signals |= {"mill": shaking({1: 3.2}), "press": shaking({1: 1.3}), "before": shaking({1: 0.4})}
    for name, samples in signals.items():
        write_wav(tmp_path / f"{name}.wav", samples)
    (tmp_path / "recordings.csv").write_text(ROUTE)
    return tmp_path


def rows_of(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


def test_a_machine_has_one_row_with_its_worst_point_and_axis(route):
    found = brinell.diagnose(route, rpm=RPM, bearing=6205, unit="g", worklist=route / "work.csv")
    rows = rows_of(route / "work.csv")
    assert [(row["machine"], row["condition"], row["finding"]) for row in rows[:3]] == [
        ("pump", "act", "unbalance"),
        ("mill", "plan", "unbalance"),
        ("press", "watch", "unbalance"),
    ]
    assert (rows[0]["points"], rows[0]["zone"], rows[0]["channel"]) == ("2", "D", "ch2")
    assert float(rows[0]["velocity"]) == pytest.approx(9, rel=0.02) and all(
        r["action"] for r in rows
    )
    assert {row["machine"] for row in rows[3:]} == {"'=fan()", str(route / "idle.wav")}
    assert str(found).startswith("Work list of 5 machines: 1 act, 1 plan, 1 watch, 2 good")


def test_a_point_that_cannot_be_read_keeps_its_machine_from_being_good(route, command):
    (route / "recordings.csv").write_text("path,machine\nfan.wav,fan\ngone.wav,fan\n")
    options = ("--rpm", RPM, "--bearing", 6205, "--worklist", route / "work.csv")
    ran = command("diagnose", route, *options, "--report", route / "a.html")
    (row,) = rows_of(route / "work.csv")
    assert (ran.code, row["condition"]) == (2, "unknown") and "gone.wav" in row["action"]
    assert "Work list of 1 machine: 1 unknown" in ran.out
    assert f"The report is in {route / 'a.html'}" in ran.err


def test_a_work_list_replaces_only_an_earlier_one_and_is_no_recording(tmp_path):
    write_wav(tmp_path / "a.wav", OUTER)
    options = {"rpm": RPM, "bearing": 6205, "worklist": tmp_path / "work.csv"}
    brinell.diagnose(tmp_path, **options)
    with pytest.raises(BrinellError, match="already exists"):
        brinell.diagnose(tmp_path, **options)
    assert len(brinell.diagnose(tmp_path, **options, overwrite=True)) == 1
    (tmp_path / "work.csv").write_text("time,x\n0,1\n")
    with pytest.raises(BrinellError, match="no earlier work list"):
        brinell.diagnose(tmp_path / "a.wav", **options, overwrite=True)


@pytest.mark.parametrize("output", [{"report": "x.pdf"}, {"worklist": "x.xlsx"}])
def test_an_output_is_not_written_under_another_formats_name(tmp_path, output):
    ((key, name),) = output.items()
    with pytest.raises(BrinellError, match="Give it a name that ends in"):
        brinell.diagnose(OUTER, rate=RATE, rpm=RPM, **{key: tmp_path / name})
