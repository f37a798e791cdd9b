"""A network as an ONNX graph, with its front end."""

import logging
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import onnx
import onnxruntime
import torch
from torch import Tensor, nn

from brinell.errors import BrinellError, one_line
from brinell.frontends import Batch
from brinell.models import Network
from brinell.recording import Kind

OPSET = 18
# The oldest that holds this opset, so that older runtimes open the file.
_IR_VERSION = 8
_OUTPUTS = ("logits", "probabilities")
_CALIBRATION_BATCH = 8


class _Whole(nn.Module):
    """Gives the logits, the calibrated probabilities, and then the front end's features."""

    def __init__(self, network: Network[Any], temperature: float) -> None:
        super().__init__()
        self.network, self.temperature = network, temperature

    def forward(self, batch: dict[Kind, Tensor]) -> list[Tensor]:
        features = self.network.front_end(batch)
        logits = self.network.classify(features)
        return [logits, (logits / self.temperature).softmax(dim=1), *features]


def graph_of(
    network: Network[Any], *, temperature: float, calibration: Batch | None = None
) -> onnx.ModelProto:
    """From an input named after each kind of sensor to `logits` and `probabilities`.

    With `calibration` windows to take ranges from, all after the front end is in static int8.
    """
    with tempfile.TemporaryDirectory() as folder, _quiet():
        model = _simplified(_traced(network, temperature), Path(folder))
        graph = model.graph
        front_end = nodes_before(graph, {value.name for value in graph.output[len(_OUTPUTS) :]})
        del graph.output[len(_OUTPUTS) :]
        if calibration:
            model = _quantised(model, calibration, front_end, Path(folder))
    return _tidied(model)


def nodes_before(graph: onnx.GraphProto, values: set[str]) -> set[str]:
    """The names of the nodes that it takes to compute these values."""
    needed, names = set(values), set()
    for node in reversed(graph.node):
        if needed.intersection(node.output):
            names.add(node.name)
            needed.update(node.input)
    return names


def _traced(network: Network[Any], temperature: float) -> onnx.ModelProto:
    example = network.example(2)
    features = (f"features_{index}" for index in range(len(network.front_end(example))))
    try:
        program = torch.onnx.export(
            _Whole(network, temperature).eval(),
            (),
            kwargs={"batch": example},
            input_names=list(example),
            output_names=[*_OUTPUTS, *features],
            dynamic_shapes={"batch": {kind: {0: torch.export.Dim.DYNAMIC} for kind in example}},
            opset_version=OPSET,
            dynamo=True,
            # Its optimiser is slow. It also takes a tiny floor for zero, which lets in log(0).
            optimize=False,
            verbose=False,
        )
    except torch.onnx.OnnxExporterError as error:
        name, cause = type(network).__name__, one_line(error.__cause__ or error)
        raise BrinellError(f"{name}: PyTorch cannot export it to ONNX ({cause}).") from error
    assert program is not None
    model: onnx.ModelProto = program.model_proto
    return model


def _simplified(model: onnx.ModelProto, folder: Path) -> onnx.ModelProto:
    """With constants and batch norms folded. The basic level keeps to standard operators."""
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    options.optimized_model_filepath, options.log_severity_level = str(folder / "simple.onnx"), 4
    onnxruntime.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])
    return _tidied(onnx.load(options.optimized_model_filepath))


def _quantised(
    model: onnx.ModelProto, calibration: Batch, front_end: set[str], folder: Path
) -> onnx.ModelProto:
    from onnxruntime import quantization

    batches = (
        {kind: values[first : first + _CALIBRATION_BATCH] for kind, values in calibration.items()}
        for first in range(0, len(next(iter(calibration.values()))), _CALIBRATION_BATCH)
    )

    class Reader(quantization.CalibrationDataReader):  # type: ignore[misc]
        def get_next(self) -> Batch | None:
            return next(batches, None)

    # The last dense layer is tiny, and its output is best left unrounded.
    last = next(node for node in model.graph.node if "logits" in node.output)
    rounded = nodes_before(model.graph, set(last.input)) - front_end
    source, target = folder / "float.onnx", folder / "int8.onnx"
    onnx.save(model, source)
    quantization.quantize_static(
        source,
        target,
        Reader(),
        per_channel=True,
        # Without VNNI, as on many industrial PCs, sums of full-range weights saturate.
        reduce_range=True,
        activation_type=quantization.QuantType.QUInt8,
        weight_type=quantization.QuantType.QInt8,
        nodes_to_exclude=[node.name for node in model.graph.node if node.name not in rounded],
    )
    return onnx.load(target)


def _tidied(model: onnx.ModelProto) -> onnx.ModelProto:
    graph = model.graph
    # The exporter notes stack traces here, and with them the paths of this machine.
    parts: list[Any] = [model, graph, *graph.node, *graph.input, *graph.output, *graph.initializer]
    for item in parts:
        del item.metadata_props[:]
        item.doc_string = ""
    del graph.value_info[:], model.opset_import[:]
    model.opset_import.add(domain="", version=OPSET)
    model.ir_version, model.producer_name, model.producer_version = _IR_VERSION, "brinell", ""
    for value in (*graph.input, *graph.output[: len(_OUTPUTS)]):
        value.type.tensor_type.shape.dim[0].dim_param = "windows"
    return model


@contextmanager
def _quiet() -> Iterator[None]:
    """The exporters warn of packages and options that have nothing to do with the user."""
    disabled = logging.root.manager.disable
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(disabled)
