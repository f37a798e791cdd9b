import numpy as np
import torch

from brinell.diagnosis.lines import network
from brinell.diagnosis.lines.features import Features
from brinell.experiments.judge import examples, rebuilding


def test_the_judge_is_rebuilt_in_the_shipped_form(tmp_path, monkeypatch):
    monkeypatch.setattr(examples, "_SHARD", 40)
    monkeypatch.setattr(rebuilding, "cores", lambda: 1)
    rebuilding.rebuild(tmp_path, machines=40, epochs=3, out=tmp_path / "new.npz")
    rebuilt, shipped = dict(np.load(tmp_path / "new.npz")), network.shipped_members()
    member = shipped[0]
    expected_shapes = {name: (len(shipped), *weights.shape) for name, weights in member.items()}
    assert {name: weights.shape for name, weights in rebuilt.items()} == expected_shapes
    assert all(np.isfinite(weights).all() for weights in rebuilt.values())

    # NumPy runs the network that PyTorch trains.
    held = examples.read_examples([tmp_path / "0.npz"])
    inputs = [held[name].astype(np.float32) for name in Features._fields]
    by_torch = network.logits(
        {name: torch.tensor(w) for name, w in member.items()}, *map(torch.tensor, inputs), torch
    )
    for found, expected in zip(network.logits(member, *inputs, np), by_torch, strict=True):
        np.testing.assert_allclose(found, expected, atol=1e-3)
