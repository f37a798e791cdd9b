"""What every registered model must do, and what each paper's must be."""

import json

import numpy as np
import onnxruntime
import pytest
import torch

from brinell.alignment import Inputs, Stream
from brinell.compression import graphs
from brinell.compression.channels import kept_width, strongest_channels, with_channels
from brinell.models import MODELS, GEBlock, GhostModule, gflops, parameter_count
from brinell.models.blocks import eca_kernel

ONE = (Stream(kind="vibration", samples=1024),)
KAIST = (
    Stream(kind="vibration", count=4, samples=1024),
    Stream(kind="current", count=3, step=4, samples=256),
    Stream(kind="speed", samples=1),
)
FURTHER = (Stream(kind="sound", samples=1024), Stream(kind="temperature", count=2, samples=1))


def build(name, streams=None, classes=10, **options):
    model = MODELS[name]
    streams = streams or (KAIST if "current" in model.network.usual_kinds else ONE)
    torch.manual_seed(0)
    config = model.configured(options)[0].model_dump()
    network = model.build(
        config, inputs=Inputs(rate=12_000, window=1024, streams=streams), classes=classes
    )
    # Fresh batch norms are all alike, and would hide a mix-up of channels.
    for name, tensor in network.state_dict().items():
        if "norm" in name and tensor.ndim:
            tensor.uniform_(0.5, 1.2) if "weight" in name or "var" in name else tensor.normal_(
                0, 0.1
            )
    return network.eval().requires_grad_(False)


def windows(network, count):
    batch = network.example(count)
    return {kind: 1000 + 900 * x if kind == "speed" else x for kind, x in batch.items()}


@pytest.mark.parametrize("name", MODELS)
class TestContract:
    def test_a_batch_equals_its_rows(self, name):
        network = build(name)
        batch = windows(network, 3)
        logits = network(batch)
        assert logits.shape == (3, 10) and not torch.equal(logits[0], logits[1])
        alone = network({kind: values[1:2] for kind, values in batch.items()})
        torch.testing.assert_close(alone, logits[1:2], atol=1e-4, rtol=1e-4)

    def test_is_rebuilt_from_its_config(self, name):
        network = build(name)
        config = json.loads(network.config.model_dump_json())
        again = MODELS[name].build(config, inputs=network.inputs, classes=10).eval()
        again.load_state_dict(network.state_dict())
        torch.testing.assert_close(again(windows(network, 2)), network(windows(network, 2)))

    def test_pruned_equals_the_original_with_those_channels_zeroed(self, name):
        assert_pruning_is_zeroing(build(name))

    def test_exports(self, name):
        network = build(name)
        classifier = graphs.classifier_graph(network, temperature=1.0)
        model = graphs.joined(graphs.front_end_graph(network), classifier)
        batch = windows(network, 3)
        session = onnxruntime.InferenceSession(model.SerializeToString())
        logits, _ = session.run(None, {kind: values.numpy() for kind, values in batch.items()})
        np.testing.assert_allclose(logits, network(batch), atol=2e-3, rtol=1e-3)


def assert_pruning_is_zeroing(network):
    kept, batch = strongest_channels(network, 0.6), windows(network, 2)
    narrow, before = with_channels(network, kept).eval(), network(batch)
    for group in network.channel_groups():
        removed = torch.ones(group.maker.out_channels, dtype=torch.bool)
        removed[kept[group.name]] = False
        norms = group.maker.weight.abs().flatten(1).sum(dim=1)
        assert norms[removed].max() <= norms[~removed].min()
        for layer in group.followers:
            for parameter in layer.parameters():
                parameter[removed] = 0
    assert not torch.allclose(network(batch), before, atol=1e-5)
    torch.testing.assert_close(narrow(batch), network(batch), atol=1e-5, rtol=1e-4)
    assert parameter_count(narrow) < parameter_count(network)


def test_pruning_without_ghost_modules():
    assert_pruning_is_zeroing(build("mge-resnet", ghost=False))


def test_no_layer_loses_more_than_seventy_percent():
    assert all(0.3 * width <= kept_width(width, 0.7) + 1e-9 for width in range(1, 600))


@pytest.mark.parametrize(
    ("options", "published"),
    [
        ({}, 1.99),
        ({"eca": False}, 1.99),
        ({"eca": False, "multiscale": False}, 1.81),
        ({"eca": False, "multiscale": False, "ghost": False}, 3.60),
    ],
)
def test_the_literal_mge_resnet_and_its_ablations_cost_what_the_paper_says(options, published):
    assert gflops(build("mge-resnet-literal", **options)) == pytest.approx(published, rel=0.05)


def test_flops_equal_pytorchs_count():
    from torch.utils.flop_counter import FlopCounterMode

    network = build("mge-resnet")
    features = network.front_end(network.example())
    with FlopCounterMode(display=False) as counter:
        network.classify(features)
    assert gflops(network) == pytest.approx(counter.get_total_flops() / 1e9)
    assert gflops(network) < 2.6


def test_blocks_serve_in_other_networks():
    network = torch.nn.Sequential(GhostModule(3, 8), GEBlock(8, 24, stride=2))
    assert network(torch.rand(2, 3, 10, 14)).shape == (2, 24, 5, 7)
    assert [eca_kernel(channels) for channels in (64, 128, 256, 512, 2048)] == [3, 5, 5, 5, 7]


def test_mtfl_net_has_the_shapes_of_table_1():
    network, shapes = build("mtfl-net", classes=4), []
    for name in ("vibration.stem", "vibration.blocks.0", "vibration.blocks", "current.blocks"):
        layer = network.branches.get_submodule(name)
        layer.register_forward_hook(lambda _, __, output: shapes.append(tuple(output.shape)))
    features = network.front_end(network.example())
    network.classify(features)
    assert [tuple(f.shape) for f in features] == [(3, 20, 64, 64), (3, 15, 64, 64), (1, 1)]
    assert shapes == [(3, 32, 32, 32), (3, 128, 32, 32), (3, 512, 2, 2), (3, 256, 2, 2)]
    embeddings = [network.branches[kind].embed.weight.shape for kind in ("vibration", "current")]
    assert embeddings == [(512, 1536), (512, 768)]
    assert parameter_count(network) == pytest.approx(8.17e6, rel=0.02)


def test_pruning_mtfl_net_gains_what_the_paper_does_and_spares_the_protected():
    network = build("mtfl-net")
    narrow = with_channels(network, strongest_channels(network, 0.6))
    assert parameter_count(network) / parameter_count(narrow) >= 2.5
    assert gflops(network) / gflops(narrow) >= 3.3
    for name, weights in narrow.state_dict().items():
        if any(part in name for part in ("attention", "shortcut", "speed", "fuse", "head")):
            assert torch.equal(weights, network.state_dict()[name])


@pytest.mark.parametrize("option", ["residual", "attention", "rgb"])
def test_mtfl_net_without_a_part(option):
    network = build("mtfl-net", **{option: False})
    assert network(windows(network, 2)).shape == (2, 10)
    assert parameter_count(network) < parameter_count(build("mtfl-net"))


def test_mtfl_net_at_a_fixed_speed_ignores_the_true_one():
    for options, is_same in (({"fixed_rpm": 1500}, True), ({}, False)):
        network = build("mtfl-net", **options)
        batch = windows(network, 1)
        assert (
            torch.equal(network(batch), network(batch | {"speed": batch["speed"] + 300})) == is_same
        )


@pytest.mark.parametrize("name", ["mtfl-net", "compact"])
@pytest.mark.parametrize("streams", [ONE, KAIST[1:2], KAIST[1:], KAIST + FURTHER])
def test_any_branch_may_be_absent_or_added(name, streams):
    network = build(name, streams, classes=32)
    assert network(windows(network, 2)).isfinite().all()
    assert name != "compact" or parameter_count(network) <= 25_000
