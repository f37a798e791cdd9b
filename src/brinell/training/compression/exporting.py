"""`export`: a run to one model file that needs no PyTorch."""

import copy
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch

from brinell._support.files import PathLike, atomic
from brinell._support.progress import say
from brinell._support.shown import Shown
from brinell.errors import BrinellError, option
from brinell.frontends import prepared
from brinell.inference import ModelCard
from brinell.inference.model_file import (
    BLANK_CHECKSUM,
    CHECKSUM_KEY,
    METADATA_KEY,
    ModelFile,
    sealed,
)
from brinell.models import Network
from brinell.models.blocks import ConvNorm
from brinell.training import Run
from brinell.training.compression import graphs
from brinell.training.devices import predict

# The share of probability that may move: in any window for float32, on average for int8.
_FLOAT_TOLERANCE, _INT8_TOLERANCE = 0.005, 0.05


@dataclass(frozen=True)
class Exported(Shown):
    """`agreement` is the share of the compared `windows` to which file and run give one label."""

    view = "exported"

    file: str
    model: str
    bytes: int
    int8: bool
    windows: int
    agreement: float
    largest_difference: float

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def export(
    run: PathLike | Run, output: PathLike, *, int8: bool = False, overwrite: bool = False
) -> Exported:
    """Writes the network, its front end and its card as one ONNX file.

    The file is compared with the run on validation windows, and is not written if they differ.

    Parameters
    ----------
    run
        A finished run.
    output
        The file to write.
    int8
        Quantise the network, calibrated on training windows.
    overwrite
        Replace an earlier file.
    """
    run, path = Run.open(run), Path(output)
    run.refuse_output(path, overwrite=overwrite)
    card = run.classifier.card
    say(f"Exporting {card.model}")
    network = _plain_copy(run.network)
    # A model on measures has a handful of weights, so there is nothing to quantise.
    int8 = int8 and not card.inputs.measures
    calibration = prepared(run.samples("train"), card.hilbert, cached=True) if int8 else None
    model = graphs.graph_of(network, temperature=card.limits.temperature, calibration=calibration)
    windows = prepared(run.samples("validation"), card.hilbert, cached=True)
    with atomic(path) as scratch:
        scratch.write_bytes(_serialised(model, card))
        expected = card.limits.probabilities(predict(run.network, windows))
        found = card.limits.probabilities(ModelFile(scratch).graph_logits(windows))
        moved = np.abs(found - expected).sum(axis=1) / 2
        if not (moved.mean() <= _INT8_TOLERANCE if int8 else moved.max() <= _FLOAT_TOLERANCE):
            raise BrinellError(
                f"{path}: is not written, because it differs from {run.folder}: its probabilities "
                f"are off by {moved.mean():.1%} on average and {moved.max():.1%} at most."
                + (f" Export it without {option('int8')}." if int8 else "")
            )
    agreement = float(np.mean(found.argmax(axis=1) == expected.argmax(axis=1)))
    size = path.stat().st_size
    return Exported(str(path), card.model, size, int8, len(moved), agreement, float(moved.max()))


def _plain_copy(network: Network[Any]) -> Network[Any]:
    """On the CPU and channels first, as ONNX has it. With fewer layers it is traced sooner."""
    plain = copy.deepcopy(network).cpu().eval().requires_grad_(False)
    for layer in [module for module in plain.modules() if isinstance(module, ConvNorm)]:
        layer.fold_norm()
    for parameter in plain.parameters():
        parameter.data = parameter.data.clone(memory_format=torch.contiguous_format)
    return plain


def _serialised(model: onnx.ModelProto, card: ModelCard) -> bytes:
    metadata = {METADATA_KEY: card.model_dump_json(), CHECKSUM_KEY: BLANK_CHECKSUM}
    onnx.helper.set_model_props(model, metadata)
    return sealed(model.SerializeToString())
