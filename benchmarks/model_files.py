"""Accuracy, size and one-thread latency of runs as model files, in float32 and int8.

python benchmarks/model_files.py RUN...
"""

import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numba
import onnx
import onnxruntime
from timing import in_a_new_process, in_turns, python, row

import brinell
from brinell.frontends import prepared
from brinell.inference.model_file import ModelFile
from brinell.training import Run
from brinell.training.compression.graphs import nodes_before
from brinell.training.devices import tensors

_ONE_WINDOW = """
import numpy as np, pathlib
from brinell.inference.model_file import ModelFile
model = ModelFile(pathlib.Path({path!r}), threads=1)
streams = model.card.inputs.streams
model.logits({{s.kind: np.random.rand(1, s.count, s.samples).astype("f4") for s in streams}})
"""


def network_alone(path: Path, run: Run) -> Callable[[], object]:
    """The file's graph from the front end's outputs on."""
    window = prepared({k: v[:1] for k, v in run.samples("validation").items()}, run.network.hilbert)
    features = run.network.front_end(tensors(window, run.network))
    inputs = {f"features_{i}": feature.contiguous().numpy() for i, feature in enumerate(features)}
    model = onnx.load(path)
    for node in model.graph.node:
        node.output[:] = [f"unused_{name}" if name in inputs else name for name in node.output]
    needed = nodes_before(model.graph, {"logits", "probabilities"})
    nodes = [node for node in model.graph.node if node.name in needed]
    del model.graph.node[:]
    model.graph.node.extend(nodes)
    describe = onnx.helper.make_tensor_value_info
    model.graph.input.extend(
        describe(n, onnx.TensorProto.FLOAT, f.shape) for n, f in inputs.items()
    )
    inputs |= window
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 3
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    return partial(session.run, None, inputs)


def main() -> None:
    numba.config.NUMBA_NUM_THREADS = 1
    row(
        "run",
        "file",
        "clean",
        "0 dB",
        "parameters",
        "MFLOPs",
        "file, MB",
        "process, MB",
        "network, ms",
        "from raw, ms",
    )
    for run in map(Run.open, sys.argv[1:]):
        window = {kind: values[:1] for kind, values in run.samples("validation").items()}
        for int8 in (False, True):
            with tempfile.TemporaryDirectory() as folder:
                path = Path(folder, "model.onnx")
                size = brinell.export(run, path, int8=int8).bytes
                scores = [brinell.evaluate(run, snr=snr, model_file=path) for snr in (None, 0)]
                model = ModelFile(path, threads=1)
                times = in_turns(network_alone(path, run), partial(model.logits, window))
                row(
                    run.folder.name,
                    "int8" if int8 else "float32",
                    *(f"{score.accuracy:.1%}" for score in scores),
                    f"{run.score.parameters:,}",
                    f"{1000 * run.score.gflops:.4g}",
                    f"{size / 1e6:.2f}",
                    f"{in_a_new_process(python(_ONE_WINDOW.format(path=str(path)))).megabytes:.0f}",
                    *(f"{1000 * seconds:.3g}" for seconds in times),
                )


if __name__ == "__main__":
    main()
