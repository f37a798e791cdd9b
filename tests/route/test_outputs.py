import shutil

import pytest

import brinell
from brinell import BrinellError
from tests.helpers.signals import HEALTHY, OUTER, RATE, RPM, write_wav


@pytest.mark.parametrize("name", ["route/1.wav", "route/2", "link.html", "pump.toml", "own.txt"])
def test_no_report_lands_on_an_input(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    shutil.copy(write_wav(tmp_path / "route/1.wav", OUTER), "route/2")
    (tmp_path / "link.html").symlink_to("route/1.wav")
    (tmp_path / "pump.toml").write_text(f"bearing = 'XY'\nrpm = {RPM}")
    (tmp_path / "own.txt").write_text("designation,bpfo,bpfi\nXY,3.585,5.415\n")
    before = (tmp_path / name).read_bytes()
    for job in (brinell.diagnose, brinell.trend):
        with pytest.raises(BrinellError, match="is an input"):
            job("route", machine="pump.toml", catalogue="own.txt", report=name, overwrite=True)
    assert (tmp_path / name).read_bytes() == before


def test_a_recording_that_a_shell_made_the_report_is_kept(tmp_path, command):
    files = [write_wav(tmp_path / f"{name}.wav", OUTER) for name in "ab"]
    outcome = command("diagnose", "--rpm", RPM, "--overwrite", "--report", *files)
    assert outcome.code == 2 and files[0].read_bytes() == files[1].read_bytes()


@pytest.mark.parametrize("job", ["export", "report_run"])
def test_nothing_lands_on_a_run_or_its_data(tone_run, tones, job):
    for output in (tone_run / "weights.safetensors", tones, tones.parent / "low.npy"):
        with pytest.raises(BrinellError, match="is an input"):
            getattr(brinell, job)(tone_run, output, overwrite=True)


def test_a_long_route_draws_only_its_most_urgent_points(tmp_path, monkeypatch):
    drawn, plots = [], brinell.Diagnosis.plots
    monkeypatch.setattr("brinell.views.report.MOST_PLOTTED", 1)
    monkeypatch.setattr(brinell.Diagnosis, "plots", lambda d: drawn.append(d.verdict) or plots(d))
    options = {"rate": RATE, "rpm": RPM, "bearing": "6205", "report": tmp_path / "route.html"}
    brinell.diagnose([HEALTHY, OUTER, HEALTHY], **options)
    assert drawn == ["outer"]
    assert (tmp_path / "route.html").read_text().count("For its plots, diagnose this file") == 2
