"""Runs the examples of the docs, in a folder with the files that their reader would have."""

import logging
import re
import shlex
import shutil
import tomllib
from dataclasses import fields
from pathlib import Path

import numpy as np
import pytest
import soundfile
import typer

import brinell
from brinell.cli import app
from brinell.datasets import open_dataset
from brinell.io import Reading
from brinell.io.machine_file import KEYS
from brinell.io.options import OPTIONS
from brinell.monitoring.plant_file import PlantConfig, read_config
from brinell.monitoring.sources import payload
from brinell.monitoring.tracking import AlarmRules, Watching
from tests.helpers.moves import HOISTING, Moving
from tests.helpers.signals import DRUM_OUTER, OUTER, RATE, RPM, struck

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# These take public data and hours, so only their options are checked.
MEASUREMENTS = ("results.md", "mge-resnet.md", "mtfl-net.md")
# The names under which a page has its reader save a block.
SAVED_AS = {p: {"toml": "hoist.toml", "csv": "route.csv"} for p in ("machines.md", "tutorial.md")}
SHORTER = {"train": "--epochs 2", "prune": "--epochs 1", "compare": "--epochs 1 --seeds 1 --jobs 1"}


def blocks(page, *languages):
    found = re.findall(r"^```(\w*)\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)
    return [(language, text) for language, text in found if language in languages]


def commands(text):
    lines = (shlex.split(line, comments=True) for line in text.replace("\\\n", "").splitlines())
    return [words[1:] for words in lines if words[:1] == ["brinell"]]


@pytest.fixture(scope="session")
def readers_files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reader") / "files"
    sizes = {"labels": ["normal", "outer"], "seconds": 2, "rpm": RPM}
    brinell.simulate(folder, bearings=4, **sizes)
    other = brinell.simulate(folder / "other", bearings=1, seed=1, **sizes).read_text()
    (folder / "other-rig.csv").write_text(re.sub(r"(?m)^(?=\w+\.npz)", "other/", other))
    signals = {"pump.wav": OUTER, "new.wav": struck(1, level=0), "route/fan.wav": OUTER}
    signals |= {"route/pump.wav": struck(1, level=0), "drum.wav": DRUM_OUTER}
    signals |= {"hoist.wav": Moving(HOISTING).vibration.samples}
    signals |= {f"snapshots/2026-03-0{day}.wav": OUTER for day in range(1, 5)}
    for name, samples in signals.items():
        (folder / name).parent.mkdir(exist_ok=True)
        soundfile.write(folder / name, samples, RATE, "FLOAT")
    return folder


@pytest.fixture
def run_page(readers_files, tmp_path, monkeypatch, command, service, request):
    def run(page):
        monkeypatch.chdir(shutil.copytree(readers_files, tmp_path / "work"))
        request.addfinalizer(lambda: logging.getLogger("brinell").setLevel(logging.NOTSET))
        names, printed = {}, []
        files = SAVED_AS.get(page.name, {"toml": "plant.toml"})
        for language, text in blocks(page, "sh", "python", *files):
            if page.name == "plug-ins.md" and not names:
                Path("mine.py").write_text(text)
            if language == "python":
                exec(text, names)
            if language in files:
                Path(files[language]).write_text(text)
            for words in commands(text) if language == "sh" else ():
                if page.name in MEASUREMENTS or words[0] == "reproduce":
                    typer.main.get_command(app).commands[words[0]].make_context("", words[1:])
                elif words[0] == "monitor":
                    service(*words[1:])
                else:
                    shorter = "" if page.name == "README.md" else SHORTER.get(words[0], "")
                    outcome = command(*words, *shorter.split())
                    assert outcome.code == 0, (words, outcome.err)
                    printed.append(outcome.out)
        return names, printed

    return run


@pytest.mark.parametrize(
    "page",
    [p for p in PAGES[1:] if blocks(p, "sh", "python") and p.stem not in ("plug-ins", "tutorial")],
    ids=lambda p: p.stem,
)
def test_the_examples_run(page, run_page):
    _, printed = run_page(page)
    assert all(text.strip() and "not run" not in text for text in printed)


def test_the_onnx_example_runs_the_default_model(readers_files, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert brinell.train(readers_files, "run").model == "tuned-judge"
    brinell.export("run", "model.onnx")
    exec(blocks(ROOT / "docs/deployment.md", "python")[0][1], names := {})
    assert names["probabilities"].shape == (1, 2)
    assert names["probabilities"].sum() == pytest.approx(1)


def test_the_readme_runs_as_written(run_page):
    _, printed = run_page(PAGES[0])
    assert printed[1].startswith(blocks(PAGES[0], "text")[0][1])
    verdicts = [text for text in printed if "(confidence" in text]
    assert len(verdicts) >= 2 and all(": outer (confidence" in text for text in verdicts)


def test_the_machine_page_shows_the_finding_and_every_key(run_page):
    page = ROOT / "docs/machines.md"
    _, printed = run_page(page)
    assert blocks(page, "text")[0][1].strip() in printed[0]
    keys = {*KEYS, *(f.name for kind in (brinell.Shaft, brinell.Sensor) for f in fields(kind))}
    assert keys <= set(re.findall(r"`(\w+)`", page.read_text("utf-8")))


def test_the_tutorial_goes_as_it_says(run_page):
    page = ROOT / "docs/tutorial.md"
    _, (route, trend, repaired) = run_page(page)
    assert blocks(page, "text")[0][1].strip() in route
    assert "Alarms: 1." in trend and ": worse on" in trend
    assert repaired.startswith("Condition: good") and "Ann Lee" in repaired


def test_the_api_reference_has_every_public_name():
    listed = re.findall(r"(?m)^::: brinell\.(\w+)", (ROOT / "docs/api.md").read_text("utf-8"))
    assert sorted(listed) == sorted(brinell.__all__)


def test_the_formats_page_lists_every_reading_option():
    listed = re.findall(r"(?m)^\| `--([\w-]+)", (ROOT / "docs/formats.md").read_text("utf-8"))
    assert [name.replace("-", "_") for name in listed] == list(OPTIONS)


def test_the_plant_file_and_the_message_are_valid(monkeypatch, tmp_path):
    monkeypatch.setenv("BRINELL_MQTT_PASSWORD", "secret")
    monkeypatch.setenv("MAIL_PASSWORD", "secret")
    (_, plant), (_, message) = blocks(ROOT / "docs/monitoring.md", "toml", "json")
    (tmp_path / "incoming/pump").mkdir(parents=True)
    (tmp_path / "bearings.csv").write_text("designation,bpfo,bpfi\n")
    (tmp_path / "plant.toml").write_text(plant)
    assert len(read_config(tmp_path / "plant.toml").machines) == 2
    assert tomllib.loads(plant).keys() == PlantConfig.model_fields.keys()
    assert payload.decoded(message.encode(), Reading(), source="")[1].rpm == 1480


def test_the_alarm_rules_are_shown_with_their_defaults():
    ((_, text),) = blocks(ROOT / "docs/alarms.md", "toml")
    shown = Watching(**tomllib.loads(text))
    assert shown.alarms.model_fields_set == AlarmRules.model_fields.keys()
    assert (
        shown.alarms.changed({"velocity": None, "level": None, "ignore": ()}).model_dump()
        == AlarmRules().model_dump()
    )


def test_a_model_a_reader_and_a_data_set_can_be_added(run_page, tones):
    _, printed = run_page(ROOT / "docs/plug-ins.md")
    assert "mine:Shallow" in printed[1] and "not run" not in printed[1]
    np.r_[RATE, OUTER].astype("<f4").tofile("route/a.vib")
    assert brinell.diagnose("route", rpm=RPM, bearing=6205)[0].file == "route/a.vib"
    assert brinell.diagnose("route/a.vib", rpm=RPM, bearing=6205).verdict == "outer"
    Path("route/fan.wav").rename("route/rig7_outer_3.wav")
    Path("route/pump.wav").unlink()
    assert [(e.label, e.bearing_id) for e in open_dataset("route").entries] == [("outer", "3")]

    names = {}
    exec(blocks(ROOT / "docs/architecture.md", "python")[0][1], names)
    assert brinell.train(tones, "own", model=names["Shallow"], epochs=10).accuracy > 0.9


def test_the_architecture_page_lists_the_packages_in_their_order():
    table = re.findall(
        r"(?m)^\| (\d) \| `(\w+)` \|", (ROOT / "docs/architecture.md").read_text("utf-8")
    )
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    layers = settings["tool"]["importlinter"]["contracts"][0]["layers"]
    tiers = enumerate(reversed(layers), 1)
    assert table == [(str(tier), name) for tier, names in tiers for name in names.split(" : ")]


def test_links_in_the_docs_lead_somewhere():
    for page in (*PAGES, ROOT / "CHANGELOG.md"):
        for target, anchor in re.findall(
            r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text("utf-8")
        ):
            path = page.parent / target if target else page
            assert path.exists(), (page, target)
            headings = (
                re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE) if anchor else []
            )
            assert not anchor or anchor in [
                h.lower().replace(" ", "-").replace("'", "") for h in headings
            ], anchor
