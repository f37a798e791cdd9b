"""What holds for every public function."""

import doctest
import importlib
import inspect
import logging
import re
import subprocess
import sys

import pytest
import typer

import brinell
from brinell import BrinellError
from brinell.cli import app
from brinell.io.machine_file import KEYS
from brinell.io.options import OPTIONS
from tests.helpers.signals import OUTER, RATE, RPM, write_wav

READERS = ("read", "info", "diagnose", "trend", "train", "evaluate", "compare")
FUNCTIONS = [name for name in brinell.__all__ if inspect.isfunction(getattr(brinell, name))]


@pytest.mark.parametrize(
    "name", [*FUNCTIONS, "Machine", "Shaft", "Sensor", "Geometry", "Orders", "BearingClassifier"]
)
def test_every_parameter_is_named_and_documented(name):
    parameters = inspect.signature(getattr(brinell, name)).parameters
    assert all(parameter.kind is not parameter.VAR_KEYWORD for parameter in parameters.values())
    headings = re.findall(r"(?m)^(\w+(?:, \w+)*)\n    \S", inspect.getdoc(getattr(brinell, name)))
    assert set(parameters) <= set(", ".join(headings).split(", "))


@pytest.mark.parametrize("name", READERS)
def test_every_interface_takes_every_reading_option(name):
    assert OPTIONS.keys() <= inspect.signature(getattr(brinell, name)).parameters.keys() & {*KEYS}
    if name != "read":
        taken = typer.main.get_command(app).commands[name].params
        assert OPTIONS.keys() <= {parameter.name for parameter in taken}
    with pytest.raises(TypeError, match="rates"):
        getattr(brinell, name)(*["a", "b"][: 2 if name in ("train", "compare") else 1], rates=1)


def test_a_message_names_the_option_as_its_interface_does(tmp_path, command):
    (tmp_path / "a.csv").write_text("1\n2\n3\n")
    with pytest.raises(BrinellError, match=r"Pass rate=\."):
        brinell.read(tmp_path / "a.csv")
    assert "Pass --rate." in command("info", tmp_path / "a.csv").err


def test_the_result_follows_from_the_argument(tmp_path):
    file = write_wav(tmp_path / "a.wav", OUTER)
    options = {"rate": RATE, "rpm": RPM, "bearing": 6205}
    for one in (file, OUTER, OUTER.tolist(), brinell.read(file)):
        assert type(brinell.diagnose(one, **options)) is brinell.Diagnosis
    for many in (tmp_path, [file], (file,), tmp_path.glob("*.wav"), []):
        assert type(brinell.diagnose(many, **options)) is brinell.Diagnoses


@pytest.mark.parametrize(
    ("setting", "is_heard"),
    [
        ("pass", True),
        ("logging.getLogger('brinell').setLevel('WARNING')", False),
        ("logging.basicConfig(level='WARNING')", False),
    ],
)
def test_progress_is_shown_until_logging_says_otherwise(setting, is_heard):
    code = f"import logging; {setting}; from brinell._support.progress import say; say('Epoch 1')"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert done.stderr == "Epoch 1\n" * is_heard


def test_progress_reaches_a_handler(tones, tmp_path, caplog):
    with caplog.at_level(logging.INFO, "brinell"):
        brinell.train(tones, tmp_path / "run", model="svm")
    assert "Training svm" in caplog.text


@pytest.mark.parametrize(
    "module", ["machine.geometry", "machine.machine", "machine.states", "io.reading"]
)
def test_docstring_examples(module):
    result = doctest.testmod(importlib.import_module(f"brinell.{module}"))
    assert result.attempted and not result.failed
