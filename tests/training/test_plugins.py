"""The user's own models, and which code may be imported."""

import json
import sys

import pytest
import torch
from torch import nn

import brinell
from brinell import BrinellError
from brinell._support import plugins
from tests.helpers.own_code import SOURCE
from tests.helpers.tones import RATE, tone


@pytest.fixture
def module(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "own_nets.py").write_text(SOURCE)
    yield "own_nets"
    sys.modules.pop("own_nets", None)
    plugins._installed.cache_clear()


def test_a_run_imports_its_code_only_once_that_is_named(module, tones, command):
    arguments = ("--model", f"{module}:Net", "--epochs", 1, "--set", "width=6")
    assert command("train", tones, "-o", "run", *arguments).code == 0
    assert brinell.Run.open("run").network.module.filters.out_channels == 6
    plugins._named.clear()
    del sys.modules[module]
    refused = command("evaluate", "run")
    assert refused.code == 2 and f"--plugin {module}" in refused.err and module not in sys.modules
    assert command("evaluate", "run", "--plugin", module).code == 0


def test_a_stored_name_cannot_call_anything_else(module, tone_run, tmp_path):
    brinell.load_plugin(module)
    config = json.loads((tone_run / "config.json").read_text())
    for name, problem in ((f"{module}:read", "not a class"), ("this:s", "not loaded")):
        with pytest.raises(BrinellError, match=problem):
            brinell.Run.open(tone_run).config.model_validate(config | {"model": name}).build()
    assert "this" not in sys.modules


def test_entry_points_need_no_naming(module, tones, tmp_path, monkeypatch):
    (info := tmp_path / "own-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: own\nVersion: 1\n")
    points = f"[brinell.models]\nMyNet = {module}:Net\n[brinell.readers]\nraw32 = {module}:read\n"
    (info / "entry_points.txt").write_text(points)
    monkeypatch.syspath_prepend(tmp_path)
    plugins._installed.cache_clear()
    assert brinell.train(tones, "run", model="mynet", epochs=1).model == "MyNet"
    tone("low", seed=1).tofile("a.raw32")
    assert brinell.diagnose("a.raw32", rate=RATE, model="run").learned.windows == 11


def test_a_comparison_trains_an_edited_model_anew(module, tones, tmp_path):
    for source, runs in ((SOURCE, 1), (SOURCE, 1), (SOURCE + "# Edited.\n", 2)):
        (tmp_path / "own_nets.py").write_text(source)
        brinell.compare(tones, "study", models=[f"{module}:Net"], seeds=1, epochs=1)
        assert len(list(tmp_path.glob("study/runs/*"))) == runs


def test_a_module_that_does_not_fit_is_refused_before_anything_is_written(tones, tmp_path):
    class Fixed(nn.Linear):
        def __init__(self):
            super().__init__(2048, 7)

    with pytest.raises(BrinellError, match=r"gives \(2, 1, 7\).*shape \(2, 3\)"):
        brinell.train(tones, tmp_path / "run", model=Fixed)
    with pytest.raises(BrinellError, match="not a class"):
        brinell.train(tones, tmp_path / "run", model=torch.nn.Linear(1, 1))
    assert not (tmp_path / "run").exists()
