from dataclasses import replace

import numpy as np
import pytest
import torch

from brinell.diagnosis.lines import network as lines
from brinell.diagnosis.networks import shipped_members
from brinell.diagnosis.speed import network as speed
from brinell.experiments.judge import examples, rebuilding
from brinell.experiments.judge.lines import LINES
from brinell.experiments.judge.speeds import SPEEDS


@pytest.mark.parametrize(
    ("lesson", "logits", "keys"),
    [
        (LINES, lambda *given: lines.logits(*given)[0], ("family", "pair", "recording")),
        (SPEEDS, speed.logits, ("candidate",)),
    ],
)
def test_a_network_is_rebuilt_in_the_shipped_form(tmp_path, monkeypatch, lesson, logits, keys):
    monkeypatch.setattr(examples, "_SHARD", 10)
    monkeypatch.setattr(examples, "cores", lambda: 1)
    monkeypatch.setattr(rebuilding, "cores", lambda: 1)
    short = replace(lesson, machines=20, cranes=10, epochs=3)
    rebuilding.rebuild(short, tmp_path, out=tmp_path / "new.npz")
    rebuilt = dict(np.load(tmp_path / "new.npz"))
    shipped = shipped_members(f"brinell.diagnosis.{lesson.name}")
    member = shipped[0]
    expected_shapes = {name: (len(shipped), *weights.shape) for name, weights in member.items()}
    assert {name: weights.shape for name, weights in rebuilt.items()} == expected_shapes
    assert all(np.isfinite(weights).all() for weights in rebuilt.values())

    # NumPy runs the network that PyTorch trains.
    held = examples.read_examples([tmp_path / "0.npz"])
    inputs = [held[key].astype(np.float32) for key in keys]
    weights = {name: torch.tensor(values) for name, values in member.items()}
    by_torch = logits(weights, *map(torch.tensor, inputs), torch)
    np.testing.assert_allclose(logits(member, *inputs, np), by_torch, atol=1e-3)
