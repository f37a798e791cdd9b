"""A network's front end and classifier as ONNX graphs."""

import logging
import tempfile
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import onnx
import torch
from onnx import compose
from torch import Tensor, nn

from brinell._support.arrays import FloatArray
from brinell.errors import BrinellError, one_line
from brinell.models import Network

OPSET = 18
# The oldest that holds this opset, so that older runtimes open the file.
_IR_VERSION = 8


class _Part(nn.Module):
    def __init__(self, network: nn.Module, compute: Callable[[list[Tensor]], list[Tensor]]) -> None:
        super().__init__()
        self.network, self.compute = network, compute

    def forward(self, tensors: list[Tensor]) -> list[Tensor]:
        return self.compute(tensors)


def front_end_graph(network: Network[Any]) -> onnx.ModelProto:
    """From an input named after each kind of sensor to `features_0`, `features_1`, ..."""
    example = network.example(2)
    part = _Part(
        network, lambda tensors: network.front_end(dict(zip(example, tensors, strict=True)))
    )
    outputs = _feature_names(len(network.front_end(example)))
    # The exporter's optimiser takes a tiny floor for zero and drops it, which lets in log(0).
    tensors = list(example.values())
    return _traced(part, tensors, list(example), outputs, prefix="front_end/", optimise=False)


def classifier_graph(network: Network[Any], *, temperature: float) -> onnx.ModelProto:
    """From the features to `logits` and calibrated `probabilities`."""

    def compute(features: list[Tensor]) -> list[Tensor]:
        logits = network.classify(features)
        return [logits, (logits / temperature).softmax(dim=1)]

    features = [feature.contiguous() for feature in network.front_end(network.example(2))]
    names, outputs = _feature_names(len(features)), ["logits", "probabilities"]
    return _traced(_Part(network, compute), features, names, outputs, prefix="network/")


def joined(front_end: onnx.ModelProto, classifier: onnx.ModelProto) -> onnx.ModelProto:
    classifier.ir_version = front_end.ir_version
    links = [(output.name, output.name) for output in front_end.graph.output]
    inner = {name: f"{name}_in" for name, _ in links}
    for node in classifier.graph.node:
        node.input[:] = [inner.get(name, name) for name in node.input]
    for value in (*classifier.graph.input, *classifier.graph.value_info):
        value.name = inner.get(value.name, value.name)
    model = compose.merge_models(
        front_end, classifier, list(inner.items()), name="brinell", producer_name="brinell"
    )
    model.doc_string = model.graph.doc_string = ""
    del model.opset_import[:], model.metadata_props[:]
    model.opset_import.add(domain="", version=OPSET)
    return model


def quantised(classifier: onnx.ModelProto, features: Sequence[list[FloatArray]]) -> onnx.ModelProto:
    """The classifier in static int8, with ranges taken from batches of `features`."""
    from onnxruntime import quantization

    names = [value.name for value in classifier.graph.input]
    batches = (dict(zip(names, batch, strict=True)) for batch in features)

    class Reader(quantization.CalibrationDataReader):  # type: ignore[misc]
        def get_next(self) -> dict[str, FloatArray] | None:
            return next(batches, None)

    # The last dense layer is tiny, and its output is best left unrounded.
    nodes = list(classifier.graph.node)
    last = next(i for i, node in enumerate(nodes) if "logits" in node.output)
    with tempfile.TemporaryDirectory() as folder, _quiet():
        source, target = Path(folder, "float.onnx"), Path(folder, "int8.onnx")
        onnx.save(classifier, source)
        quantization.quantize_static(
            source,
            target,
            Reader(),
            per_channel=True,
            # Without VNNI, as on many industrial PCs, sums of full-range weights saturate.
            reduce_range=True,
            activation_type=quantization.QuantType.QUInt8,
            weight_type=quantization.QuantType.QInt8,
            nodes_to_exclude=[node.name for node in nodes[last:]],
        )
        return onnx.load(target)


def _feature_names(count: int) -> list[str]:
    return [f"features_{index}" for index in range(count)]


def _traced(
    part: _Part,
    example: list[Tensor],
    inputs: list[str],
    outputs: list[str],
    *,
    prefix: str,
    optimise: bool = True,
) -> onnx.ModelProto:
    with _quiet(), _as_our_error(part):
        program = torch.onnx.export(
            part.eval(),
            (example,),
            input_names=inputs,
            output_names=outputs,
            dynamic_shapes=([{0: torch.export.Dim.DYNAMIC} for _ in example],),
            opset_version=OPSET,
            dynamo=True,
            optimize=optimise,
            verbose=False,
        )
    assert program is not None
    model: onnx.ModelProto = compose.add_prefix(
        program.model_proto, prefix, rename_inputs=False, rename_outputs=False
    )
    model.ir_version, graph = _IR_VERSION, model.graph
    # The exporter notes stack traces here, and with them the paths of this machine.
    for item in (graph, *graph.node, *graph.input, *graph.output, *graph.initializer):
        del item.metadata_props[:]
    del graph.value_info[:]
    for value in (*graph.input, *graph.output):
        is_public = not value.name.startswith("features")
        value.type.tensor_type.shape.dim[0].dim_param = "windows" if is_public else value.name
    return model


@contextmanager
def _as_our_error(part: _Part) -> Iterator[None]:
    try:
        yield
    except torch.onnx.OnnxExporterError as error:
        name, cause = type(part.network).__name__, one_line(error.__cause__ or error)
        raise BrinellError(f"{name}: PyTorch cannot export it to ONNX ({cause}).") from error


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
