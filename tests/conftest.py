import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import httpx
import pytest
from hypothesis import settings

import brinell
from brinell.cli import main
from tests.helpers.tones import write_tones
from tests.helpers.waiting import eventually

# Test workers share the cores, and spinning threads would slow them all.
os.environ.setdefault("OMP_NUM_THREADS", "1")
settings.register_profile("quick", max_examples=40, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


@dataclass
class Outcome:
    code: int
    out: str
    err: str

    @property
    def lines(self):
        return [json.loads(line) for line in self.out.splitlines()]


@pytest.fixture
def command(capsys):
    def run(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Outcome(stop.value.code, *capsys.readouterr())

    return run


@pytest.fixture(autouse=True)
def no_plugins(monkeypatch):
    monkeypatch.setattr("brinell._support.plugins._registered", {})
    monkeypatch.setattr("brinell._support.plugins._named", {})


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    os.environ["BRINELL_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def real():
    if "BRINELL_TEST_DATA" not in os.environ:
        pytest.skip("BRINELL_TEST_DATA is not set")
    return Path(os.environ["BRINELL_TEST_DATA"])


@pytest.fixture(scope="session")
def base_python():
    if "BRINELL_BASE_PYTHON" not in os.environ:
        pytest.skip("BRINELL_BASE_PYTHON is not set; `make test` sets it")
    return os.environ["BRINELL_BASE_PYTHON"]


@pytest.fixture(scope="session")
def tones(tmp_path_factory):
    return write_tones(tmp_path_factory.mktemp("tones"))


@pytest.fixture(scope="session")
def tone_run(tones, tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs") / "tones"
    brinell.train(tones, folder, model="compact", epochs=30)
    return folder


@pytest.fixture(scope="session")
def tone_file(tone_run):
    return Path(brinell.export(tone_run, tone_run.with_suffix(".onnx")).file)


@pytest.fixture(scope="session")
def fleet(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fleet") / "data"
    return brinell.simulate(folder, labels=["normal", "outer"], bearings=4, seconds=1.5)


@pytest.fixture(scope="session")
def pyts_field():
    """Imported without Numba, since pyts compiles for half a minute what these tests never use."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("numba.config.DISABLE_JIT", True)
        from pyts.image import GramianAngularField
    return GramianAngularField


@pytest.fixture
def browser():
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None and "CI" not in os.environ:
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def start():
    """Starts processes that end with the test."""
    with ExitStack() as stack:

        def started(*arguments, **options):
            process = stack.enter_context(subprocess.Popen(list(map(str, arguments)), **options))
            stack.callback(process.kill)
            return process

        yield started


@pytest.fixture
def service(start):
    def started(*arguments, is_healthy=True):
        command = (sys.executable, "-m", "brinell", "monitor", *arguments, "--port", 0)
        process = start(*command, stderr=subprocess.PIPE, text=True)
        url = next(filter(None, (re.search(r"http://\S+/", line) for line in process.stderr)))[0]
        if is_healthy:
            eventually(lambda: httpx.get(f"{url}health", trust_env=False).status_code == 200)
        return process, url

    return started
