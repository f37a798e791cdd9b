"""What a user would write without Brinell. Each function imports only what it needs.

The plain PyTorch scripts build Brinell's own network and read their recordings from NPZ files, so
only the way of feeding and running it differs.
"""

import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

RPM = 1480
ORDERS = {"BPFO": 3.5848, "BPFI": 5.4152, "BSF": 2.3568, "FTF": 0.3983}
HERTZ = {name: order * RPM / 60 for name, order in ORDERS.items()}
WINDOW = 1024


def describe_csv(path: Path) -> object:
    import pandas

    return (pandas.read_csv(path) ** 2).mean() ** 0.5


def _read(path: Path) -> tuple[Any, float]:
    """The first channel of a WAV file, or the drive end of a MAT file at 12 kHz."""
    import scipy.io

    if path.suffix == ".wav":
        rate, samples = scipy.io.wavfile.read(path)
        return samples.astype(float), rate
    variables = scipy.io.loadmat(path)
    return next(v.ravel() for name, v in variables.items() if name.endswith("DE_time")), 12_000


def check(path: Path) -> object:
    """predictive-maintenance-mcp's search for the four faults."""
    from predictive_maintenance_mcp.diagnostics.bearing_analyzer import check_frequency_set

    return check_frequency_set(*_read(path), HERTZ, RPM)


def check_folder(folder: Path) -> object:
    return [check(path) for path in sorted(folder.glob("*.wav"))]


def check_and_report(path: Path, output: Path) -> object:
    from predictive_maintenance_mcp import report_generator
    from predictive_maintenance_mcp.diagnostics.bearing_analyzer import check_frequency_set
    from predictive_maintenance_mcp.signal_processing.spectral import envelope_spectrum_arrays

    (samples, rate), band = _read(path), (500, 5000)
    output.mkdir(parents=True)
    report_generator.REPORTS_DIR = output
    hertz, sizes, *_ = envelope_spectrum_arrays(samples, rate, band)
    report_generator.save_envelope_report(
        path.name, rate, band, samples, samples, hertz, sizes, HERTZ
    )
    return check_frequency_set(samples, rate, HERTZ, RPM)


def report_folder(folder: Path, output: Path) -> object:
    """A page for each of the first 200 files, which is as many as Brinell draws."""
    paths = sorted(folder.glob("*.wav"))
    drawn = [check_and_report(path, output / path.stem) for path in paths[:200]]
    return drawn + [check(path) for path in paths[200:]]


def _network(run: Path, *, trained: bool = True) -> Any:
    from safetensors.torch import load_file

    from brinell.training.run_config import RunConfig

    network = RunConfig.model_validate_json((run / "config.json").read_text("utf-8")).build()
    if trained:
        network.load_state_dict(load_file(run / "weights.safetensors"))
    return network


def _windows(run: Path, part: str) -> list[tuple[Any, int]]:
    """The very windows that Brinell took for this part of the run."""
    import numpy as np

    split, config = (
        json.loads((run / f"{n}.json").read_text("utf-8")) for n in ("split", "config")
    )
    signals = [np.load(item["name"])["vibration"] for item in split["recordings"]]
    classes = [config["labels"].index(item["label"]) for item in split["recordings"]]
    window = config["inputs"]["window"]
    return [(signals[i][None, at : at + window], classes[i]) for i, at in split[part]["windows"]]


def _front_end(network: Any) -> Callable[[Any], list[Any]]:
    """For MGE-ResNet, images from pyts and a pyramid by convolution."""
    if not hasattr(network, "pyramid"):
        return lambda windows: network.front_end({"vibration": windows})
    import torch
    from pyts.image import GramianAngularField
    from torch.nn import functional

    planes, size = network.pyramid.planes, network.config.size
    blur = torch.tensor([1.0, 4, 6, 4, 1]) / 16
    kernel = torch.outer(blur, blur).expand(planes, 1, 5, 5)

    def images(windows: Any) -> list[Any]:
        series = windows.reshape(len(windows), -1, planes).transpose(1, 2).flatten(0, 1)
        fields = GramianAngularField(image_size=size).transform(series.numpy())
        levels = [torch.from_numpy(fields).float().reshape(-1, planes, size, size)]
        for _ in range(2):
            padded = functional.pad(levels[-1], (2, 2, 2, 2), "reflect")
            levels.append(functional.conv2d(padded, kernel, stride=2, groups=planes))
        return levels

    return images


def _accuracy(network: Any, windows: list[tuple[Any, int]]) -> float:
    import torch

    front_end, hits = _front_end(network.eval()), 0
    with torch.no_grad():
        for batch, classes in torch.utils.data.DataLoader(windows, 32):
            hits += int((network.classify(front_end(batch)).argmax(1) == classes).sum())
    return hits / len(windows)


def epochs_of(run: Path, network: Any = None, teacher: Any = None) -> Iterator[Any]:
    """Trains by the run's recipe without end, and yields the network after each epoch."""
    import torch
    from torch.nn import functional

    network = network or _network(run, trained=False)
    recipe = json.loads((run / "config.json").read_text("utf-8"))["recipe"]
    settings = {"lr": recipe["learning_rate"], "weight_decay": recipe["weight_decay"]}
    optimizer = (
        torch.optim.SGD(network.parameters(), momentum=0.9, nesterov=True, **settings)
        if recipe["optimizer"] == "sgd"
        else torch.optim.AdamW(network.parameters(), **settings)
    )
    loader = torch.utils.data.DataLoader(_windows(run, "train"), recipe["batch"], shuffle=True)
    front_end = _front_end(network)
    while True:
        for batch, classes in loader:
            if recipe["noisy_share"]:
                batch = batch + torch.randn_like(batch) * batch.std(-1, keepdim=True) / 2
            features = front_end(batch)
            logits = network.train().classify(features)
            loss = functional.cross_entropy(logits, classes, label_smoothing=0.1)
            if teacher:
                with torch.no_grad():
                    taught = teacher.classify(features).softmax(1)
                loss += functional.cross_entropy(logits, taught)
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
        yield network


def train(run: Path, epochs: int, network: Any = None, teacher: Any = None) -> float:
    """Validates after each epoch and tests at the end, as `brinell train` does."""
    validation, training = _windows(run, "validation"), epochs_of(run, network, teacher)
    for _ in range(epochs):
        _accuracy(network := next(training), validation)
    return _accuracy(network, _windows(run, "test"))


def go_on(run: Path, epochs: int) -> float:
    return train(run, epochs, _network(run))


def evaluate(run: Path) -> float:
    return _accuracy(_network(run), _windows(run, "test"))


def prune(run: Path, epochs: int) -> float:
    import torch_pruning

    network = _network(run).eval()
    graph = torch_pruning.DependencyGraph().build_dependency(
        network,
        network.front_end(network.example(2)),
        forward_fn=type(network).classify,
        verbose=False,
    )
    for group in network.channel_groups():
        norms = group.maker.weight.abs().flatten(1).sum(1)
        weakest = norms.argsort()[: int(0.6 * len(norms))].tolist()
        graph.get_pruning_group(group.maker, torch_pruning.prune_conv_out_channels, weakest).prune()
    return train(run, epochs, network, _network(run).eval())


def export(run: Path, output: Path) -> None:
    import torch

    network = _network(run).eval()
    shapes = ({"vibration": {0: torch.export.Dim.DYNAMIC}},)
    torch.onnx.export(
        network, (network.example(2), {}), output, dynamic_shapes=shapes, verbose=False
    )


def classify(run: Path, path: Path) -> object:
    import torch

    samples = torch.from_numpy(_read(path)[0]).float()
    windows = samples[: len(samples) // WINDOW * WINDOW].reshape(-1, 1, WINDOW)
    with torch.no_grad():
        return _network(run).eval()({"vibration": windows}).softmax(1).mean(0)


def train_seeds(run: Path, epochs: int, *, seeds: int) -> list[float]:
    return [train(run, epochs) for _ in range(seeds)]
