import json
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from sklearn import metrics

import brinell
from brinell import BrinellError, BrinellWarning
from brinell.training import Run
from brinell.training.fitting import Fitting
from brinell.training.metrics import classification, macro_auroc
from tests.helpers.tones import RATE, TONES, tone, write_tones

SMALL_MGE = {"size": 32, "window": 256, "windows": 24}


def weights(folder):
    return (folder / "weights.safetensors").read_bytes()


def test_train_evaluate_and_diagnose_with_mge_resnet(tones, tmp_path, command):
    run = tmp_path / "run"
    changes = [part for pair in SMALL_MGE.items() for part in ("--set", "{}={}".format(*pair))]
    (trained,) = command(
        "train", tones, "-o", run, "--model", "mge-resnet", "--epochs", 8, *changes, "--json"
    ).lines
    assert (trained["accuracy"], trained["macro_f1"], trained["split"]) == (1, 1, "time")
    assert command("evaluate", run, "--json").lines == [trained]
    assert len(json.loads((run / "history.json").read_text())) == 8
    np.save(tmp_path / "new.npy", tone("middle", rate=20_000, seed=1))
    (found,) = command(
        "diagnose", tmp_path / "new.npy", "--rate", 20_000, "--model", run, "--json"
    ).lines
    assert found["verdict"] == "middle" and sum(found["votes"].values()) == 3 * RATE // 256


def test_mtfl_net_on_fusion_data(fleet, tmp_path):
    options = {
        "windows": 12,
        "fewest_windows": 0,
        "trials": 4,
        "noisy_share": 0.5,
        "noise": "mixed",
    }
    score = brinell.train(fleet, tmp_path / "run", model="mtfl-net", epochs=1, options=options)
    assert score.split == "bearing" and score.simulated and score.trained_with_noise
    config = Run.open(tmp_path / "run").config
    assert [stream.kind for stream in config.inputs.streams] == ["vibration", "current", "speed"]
    packets = config.network["packets"]["vibration"]
    assert len(packets["bands"]) == 5 and packets["ranked_by"] == "fault harmonics"
    assert 0.6 < packets["share"] <= 1
    brinell.export(tmp_path / "run", tmp_path / "model.onnx")
    by_run, by_file = (
        brinell.diagnose(fleet.parent / "outer_001.npz", model=tmp_path / name).learned
        for name in ("run", "model.onnx")
    )
    assert by_file.confidence == pytest.approx(by_run.confidence, abs=1e-3)
    with pytest.raises(BrinellError, match=r"lacks a current sensor.*current_r"):
        brinell.diagnose(tone("low"), rate=RATE, rpm=1500, model=tmp_path / "model.onnx")


@pytest.mark.parametrize(
    ("options", "kinds"),
    [({"fusion": False}, ["vibration"]), ({"speed": False}, ["vibration", "current"])],
)
def test_mtfl_net_ablations_drop_sensors(fleet, options, kinds):
    from brinell.datasets import Survey, load, open_dataset
    from brinell.models import MODELS

    model = MODELS["mtfl-net"]
    survey = Survey(load(open_dataset(fleet), ["vibration", "current"]))
    inputs = model.network.plan(model.configured(options)[0], survey)
    assert [stream.kind for stream in inputs.streams] == kinds


@pytest.mark.parametrize(("model", "options"), [("mge-resnet", SMALL_MGE), ("compact", {})])
def test_a_resumed_run_equals_an_unbroken_one(tones, tmp_path, monkeypatch, model, options):
    def train(name, **more):
        return brinell.train(tones, tmp_path / name, model=model, epochs=3, options=options, **more)

    train("whole")
    unbroken, done = Fitting.train_epoch, []

    def interrupted(fitting, epoch):
        done.append(epoch)
        if done == [0, 1]:
            raise KeyboardInterrupt
        return unbroken(fitting, epoch)

    monkeypatch.setattr(Fitting, "train_epoch", interrupted)
    with pytest.raises(KeyboardInterrupt):
        train("broken")
    with pytest.raises(BrinellError, match="not finished"):
        brinell.evaluate(tmp_path / "broken")
    with pytest.raises(BrinellError, match="other settings"):
        train("broken", seed=1)
    train("broken")
    assert done == [0, 1, 1, 2]
    assert weights(tmp_path / "broken") == weights(tmp_path / "whole")
    train("broken", seed=1, overwrite=True)
    assert weights(tmp_path / "broken") != weights(tmp_path / "whole")


def test_resumes_after_a_kill(tones, tmp_path, command):
    arguments = ["train", tones, "-o", tmp_path / "run", "--model", "compact", "--epochs", "100"]
    with subprocess.Popen([sys.executable, "-m", "brinell", *arguments]) as process:
        while not (tmp_path / "run/checkpoint.safetensors").exists() and process.poll() is None:
            time.sleep(0.01)
        process.kill()
    outcome = command(*arguments)
    assert outcome.code == 0 and "Resuming after epoch" in outcome.err


def with_nan(signal):
    signal[77] = np.nan
    return signal


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda path: path.unlink(), "no such file"),
        (lambda path: path.write_bytes(path.read_bytes()[:999]), "cannot be read"),
        (lambda path: np.save(path, with_nan(tone("low"))), "NaN.*sample 78"),
        (lambda path: np.save(path, np.ones(9999)), "flat"),
        (lambda path: np.save(path, tone("low")[:500]), "shorter than one window"),
        (lambda path: np.save(path, tone("low")[:3000]), "class low has too little data"),
        (lambda path: path.with_name("tones.csv").write_text("path,label\nlow.npy,low"), "--rate"),
    ],
)
def test_bad_data_gets_one_line_before_anything_is_written(tmp_path, command, damage, cause):
    manifest = write_tones(tmp_path / "data")
    damage(tmp_path / "data/low.npy")
    outcome = command("train", manifest, "-o", tmp_path / "run", "--model", "compact", "--json")
    assert (outcome.code, outcome.out) == (2, "")
    assert re.fullmatch(rf"error: \S+low.npy: .*{cause}.*\n", outcome.err)
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--model", "mge"], "Choose from: mge-resnet"),
        (["--model", "mge-resnet", "--set", "gost=false"], "Did you mean ghost"),
        (["--model", "mge-resnet", "--set", "size=100"], "must divide"),
        (["--model", "compact", "--epochs", "0"], "epochs"),
        (["--split", "bearing"], "has no bearing_id"),
        (["--model", "compact", "--sensors", "vibration,current"], "lacks a current sensor"),
    ],
)
def test_bad_choices(tones, tmp_path, command, arguments, cause):
    outcome = command("train", tones, "-o", tmp_path / "run", *arguments)
    assert outcome.code == 2 and cause in outcome.err


def test_nothing_is_overwritten_unasked(tones, tone_run, tmp_path):
    with pytest.raises(BrinellError, match="overwrite="):
        brinell.train(tones, tone_run)
    for name in ("notes.txt", "config.json"):
        (tmp_path / name).write_text("{}")
        with pytest.raises(BrinellError, match=r"not a run folder|not Brinell's"):
            brinell.train(tones, tmp_path, overwrite=True)
        assert (tmp_path / name).read_text() == "{}"


def test_metrics_equal_scikit_learn():
    rng = np.random.default_rng(0)
    probabilities, targets = rng.dirichlet([2, 2, 1, 1], 200), rng.integers(3, size=200)
    found, predicted = (
        classification(probabilities, targets, tuple("abcd")),
        probabilities.argmax(1),
    )
    expected = metrics.precision_recall_fscore_support(
        targets, predicted, average="macro", zero_division=0
    )
    assert [found[key] for key in ("precision", "recall", "macro_f1")] == pytest.approx(
        expected[:3]
    )
    areas = [metrics.roc_auc_score(targets == k, probabilities[:, k].round(1)) for k in range(3)]
    assert macro_auroc(probabilities.round(1), targets) == pytest.approx(np.mean(areas))
    assert found["confusion"] == metrics.confusion_matrix(targets, predicted).tolist()


def test_evaluating_on_other_data_and_under_noise(tone_run, tones):
    others = [(tone(label, seed=5), label.upper()) for label in TONES]
    score = brinell.evaluate(tone_run, others, rate=RATE)
    assert (score.split, score.accuracy, score.windows) == ("other", 1, 3 * 23)
    with pytest.warns(BrinellWarning, match="Only their test windows"):
        assert brinell.evaluate(tone_run, tones).windows == Run.open(tone_run).score.windows
    assert brinell.evaluate(tone_run, snr=-40).accuracy < 0.8
    with pytest.raises(BrinellError, match="'new' is not one of"):
        brinell.evaluate(tone_run, [(tone("low", seed=5), "new")], rate=RATE)


def test_excerpts_and_known_bearings_are_not_called_new(fleet, tmp_path):
    brinell.train(
        fleet, run := tmp_path / "run", model="svm", test_groups=["normal_001", "outer_001"]
    )
    seen = brinell.read(fleet.parent / "outer_002.npz").channels[0].samples
    excerpt = (np.rint(1e4 * seen[2000:12_000]), "outer")
    with pytest.raises(BrinellError, match="trained on all of it"):
        brinell.evaluate(run, [excerpt], rate=12_800)
    with pytest.warns(BrinellWarning, match="repeats samples of .*outer_002"):
        assert (
            len(brinell.evaluate(run, [excerpt, (tone("low"), "outer")], rate=12_800).recordings)
            == 1
        )
    later = brinell.simulate(tmp_path / "later", labels=["outer"], bearings=2, seconds=1, rpm=900)
    caveat = brinell.evaluate(run, later).caveat
    assert "1 of these 2 recordings (outer_002)" in caveat and "On the others alone" in caveat


def test_training_that_diverges_gets_one_line(tones, tmp_path, command):
    options = ("--model", "compact", "--epochs", 3, "--set", "learning_rate=1e30")
    outcome = command("train", tones, "-o", tmp_path / "run", *options)
    assert outcome.code == 2 and "error: Training diverged" in outcome.err


def test_a_default_window_fits_the_currents_of_itsc(real, tmp_path):
    score = brinell.train(real / "itsc/recordings.csv", tmp_path / "run", model="phase-net")
    assert Run.open(tmp_path / "run").config.inputs.window == 512
    assert score.split == "condition" and score.accuracy > 0.8


def test_changed_data_is_not_scored_in_silence(tmp_path):
    brinell.train(write_tones(tmp_path / "data"), tmp_path / "run", model="compact", epochs=1)
    np.save(tmp_path / "data/low.npy", tone("low", seed=9))
    with pytest.raises(BrinellError, match=r"low\.npy: has changed"):
        brinell.evaluate(tmp_path / "run")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("config.json", '{"format_version": 99}', "newer"),
        ("config.json", "[", "damaged"),
        ("weights.safetensors", "junk", "damaged"),
        ("limits.json", "{}", "damaged"),
    ],
)
def test_damaged_and_newer_runs(tone_run, tmp_path, name, content, cause):
    shutil.copytree(tone_run, tmp_path / "run")
    (tmp_path / "run" / name).write_text(content)
    with pytest.raises(BrinellError, match=f"{name}: .*{cause}"):
        brinell.load_model(tmp_path / "run")


def test_the_main_job_on_cwru(real, tmp_path, command):
    run, file = tmp_path / "run", real / "cwru/211.mat"
    (score,) = command(
        "train",
        real / "cwru/ten-class.csv",
        "-o",
        run,
        "--model",
        "mge-resnet",
        "--epochs",
        2,
        "--json",
    ).lines
    assert score["accuracy"] > 0.9 and score["windows"] == 250
    arguments = ("diagnose", file, "--rate", 12_000, "--model", run, "--json")
    assert command(*arguments, "--channel", "X211_DE_time").lines[0]["verdict"] == "inner_021"
    assert "--channel" in command(*arguments).err


def test_windows_beyond_a_recordings_end_are_refused(tone_run, tmp_path):
    manifest = write_tones(tmp_path)
    manifest.write_text(manifest.read_text().replace(str(RATE), str(2 * RATE)))
    with (
        pytest.warns(BrinellWarning),
        pytest.raises(BrinellError, match="sample rate been changed"),
    ):
        brinell.evaluate(tone_run, manifest)


def test_a_finished_run_stays_until_its_replacement_is_finished(
    tone_run, tones, tmp_path, monkeypatch
):
    run = shutil.copytree(tone_run, tmp_path / "run")
    (run / "notes.txt").write_text("mine")

    def interrupt(*_):
        raise KeyboardInterrupt

    def train():
        brinell.train(tones, run, model="compact", epochs=2, overwrite=True)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Fitting, "_settle_norms", interrupt)
        train()
    assert weights(run) == weights(tone_run) and len(Run.open(run).history) == 30
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(shutil, "copyfile", interrupt)
        train()
    assert len(Run.open(run).history) == 2
    train()
    assert {p.name for p in run.iterdir()} == {"notes.txt", *(p.name for p in tone_run.iterdir())}
    assert Run.open(run).score.run == str(run) and weights(run) != weights(tone_run)


def test_a_run_keeps_its_own_front_end(tone_run, tmp_path):
    run = shutil.copytree(tone_run, tmp_path / "run")
    config = json.loads((run / "config.json").read_text())
    config["network"]["front_end"]["floor"] *= 100
    (run / "config.json").write_text(json.dumps(config))
    windows = Run.open(run).samples("validation")
    logits = [brinell.load_model(folder).logits(windows) for folder in (run, tone_run)]
    assert not np.allclose(*logits, atol=0.01)


def test_a_run_finds_its_recordings_from_another_folder(fleet, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(fleet.parent, tmp_path / "data"))
    trained = brinell.train(fleet.name, tmp_path / "run", model="svm", split="bearing")
    monkeypatch.chdir(tmp_path)
    split = Run.open("run").split
    untested = Path(split.recordings[split.train.spans[0].recording].name)
    with pytest.raises(BrinellError, match="input"):
        brinell.export("run", untested, overwrite=True)
    untested.write_bytes(b"")
    assert brinell.evaluate("run").confusion == trained.confusion
    with pytest.raises(BrinellError, match="states="):
        brinell.evaluate("run", states=["low"])
