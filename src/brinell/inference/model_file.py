"""An exported model: one ONNX file with its card inside, run by ONNX Runtime."""

import hashlib
from pathlib import Path

import numpy as np
import onnxruntime

from brinell._support.arrays import FloatArray
from brinell._support.settings import parse_stored
from brinell.errors import BrinellError, one_line
from brinell.frontends import Batch, prepared
from brinell.inference.migrations import migrated_card
from brinell.inference.model_card import MODEL_FILE_VERSION, ModelCard

# The key under which an ONNX file's metadata holds the card.
METADATA_KEY = "brinell"
# Its SHA-256, taken with the blank in place of the checksum itself.
CHECKSUM_KEY, BLANK_CHECKSUM = "brinell_sha256", "checksum".ljust(64, "-")
MAX_MODEL_BYTES = 1 << 31
# Larger batches gain no speed, and their feature maps would crowd the memory.
_BYTES_A_PASS = 1 << 17


class ModelFile:
    """`threads` of 0 lets ONNX Runtime use every core."""

    is_on_gpu = False

    def __init__(self, path: Path, threads: int = 0) -> None:
        self.path = path.absolute()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.log_severity_level = 4
        # Idle threads would otherwise spin while NumPy and Numba need the cores.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        try:
            if path.stat().st_size > MAX_MODEL_BYTES:
                raise ValueError("it is larger than 2 GiB")
            content = path.read_bytes()
            self.session = onnxruntime.InferenceSession(content, options, ["CPUExecutionProvider"])
            metadata = self.session.get_modelmeta().custom_metadata_map
        except Exception as error:  # ONNX Runtime's errors share no base class.
            raise BrinellError(
                f"{path}: is damaged or not a model file ({one_line(error)}). Export it again."
            ) from None
        if METADATA_KEY not in metadata:
            raise BrinellError(f"{path}: is an ONNX file, but `brinell export` did not write it.")
        self.card = parse_stored(
            metadata[METADATA_KEY],
            ModelCard,
            path=path,
            newest=MODEL_FILE_VERSION,
            migrate=migrated_card,
        )
        if not is_sealed(content, metadata.get(CHECKSUM_KEY, "")):
            raise BrinellError(f"{path}: is damaged: its checksum does not match. Export it again.")

    def __reduce__(self) -> tuple[type["ModelFile"], tuple[Path, int]]:
        """A worker process opens the file for itself, and has one core."""
        return ModelFile, (self.path, 1)

    def logits(self, batch: Batch) -> FloatArray:
        return self.graph_logits(prepared(batch, self.card.hilbert))

    def graph_logits(self, ready: Batch) -> FloatArray:
        """Logits for windows that have passed any outer front end."""
        first = next(iter(ready.values()))
        each = max(_BYTES_A_PASS // sum(values[0].nbytes for values in ready.values()), 1)
        passes = [
            self.session.run(None, {kind: v[start : start + each] for kind, v in ready.items()})[0]
            for start in range(0, len(first), each)
        ]
        logits: FloatArray = passes[0] if len(passes) == 1 else np.concatenate(passes)
        return logits


def sealed(content: bytes) -> bytes:
    """A model file's bytes with the blank checksum filled in."""
    return content.replace(BLANK_CHECKSUM.encode(), hashlib.sha256(content).hexdigest().encode())


def is_sealed(content: bytes, checksum: str) -> bool:
    """ONNX has no check of its own, and a flipped weight would give wrong verdicts in silence."""
    blank = content.replace(checksum.encode(), BLANK_CHECKSUM.encode(), 1)
    return hashlib.sha256(blank).hexdigest() == checksum
