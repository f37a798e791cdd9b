import json
from types import SimpleNamespace

import onnx
import onnxruntime
import pytest

import brinell
from brinell import BrinellError
from brinell.training import Run
from brinell.training.compression import graphs, pruning
from tests.helpers.tones import RATE, tone


def test_a_pruned_run_is_a_run_like_any_other(tone_run, tmp_path, command):
    (score,) = command("prune", tone_run, "-o", tmp_path / "small", "--json").lines
    assert (score["ratio"], score["kept"], score["accuracy"]) == (0.6, {"vibration": 0.375}, 1)
    assert score["gflops"] < Run.open(tone_run).score.gflops / 1.5
    assert command("evaluate", tmp_path / "small", "--json").lines == [score]
    assert "pruned already" in command("prune", tmp_path / "small", "-o", tmp_path / "again").err


def test_the_papers_recovery(tone_run, tmp_path):
    brinell.prune(tone_run, tmp_path / "small", recovery="paper")
    recipe = Run.open(tmp_path / "small").config.recipe
    assert (recipe.optimizer, recipe.learning_rate, recipe.epochs) == ("adamw", 1e-5, 20)


def test_max_drop_finds_the_ratio(tone_run, tmp_path):
    assert brinell.prune(tone_run, tmp_path / "small", max_drop=0).ratio == 0.7


@pytest.mark.parametrize("limit", [0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7])
def test_the_search_ends_at_the_highest_ratio_that_passes(limit):
    def attempt(ratio):
        return SimpleNamespace(ratio=ratio, accuracy=float(ratio <= limit))

    best = pruning._highest(attempt, 0.99)
    assert best.ratio == limit if limit >= 0.1 else best is None


@pytest.mark.parametrize("arguments", [("--ratio", 0.8), ("--ratio", 0.5, "--max-drop", 1)])
def test_bad_ratios(tone_run, tmp_path, command, arguments):
    outcome = command("prune", tone_run, "-o", tmp_path / "small", *arguments)
    assert outcome.code == 2 and "--ratio" in outcome.err and not (tmp_path / "small").exists()


def test_any_onnx_runtime_takes_raw_windows(tone_file):
    onnx.checker.check_model(tone_file, full_check=True)
    session = onnxruntime.InferenceSession(tone_file)
    card = json.loads(session.get_modelmeta().custom_metadata_map["brinell"])
    windows = tone("high", seed=2)[: 3 * 1024].reshape(3, 1, 1024)
    (probabilities,) = session.run(["probabilities"], {"vibration": windows})
    assert [card["labels"][i] for i in probabilities.argmax(axis=1)] == ["high"] * 3
    assert (card["format_version"], card["inputs"]["rate"]) == (2, RATE)
    assert b"site-packages" not in tone_file.read_bytes() and b".py" not in tone_file.read_bytes()


def test_int8_is_smaller_and_as_good(tone_run, tone_file, tmp_path):
    exported = brinell.export(tone_run, tmp_path / "int8.onnx", int8=True)
    assert exported.bytes < tone_file.stat().st_size - 30_000
    assert brinell.evaluate(tone_run, model_file=exported.file).accuracy == 1


def test_export_refuses_a_mismatch_and_keeps_the_old_file(tone_run, tmp_path, monkeypatch):
    path = tmp_path / "model.onnx"
    path.write_text("old")
    with pytest.raises(BrinellError, match="overwrite="):
        brinell.export(tone_run, path)
    faithful = graphs.graph_of

    def mistranslated(network, **options):
        from copy import deepcopy

        wrong = deepcopy(network)
        wrong.head[-1].weight.neg_()
        return faithful(wrong, **options)

    monkeypatch.setattr(graphs, "graph_of", mistranslated)
    with pytest.raises(BrinellError, match="not written"):
        brinell.export(tone_run, path, overwrite=True)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def foreign(content):
    model = onnx.load_from_string(content)
    del model.metadata_props[:]
    return model.SerializeToString()


def with_a_flipped_weight(content):
    weights = max(onnx.load_from_string(content).graph.initializer, key=lambda t: len(t.raw_data))
    return content.replace(
        weights.raw_data, bytes([weights.raw_data[0] ^ 1]) + weights.raw_data[1:]
    )


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda content: content[:5000], "damaged"),
        (lambda content: b"", "damaged"),
        (with_a_flipped_weight, "checksum"),
        (foreign, "did not write it"),
        (lambda content: content.replace(b'"format_version":2', b'"format_version":3'), "newer"),
    ],
)
def test_damaged_foreign_and_newer_files(tone_file, tmp_path, damage, cause):
    (tmp_path / "model.onnx").write_bytes(damage(tone_file.read_bytes()))
    with pytest.raises(BrinellError, match=f"model.onnx: .*{cause}"):
        brinell.load_model(tmp_path / "model.onnx")


def test_demo(tmp_path):
    result = brinell.demo(tmp_path / "demo")
    assert result.pruned.split == "bearing" and result.pruned.accuracy > 0.9
    assert all(state == found.verdict for state, found in result.diagnoses.items())
