import os
import re
import subprocess
import sys
import time

import numpy as np
import psutil
import pytest
import soundfile

import brinell
from brinell import BrinellError, BrinellWarning
from brinell._support import workers as parallel
from brinell.errors import warn
from tests.helpers.signals import HEALTHY, OUTER, RATE, RPM
from tests.helpers.tones import tone
from tests.helpers.waiting import eventually

MACHINE = {"rpm": RPM, "bearing": 6205}
OPTIONS = ("--rpm", RPM, "--bearing", 6205, "--json")


@pytest.fixture
def workers(monkeypatch):
    """Makes every job look long, and counts the items that are handed out."""
    handed, original = [], parallel.in_workers

    def counted(work, items, **sizes):
        handed.append(len(items))
        return original(work, items, **sizes)

    monkeypatch.setattr(parallel, "_WORTHWHILE_SECONDS", 1e-5)
    monkeypatch.setattr(parallel, "in_workers", counted)
    return handed


@pytest.fixture
def route(tmp_path):
    (tmp_path / "route/hall 2").mkdir(parents=True)
    for number in range(6):
        path = tmp_path / "route" / ("hall 2" if number > 3 else "") / f"{number}.wav"
        soundfile.write(path, OUTER if number % 2 else HEALTHY, RATE, "FLOAT")
    return tmp_path / "route"


def test_a_short_job_starts_no_worker_and_a_long_one_uses_them_all():
    def process(seconds):
        time.sleep(seconds)
        return os.getpid()

    assert set(parallel.each(process, [0] * 50, jobs=3)) == {os.getpid()}
    assert len(set(parallel.each(process, [0.1] * 45, jobs=3)) - {os.getpid()}) == 3


def test_workers_keep_the_order_and_pass_on_warnings():
    def square(number):
        if number == 7:
            warn("seven")
        return number**2

    with pytest.warns(BrinellWarning, match="seven"):
        squares = list(parallel.in_workers(square, range(200), workers=2, chunk=3))
    assert squares == [number**2 for number in range(200)]


def test_workers_end_with_their_job():
    results = parallel.in_workers(lambda s: time.sleep(s) or os.getpid(), [0, 60, 60], workers=2)
    worker = next(results)
    results.close()
    assert not psutil.pid_exists(worker)
    with pytest.raises(BrinellError, match="worker process died"):
        list(parallel.in_workers(os._exit, [1, 1], workers=2))


def test_a_folder_on_workers_equals_its_files_alone(route, workers, command, tmp_path):
    (route / "2b.wav").write_bytes(b"RIFF")
    for name in ("notes.pdf", "Thumbs.db", ".hidden.wav", "~$open.xlsx"):
        (route / name).write_text("x")
    alone = command("diagnose", *sorted(route.rglob("[0-9]*.wav")), *OPTIONS, "--jobs", 1)
    assert not workers
    shared = command("diagnose", route, *OPTIONS, "--jobs", 2, "--report", tmp_path / "r.html")
    assert workers and shared.lines == alone.lines and shared.code == 2
    assert [line["verdict"] for line in shared.lines] == ["normal", "outer"] * 3
    assert "2b.wav: cannot be read" in shared.err and "1 files such as notes.pdf" in shared.err
    page = (tmp_path / "r.html").read_text("utf-8")
    assert len(set(re.findall(r'id="file-\d+"', page))) == page.count('data-figure="envelope"') == 6


def test_diagnoses_from_workers_still_plot(route, workers):
    last = brinell.diagnose(route, jobs=2, **MACHINE)[-1]
    alone = brinell.diagnose(last.file, **MACHINE)
    assert workers and all(last.plot(name) == alone.plot(name) for name in alone.plots())


def test_a_model_goes_to_the_workers(tmp_path, workers, tone_file, tone_run):
    labels = ["low", "high", "middle"] * 2
    for number, label in enumerate(labels):
        np.save(tmp_path / f"{number}.npy", tone(label, seed=5))
    for model in (tone_file, tone_run):
        found = brinell.diagnose(tmp_path, rate=8000, model=model, jobs=2)
        assert [item.verdict for item in found] == labels
    assert len(workers) == 2


def test_a_trend_on_workers_equals_one_without(route, workers):
    shared, alone = (brinell.trend(route, jobs=jobs, **MACHINE) for jobs in (2, 1))
    assert len(workers) == 1 and shared.snapshots == alone.snapshots


def test_a_folder_with_a_manifest_stands_for_it(route, command):
    (route / "recordings.csv").write_text(f"path,rpm,bearing\n1.wav,{RPM},6205\n")
    assert [item.verdict for item in brinell.diagnose(route)] == ["outer"]
    assert "the 1 recordings that recordings.csv lists" in command("diagnose", route).err


def test_an_empty_folder_and_no_jobs_are_refused(route, tmp_path, command):
    (tmp_path / "empty").mkdir()
    assert "holds no recordings" in command("diagnose", tmp_path / "empty").err
    assert "--jobs is 0" in command("diagnose", route, *OPTIONS, "--jobs", 0).err


def test_workers_run_no_code_that_lies_among_the_data(tmp_path):
    (tmp_path / "data").mkdir()
    for name in ("signal", "queue", "loky", "cloudpickle"):
        (tmp_path / f"data/{name}.py").write_text("open('ran', 'w')")
    script = "import brinell._support.workers as w\nprint(*w.in_workers(abs, [-1, -2], workers=2))"
    (tmp_path / "unguarded.py").write_text(script)
    done = subprocess.run(
        [sys.executable, "../unguarded.py"], cwd=tmp_path / "data", capture_output=True, text=True
    )
    assert (done.stdout, done.stderr) == ("1 2\n", "") and not (tmp_path / "data/ran").exists()


def test_workers_end_when_their_parent_is_killed(start):
    script = (
        "import os, time; from brinell._support.workers import in_workers\n"
        "for pid in in_workers(lambda s: time.sleep(s) or os.getpid(), [0, 99, 99], workers=2):\n"
        "    print(pid, flush=True)"
    )
    parent = start(sys.executable, "-c", script, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    worker = psutil.Process(int(parent.stdout.readline()))
    parent.kill()
    eventually(lambda: not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE, 20)
