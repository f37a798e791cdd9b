"""Going on from a run, adapting to unlabelled data, and looking inside."""

import csv

import numpy as np
import polars as pl
import pytest
import torch

import brinell
from brinell import BrinellError, BrinellWarning, Run
from brinell.training.adaptation import Alignment
from brinell.training.fitting import Fitting
from tests.helpers.signals import RATE as STRUCK_RATE
from tests.helpers.signals import RPM, struck
from tests.helpers.tones import RATE, TONES, tone


def test_a_run_goes_on_to_other_labels_and_keeps_those_it_shares(tone_run, tmp_path):
    pairs = [(tone("high", seed=1), "high"), (tone("low", seed=1), "another")]
    options = {"learning_rate": 1e-12, "weight_decay": 0}
    brinell.train(pairs, tmp_path / "still", parent=tone_run, rate=RATE, epochs=1, options=options)
    parent, still = Run.open(tone_run), Run.open(tmp_path / "still")
    assert (parent.config.labels[0], still.config.labels[1]) == ("high", "high")
    torch.testing.assert_close(
        still.network.last_layer().weight[1], parent.network.last_layer().weight[0]
    )
    torch.testing.assert_close(still.network.head[0].weight, parent.network.head[0].weight)
    assert brinell.train(pairs, tmp_path / "on", parent=tone_run, rate=RATE, epochs=8).accuracy == 1
    with pytest.raises(BrinellError, match="is the run to go on from"):
        brinell.train(pairs, tone_run, parent=tone_run, rate=RATE, overwrite=True)


def test_adabn_undoes_another_sensors_gain(tones, tmp_path):
    louder = [(30 * tone(label, seed=2), label) for label in TONES]
    unlabelled = [30 * tone(label, seed=3) for label in TONES]
    shared = {"model": "wdcnn", "epochs": 8, "rate": RATE, "options": {"fewest_windows": 128}}
    brinell.train(tones, tmp_path / "plain", **shared)
    brinell.train(tones, tmp_path / "adapted", adapt_to=unlabelled, adaptation="adabn", **shared)
    plain, adapted = (
        brinell.evaluate(tmp_path / n, louder, rate=RATE) for n in ("plain", "adapted")
    )
    assert plain.uncertain == 1 and (adapted.accuracy, adapted.uncertain) == (1, 0)
    with pytest.raises(BrinellError, match="Prune first"):
        brinell.prune(tmp_path / "adapted", tmp_path / "small")


def test_adapting_to_another_kind_of_machine_earns_no_answers(tones, tmp_path):
    foreign = np.random.default_rng(0).normal(size=3 * RATE).cumsum()
    with pytest.warns(BrinellWarning, match="another kind of machine"):
        brinell.train(tones, tmp_path, model="compact", epochs=2, adapt_to=[foreign], rate=RATE)
    assert brinell.diagnose(foreign, rate=RATE, model=tmp_path).verdict == "uncertain"


def test_the_network_gets_the_opposite_of_the_critics_gradient(tone_run):
    alignment = Alignment("dann", Run.open(tone_run).network)
    both = torch.randn(8, alignment.critic[0].in_features, requires_grad=True)
    (reversed_,) = torch.autograd.grad(
        alignment(both[:4], both[4:], torch.zeros(8, 3), done=10), both
    )
    loss = torch.nn.BCEWithLogitsLoss()(alignment.critic(both)[:, 0], torch.arange(8.0) // 4)
    torch.testing.assert_close(reversed_, -torch.autograd.grad(loss, both)[0])


def test_a_class_that_the_target_lacks_comes_to_count_for_nothing(tone_run):
    alignment = Alignment("dann", Run.open(tone_run).network)
    for _ in range(400):
        counts = alignment._counts(torch.eye(3), torch.eye(3)[:1])
    assert counts.tolist() == pytest.approx([3, 0, 0, 1], abs=0.01)


def test_adaptation_resumes_to_the_same_weights(tones, tmp_path, monkeypatch):
    options = {"model": "compact", "epochs": 3, "adapt_to": tones}
    brinell.train(tones, tmp_path / "whole", **options)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        train_epoch = Fitting.train_epoch
        patch.setattr(
            Fitting, "train_epoch", lambda own, n: train_epoch(own, n) if n < 2 else 1 / 0
        )
        brinell.train(tones, tmp_path / "cut", **options)
    brinell.train(tones, tmp_path / "cut", **options)
    assert Run.open(tmp_path / "cut").weights_digest == Run.open(tmp_path / "whole").weights_digest


def test_coral_compares_covariances(tone_run):
    coral, source = Alignment("coral", Run.open(tone_run).network), torch.randn(50, 4)
    assert coral(source, source + 3, None, done=10) == pytest.approx(0, abs=1e-8)
    assert coral(source, 2 * source, None, done=10) == pytest.approx(3**2 / (1 + 4**2))


def test_compare_tests_every_protocol_on_stretches_that_none_has_learned(tones, tmp_path):
    other = tmp_path / "other"
    for label in TONES:
        (other / label).mkdir(parents=True)
        np.save(other / label / "1.npy", 2 * tone(label, seed=4))
    protocols = {"test_on": other, "adaptations": ["coral", "dann"], "shots": [2], "rate": RATE}
    results = brinell.compare(
        tones, tmp_path / "study", models=["compact"], seeds=1, epochs=4, jobs=1, **protocols
    )
    rows = {row.model: row for row in results.rows if row.split == "other rig"}
    names = [
        "compact",
        "compact + coral",
        "compact + dann",
        "compact, 2-shot",
        "compact anew, 2-shot",
    ]
    assert list(rows) == [*names, "chance"] and all(rows[name].seeds for name in names)
    assert "Accuracy against labels" in results.report.read_text()
    runs = [Run.open(folder) for folder in (tmp_path / "study/runs").iterdir()]
    (split,) = (run.split for run in runs if run.config.parent)
    assert sum(span.stop - span.start for span in split.train.spans) == 3 * 2 * 1024
    assert split.validation == split.train
    assert max(s.stop for s in split.train.spans) < min(s.start for s in split.test.spans)


def test_the_table_has_each_windows_prediction_and_embedding(tone_run, tmp_path, monkeypatch):
    score = brinell.evaluate(tone_run, table=tmp_path / "windows.parquet")
    table, head = (
        pl.read_parquet(tmp_path / "windows.parquet"),
        Run.open(tone_run).network.last_layer(),
    )
    assert len(table) == score.windows
    logits = head(torch.tensor(table.select("^embedding_.*$").to_numpy()))
    assert [score.labels[place] for place in logits.argmax(dim=1)] == table["predicted"].to_list()
    with pytest.raises(BrinellError, match="overwrite"):
        brinell.evaluate(tone_run, table=tmp_path / "windows.parquet")
    recording = brinell.Recording((brinell.Channel("a", tone("low", seed=5), RATE),), "=1+1")
    brinell.evaluate(tone_run, [(recording, "low")], table=tmp_path / "windows.csv")
    assert next(csv.DictReader((tmp_path / "windows.csv").open()))["file"] == "'=1+1"


def test_the_band_that_drove_a_verdict_holds_its_tone(tone_file, tmp_path):
    found = brinell.diagnose(
        tone("high", seed=6), rate=RATE, model=tone_file, report=tmp_path / "a.html"
    )
    leading = max(found.learned.drivers, key=lambda driver: driver.weight)
    assert leading.low < TONES["high"] < leading.high
    assert "What drove the model" in (tmp_path / "a.html").read_text()


def test_the_order_that_drove_a_verdict_is_the_faults(tmp_path):
    orders = {"outer": 3.585, "inner": 5.415}
    pairs = [(struck(order * RPM / 60, seed=n), k) for n, (k, order) in enumerate(orders.items())]
    known = {"rate": STRUCK_RATE, "rpm": RPM}
    options = {"window": 4096, "fewest_windows": 256, "noisy_share": 0}
    sensors = ["vibration", "speed"]
    brinell.train(
        pairs, tmp_path, model="compact", sensors=sensors, epochs=10, options=options, **known
    )
    found = brinell.diagnose(
        struck(3.585 * RPM / 60, seed=7), model=tmp_path, explain=True, **known
    )
    leading = max((d for d in found.learned.drivers if d.axis == "order"), key=lambda d: d.weight)
    harmonic = round(leading.low / orders["outer"])
    assert found.verdict == "outer" and leading.low < harmonic * orders["outer"] < leading.high


def test_label_folders_carry_bearings_and_evaluate_reads_as_the_run_did(tmp_path):
    for seed, name in enumerate(["a/{}/{}1", "a/{}/{}2", "new/{}/{}3"]):
        for label in TONES:
            (folder := tmp_path / name.format(label, label)).mkdir(parents=True)
            np.save(folder / "1.npy", np.c_[tone(label, seed=seed), tone("low", seed=9)])
    reading = {"rate": RATE, "channel": "ch1"}
    assert brinell.train(tmp_path / "a", tmp_path / "run", epochs=10, **reading).split == "bearing"
    with pytest.warns(BrinellWarning, match="taken from the run: rate 8000.*; channel ch1"):
        score = brinell.evaluate(tmp_path / "run", tmp_path / "new")
    assert score.accuracy == 1 and "these bearings are new" in score.caveat
