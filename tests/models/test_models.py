"""What every registered model must do, and what each paper's must be."""

import json

import numpy as np
import onnxruntime
import pytest
import torch

from brinell.frontends import Inputs, Stream
from brinell.models import (
    MODELS,
    GEBlock,
    GhostModule,
    OnMeasures,
    Solvable,
    gflops,
    parameter_count,
)
from brinell.models.blocks import eca_kernel
from brinell.training.compression import graphs
from brinell.training.compression.channels import kept_width, strongest_channels, with_channels

ONE = (Stream(kind="vibration", samples=1024),)
KAIST = (
    Stream(kind="vibration", count=4, samples=1024),
    Stream(kind="current", count=3, step=4, samples=256),
    Stream(kind="speed", samples=1),
)
BEARING = (Stream(kind="speed", samples=1), Stream(kind="orders", count=4, samples=1))
FURTHER = (Stream(kind="sound", samples=1024), Stream(kind="temperature", count=2, samples=1))


def build(name, streams=None, classes=10, **options):
    model = MODELS[name]
    config, kinds = model.configured(options)[0], model.network.usual_kinds
    window = config.window or 1024
    one = (Stream(kind="vibration", samples=window),)
    streams = streams or (KAIST[1:2] if kinds == ("current",) else None)
    streams = streams or (
        KAIST if "current" in kinds else one + BEARING if "orders" in kinds else one
    )
    torch.manual_seed(0)
    inputs = Inputs(rate=12_000, window=window, streams=streams)
    network = model.build(config.model_dump(), inputs=inputs, classes=classes)
    network.eval().requires_grad_(False)
    # Fresh batch norms are all alike, and would hide a mix-up of channels.
    for norm in network.modules():
        if isinstance(norm, torch.nn.BatchNorm1d | torch.nn.BatchNorm2d):
            norm.weight *= torch.empty_like(norm.weight).uniform_(0.7, 1.3)
            norm.running_var.uniform_(0.5, 1.2)
            norm.bias.normal_(0, 0.1)
    if isinstance(network, Solvable):
        features = network.front_end(windows(network, 60))[0]
        network.solve(features, torch.arange(60) % classes, seed=0)
    return network


def windows(network, count):
    scaled = {"speed": lambda x: 1000 + 900 * x, "orders": lambda x: 1 + 4 * x}
    return {kind: scaled.get(kind, torch.clone)(x) for kind, x in network.example(count).items()}


@pytest.fixture(
    scope="class",
    params=[name for name, m in MODELS.items() if not issubclass(m.network, OnMeasures)],
)
def registered(request):
    return request.param, build(request.param)


class TestContract:
    def test_a_batch_equals_its_rows(self, registered):
        _, network = registered
        batch = windows(network, 3)
        logits = network(batch)
        assert logits.shape == (3, 10) and not torch.equal(logits[0], logits[1])
        alone = network({kind: values[1:2] for kind, values in batch.items()})
        torch.testing.assert_close(alone, logits[1:2], atol=1e-4, rtol=1e-4)

    def test_is_rebuilt_from_its_config(self, registered):
        name, network = registered
        config = json.loads(network.config.model_dump_json())
        again = MODELS[name].build(config, inputs=network.inputs, classes=10).eval()
        again.load_state_dict(network.state_dict())
        torch.testing.assert_close(again(windows(network, 2)), network(windows(network, 2)))

    def test_exports(self, registered):
        _, network = registered
        model = graphs.graph_of(network, temperature=1.0)
        assert {node.domain for node in model.graph.node} == {""}
        batch = windows(network, 3)
        batch[network.inputs.waves[0].kind][0] = 0  # A sensor that has dropped out.
        session = onnxruntime.InferenceSession(model.SerializeToString())
        logits, _ = session.run(None, {kind: values.numpy() for kind, values in batch.items()})
        np.testing.assert_allclose(logits, network(batch), atol=2e-3, rtol=1e-3, equal_nan=False)


@pytest.mark.parametrize("name", ["mge-resnet", "mtfl-net", "compact", "order-net"])
def test_pruned_equals_the_original_with_those_channels_zeroed(name):
    assert_pruning_is_zeroing(build(name))


def test_wdcnn_is_the_size_of_its_paper():
    assert parameter_count(build("wdcnn")) == 54_510


def test_the_forest_and_the_svm_decide_as_scikit_learn_does():
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.multiclass import OneVsRestClassifier
    from sklearn.svm import SVC

    targets = np.arange(60) % 10
    forest = build("random-forest")
    features = forest.front_end(windows(forest, 70))[0]
    fitted = RandomForestClassifier(100, max_depth=12, max_leaf_nodes=64, random_state=0)
    forest.solve(features[:60], torch.from_numpy(targets), seed=0)
    expected = fitted.fit(features[:60], targets).predict_proba(features[60:])
    np.testing.assert_allclose(forest.classify([features[60:]]).exp() - 0.01, expected, atol=1e-5)
    svm = build("svm")
    features = svm.front_end(windows(svm, 70))[0]
    svm.solve(features[:60], torch.from_numpy(targets), seed=0)
    scaled = ((features - features[:60].mean(0)) / (features[:60].std(0) + 1e-6)).numpy()
    machines = OneVsRestClassifier(SVC(C=10, gamma=1 / 12)).fit(scaled[:60], targets)
    expected = machines.decision_function(scaled[60:])
    np.testing.assert_allclose(svm.classify([features[60:]]), expected, atol=1e-3)


def assert_pruning_is_zeroing(network):
    kept, batch = strongest_channels(network, 0.6), windows(network, 2)
    narrow, before = with_channels(network, kept).eval(), network(batch)
    for group in network.channel_groups():
        removed = torch.ones(group.maker.out_channels, dtype=torch.bool)
        removed[kept[group.name]] = False
        norms = group.maker.weight.abs().flatten(1).sum(dim=1)
        assert norms[removed].max() <= norms[~removed].min()
        # Zeroing its norm silences a channel, and that of a depthwise layer on it its offspring.
        maker = next(name for name, layer in network.named_modules() if layer is group.maker)
        norm = maker.replace(".conv", ".norm") if maker.endswith(".conv") else f"{maker}_norm"
        offspring = norm.replace("primary", "cheap").replace("0.expand", "0.depthwise")
        for name in {norm, offspring} & dict(network.named_modules()).keys():
            for parameter in network.get_submodule(name).parameters():
                parameter[removed] = 0
    assert not torch.allclose(network(batch), before, atol=1e-5)
    torch.testing.assert_close(narrow(batch), network(batch), atol=1e-5, rtol=1e-4)
    assert parameter_count(narrow) < parameter_count(network)


def test_the_papers_ranking_has_one_threshold_for_all_layers():
    network = build("mtfl-net")
    kept, weakest_kept, strongest_cut = strongest_channels(network, 0.6, "global"), [], []
    for group in network.channel_groups():
        norms = group.maker.weight.abs().flatten(1).sum(dim=1).sort(descending=True).values
        count = len(kept[group.name])
        weakest_kept += norms[1:count].tolist()
        strongest_cut += norms[count:].tolist()
    assert min(weakest_kept) > max(strongest_cut)
    assert len(strongest_cut) / (
        len(strongest_cut) + sum(map(len, kept.values()))
    ) == pytest.approx(0.6, abs=0.01)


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
    network, shapes = build("mtfl-net-literal", classes=4), []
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
    network = build("mtfl-net-literal")
    narrow = with_channels(network, strongest_channels(network, 0.6))
    assert parameter_count(network) / parameter_count(narrow) >= 2.5
    assert gflops(network) / gflops(narrow) >= 3.3
    for name, weights in narrow.state_dict().items():
        if any(part in name for part in ("attention", "shortcut", "speed", "fuse", "head")):
            assert torch.equal(weights, network.state_dict()[name])


@pytest.mark.parametrize("option", ["residual", "attention", "rgb"])
def test_mtfl_net_without_a_part(option):
    network = build("mtfl-net-literal", **{option: False})
    assert network(windows(network, 2)).shape == (2, 10)
    assert parameter_count(network) < parameter_count(build("mtfl-net-literal"))


def test_mtfl_net_at_a_fixed_speed_ignores_the_true_one():
    for options, is_same in (({"fixed_rpm": 1500}, True), ({}, False)):
        network = build("mtfl-net-literal", **options)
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
