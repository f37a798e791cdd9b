import csv
import json
import os
import shutil
import signal
import threading
import time
from pathlib import Path

import numpy as np
import pytest
from torch import nn

import brinell
from brinell import BrinellError
from brinell.datasets import load, open_dataset
from brinell.experiments.paired import ranking_of
from brinell.experiments.paper_tables import TABLES
from brinell.training import Run
from tests.helpers.layouts import write_kaist, write_paderborn
from tests.helpers.own_code import SOURCE
from tests.helpers.tones import TONES, tone


def all_weights(folder):
    return {p.parent.name: p.read_bytes() for p in folder.glob("runs/*/weights.safetensors")}


def test_one_tidy_table_and_nothing_is_run_twice(tones, tmp_path, command):
    shutil.copytree(tones.parent, tmp_path / "=data")
    arguments = ["compare", tmp_path / "=data", "-o", tmp_path / "out", "--models", "compact,svm"]
    arguments += [
        "--seeds",
        2,
        "--snr",
        "0",
        "--splits",
        "time,bearing",
        "--epochs",
        5,
        "--jobs",
        1,
    ]
    first = command(*arguments, "--json")
    assert "4 of 8 cells to run" in first.err and "about" in first.err
    rows = list(csv.DictReader((tmp_path / "out/results.csv").open()))
    assert [(r["model"], r["split"], r["snr"], r["seeds"]) for r in rows[:3]] == [
        ("compact", "time", "", "2"),
        ("compact", "time", "0.0", "2"),
        ("svm", "time", "", "2"),
    ]
    assert rows[0]["data"] == "'=data" and float(rows[0]["latency_ms"]) > 0
    assert (rows[4]["model"], float(rows[4]["accuracy"])) == (
        "chance",
        pytest.approx(1 / 3, abs=1e-5),
    )
    assert rows[5]["note"].startswith("not run") and "bearing_id" in rows[5]["note"]
    runs = [Run.open(run) for run in (tmp_path / "out/runs").glob("compact*")]
    assert first.lines[0]["accuracy"] == pytest.approx(np.mean([r.score.accuracy for r in runs]))
    again = command(*arguments)
    assert "cells to run" not in again.err and "not run" in again.out
    page = (tmp_path / "out/results.html").read_text()
    assert "Trained with noise: compact." in page and "a tie with" in page


def test_models_of_any_window_get_the_same_test_material(tmp_path):
    data = brinell.simulate(
        tmp_path / "data", labels=["normal", "outer"], bearings=4, seconds=3, rpm=1500
    )
    options = {"splits": ["time"], "seeds": 1, "epochs": 1, "jobs": 1, "options": {"windows": 3}}
    brinell.compare(data, tmp_path / "out", models=["svm", "random-forest"], **options)
    one, other = (Run.open(run) for run in (tmp_path / "out/runs").iterdir())
    assert one.config.inputs.window != other.config.inputs.window
    assert one.split.test.spans == other.split.test.spans
    assert [r.name for r in one.score.recordings] == [r.name for r in other.score.recordings]


def test_each_bearing_is_left_out_in_turn(fleet, tmp_path, command):
    options = ("--models", "svm", "--seeds", 1, "--folds", "each", "--jobs", 1, "--json")
    row, chance = command("compare", fleet, "-o", tmp_path, *options).lines
    tested = [r for run in (tmp_path / "runs").iterdir() for r in Run.open(run).score.recordings]
    assert len({r.bearing_id for r in tested}) == len(tested) == 8 and chance["accuracy"] == 0.5
    assert row["recording_accuracy"] == np.mean([r.called == r.label for r in tested])


@pytest.mark.parametrize(("bearings", "words"), [(4, "a tie with poor"), (8, "good wins")])
def test_a_win_takes_enough_bearings(tone_run, bearings, words):
    score = Run.open(tone_run).score

    def seeds(right):
        recordings = [
            score.recordings[0].changed(
                {
                    "name": f"{b} {n}",
                    "bearing_id": str(b),
                    "label": score.labels[0],
                    "calls": (right + b, 9, 0),
                }
            )
            for b in range(bearings)
            for n in range(5)
        ]
        return [[score.changed({"recordings": recordings})]] * 10

    ranking = ranking_of({"good": seeds(30), "poor": seeds(3)}, by_bearing=True)
    assert words in ranking.in_words and ranking.p_values == {"poor": 2 / 2**bearings}


def test_the_validation_part_picks_the_learning_rate(tones, tmp_path):
    brinell.compare(
        tones, tmp_path, models=["compact"], seeds=1, epochs=20, learning_rates=[1e-9, 0.01]
    )
    (cell,) = (tmp_path / "cells").iterdir()
    chosen = Run.open(tmp_path / "runs" / json.loads(cell.read_text())["run"])
    assert chosen.config.recipe.learning_rate == 0.01


def test_a_cluster_that_loses_a_worker_gives_the_local_results(tones, tmp_path, monkeypatch):
    """Also for a user's models, which the workers know nothing of."""
    import distributed

    class Local(nn.Sequential):
        def __init__(self, samples, classes):
            super().__init__(nn.Flatten(), nn.Linear(samples, classes))

    monkeypatch.chdir(tmp_path)
    (tmp_path / "cluster_nets.py").write_text(SOURCE)
    options = {"models": ["compact", Local, "cluster_nets:Net"], "seeds": 1, "epochs": 60}
    brinell.compare(tones, tmp_path / "local", jobs=2, **options)
    killed = []
    with distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as cluster:

        def kill_a_worker():
            for _ in range(6000):
                if len(list(tmp_path.glob("cluster/runs/*/checkpoint.safetensors"))) >= 1:
                    killed.append(cluster.workers[0].pid)
                    os.kill(killed[0], signal.SIGKILL)
                    break
                time.sleep(0.02)

        threading.Thread(target=kill_a_worker, daemon=True).start()
        brinell.compare(tones, tmp_path / "cluster", cluster=cluster.scheduler_address, **options)
    assert killed and len(all_weights(tmp_path / "local")) == 3
    assert all_weights(tmp_path / "cluster") == all_weights(tmp_path / "local")


def test_a_folder_of_other_things_is_left_alone(tones):
    with pytest.raises(BrinellError, match="holds no comparison"):
        brinell.compare(tones, tones.parent)


def test_order_net_carries_over_to_another_geometry(tmp_path):
    shared = {"labels": ["normal", "inner", "outer"], "bearings": 4, "seconds": 3}
    here = brinell.simulate(tmp_path / "here", rpm=1800, **shared)
    there = brinell.simulate(tmp_path / "there", rpm=1100, bearing="ZA-2115", seed=1, **shared)
    brinell.train(here, tmp_path / "run", model="order-net", epochs=6)
    assert brinell.evaluate(tmp_path / "run", there).accuracy > 0.9
    found = brinell.diagnose(
        there.parent / "inner_001.npz", model=tmp_path / "run", bearing="ZA-2115"
    )
    assert found.verdict == "inner"
    with pytest.warns(brinell.BrinellWarning, match="bearing="):
        brinell.diagnose(there.parent / "inner_001.npz", model=tmp_path / "run")


def test_compact_is_chosen_for_labels_that_are_no_fault_types(tones, tmp_path, command):
    assert "Choosing compact" in command("train", tones, "-o", tmp_path / "run", "--epochs", 1).err


def test_a_class_with_one_bearing_is_named(real, tmp_path):
    results = brinell.compare(
        real / "cwru/recordings.csv",
        tmp_path,
        models=["random-forest", "physics"],
        splits=["bearing"],
        test_on=real / "hit-sm/recordings.csv",
        seeds=1,
        epochs=1,
        jobs=1,
    )
    assert [row.split for row in results.rows] == ["bearing"] * 3 + ["other rig"] * 3
    assert "one bearing of normal" in results.rows[0].note and results.rows[4].accuracy > 0.9


def test_reproduce_sets_the_papers_figure_beside_ours(real, tmp_path, command):
    (tmp_path / "cwru").mkdir()
    for file in (real / "cwru").glob("*.mat"):
        (tmp_path / "cwru" / file.name).symlink_to(file)
    arguments = ("--cwru", tmp_path / "cwru", "--only", "svm,ni-net", "--max-minutes", 1, "--json")
    rows = command("reproduce", "mge-2", "-o", tmp_path / "out", *arguments).lines
    by_cell = {(row["model"], row["data"]): row for row in rows}
    assert by_cell["svm", "cwru"]["paper_accuracy"] == pytest.approx(0.8688)
    assert by_cell["svm", "cwru"]["accuracy"] > 0.9 and by_cell["svm", "cwru"]["split"] == "random"
    assert by_cell["ni-net", "cwru"]["note"].startswith("not run: It would take")
    assert by_cell["svm", "seu"]["note"] == "not run: No --seu."


@pytest.mark.parametrize("table", ["mtfl-2", "mtfl-3", "mtfl-4"])
def test_mtfl_tables_run_on_simulated_files_in_their_layouts(tmp_path, table):
    rng, data = np.random.default_rng(0), tmp_path / "data"
    data.mkdir()
    if table == "mtfl-2":
        for code in ("KA03", "KA15", "KI01", "KI07", "KB27", "KI21", "K003", "K004"):
            path = data / code / f"N15_M07_F10_{code}_1.mat"
            write_paderborn(path, lambda _, times: rng.normal(size=len(times)), seconds=0.07)
    else:
        for state in ("normal", "inner"):
            write_kaist(data, state, 0, rng, seconds=0.3)
    (name,) = TABLES[table].data
    results = brinell.reproduce(
        table, tmp_path / "out", **{name: data}, epochs=1, jobs=1, options={"windows": 3}
    )
    assert len(results.rows) == len(TABLES[table].rows) * len(TABLES[table].snrs)
    for row in results.rows:
        assert row.seeds == 1 and bool(row.paper_accuracy) != ("Our pruning" in row.note), row
    pruned = [Run.open(run).config.pruning for run in (tmp_path / "out/runs").glob("*-pruned*")]
    expected = set() if table == "mtfl-4" else {("paper", "global"), ("distil", "layer")}
    assert {(pruning.recovery, pruning.ranking) for pruning in pruned} == expected
    assert len(results.recalls) == (3 if pruned else 0)


def test_public_data_by_name_from_a_store_of_the_local_cwru_files(
    real, tmp_path, monkeypatch, caplog
):
    import bearing_datasets
    import yaml

    spec, files = tmp_path / "spec", ["97.mat", "105.mat", "118.mat", "130.mat"]
    shutil.copytree(Path(bearing_datasets.__file__).parent / "datasets/cwru", spec)
    (spec / "files.lock.json").unlink()
    header, *rows = (spec / "files.csv").read_text().splitlines()
    (spec / "files.csv").write_text(
        "\n".join([header, *(r for r in rows if r.split(",")[0] in files)])
    )
    about = yaml.safe_load((spec / "dataset.yaml").read_text())
    about["sources"] = [{"type": "local", "path": str(real / "cwru")}]
    (spec / "dataset.yaml").write_text(yaml.safe_dump(about))
    monkeypatch.setenv("BEARING_DATASETS_ROOT", str(tmp_path / "store"))
    bearing_datasets.build(spec)

    caplog.set_level("INFO", "brinell")
    items = load(open_dataset("public:cwru"), ["vibration"])
    assert "licence unspecified" in caplog.text
    assert [item.entry.label for item in items] == ["normal", "inner", "ball", "outer"]
    inner = items[1].recording
    assert (inner.rpm, inner.orders.bpfi, items[1].entry.bearing_id) == (1797, 5.4152, "DE_IR007")
    original = brinell.read(real / "cwru/105.mat", rate=12_000, channel="X105_DE_time")
    np.testing.assert_array_equal(inner.channels[0].samples, original.channels[0].samples)
    score = brinell.train("public:cwru", tmp_path / "run", model="svm")
    assert brinell.evaluate(tmp_path / "run").accuracy == score.accuracy
    with pytest.raises(BrinellError, match="no such data set"):
        open_dataset("public:nothing")


def test_meanings_reach_every_cell_of_a_comparison_that_is_resumed(tmp_path):
    manifest = brinell.simulate(
        tmp_path / "data", labels=["normal", "outer"], bearings=2, seconds=3, rpm=1480
    )
    lone = brinell.simulate(
        manifest.parent / "lone", labels=["inner"], bearings=1, seconds=3, rpm=1480
    )
    text = manifest.read_text().replace(",normal,", ",K3,").replace(",outer,", ",KX,")
    other = manifest.with_name("other.csv")
    other.write_text(text)
    manifest.write_text(f"{text}lone/{lone.read_text().splitlines()[1]}\n")

    def accuracies(**meanings):
        options = {"models": ["physics"], "splits": ["bearing"], "seeds": 1, "jobs": 1}
        found = brinell.compare(
            manifest, tmp_path / "out", test_on=other, meanings=meanings, **options
        )
        return [row.accuracy for row in found.rows if row.model == "physics"]

    assert accuracies() == pytest.approx([1 / 3, 0])  # Only the words of `inner` tell.
    assert min(accuracies(K3="normal", KX="outer", inner="inner")) >= 0.5


def test_another_rig_is_scored_again_once_it_has_changed(tones, tmp_path):
    other = shutil.copytree(tones.parent, tmp_path / "other") / tones.name

    def accuracy():
        options = {"models": ["svm"], "seeds": 1, "test_on": other, "jobs": 1}
        rows = brinell.compare(tones, tmp_path / "out", **options).rows
        return next(r.accuracy for r in rows if r.model == "svm" and "other" in r.split)

    for labels, expected in ((list(TONES), 1), (list(TONES)[::-1], 1 / 3)):
        for name, label in zip(TONES, labels, strict=True):
            np.save(other.with_name(f"{name}.npy"), tone(label, seed=1))
        assert accuracy() == pytest.approx(expected, abs=0.05)
