"""Everything but the weights that is needed to use a trained model."""

import hashlib
import json
from pathlib import Path
from typing import Protocol, Self, TypeVar

import pydantic

from brinell.alignment import Batch, Inputs
from brinell.arrays import FloatArray
from brinell.card.limits import BANDS, Limits
from brinell.errors import BrinellError, one_line
from brinell.frontends import HilbertHuang
from brinell.settings import Settings, first_problem

MODEL_FILE_VERSION = 1
# The key under which an ONNX file's metadata holds the card.
METADATA_KEY = "brinell"
# Its SHA-256, taken with the blank in place of the checksum itself.
CHECKSUM_KEY, BLANK_CHECKSUM = "brinell_sha256", "checksum".ljust(64, "-")
Stored = TypeVar("Stored", bound=Settings)


class ModelCard(Settings):
    """`hilbert` is the front end for current, if it runs outside the network."""

    format_version: int = MODEL_FILE_VERSION
    model: str
    labels: tuple[str, ...] = pydantic.Field(min_length=2)
    inputs: Inputs
    hilbert: HilbertHuang | None
    limits: Limits
    # For the reader: the network's settings, front end included.
    network: dict[str, pydantic.JsonValue]
    simulated: bool

    @pydantic.model_validator(mode="after")
    def _limits_fit_inputs(self) -> Self:
        size = BANDS * sum(stream.count for stream in self.inputs.waves)
        if any(len(prototype) != size for prototype in self.limits.prototypes):
            raise ValueError("the limits are for other sensors")
        return self


class Classifier(Protocol):
    """A run or a model file, loaded."""

    @property
    def card(self) -> ModelCard: ...

    def logits(self, batch: Batch) -> FloatArray:
        """(windows, labels) from raw windows."""


def parse_stored(
    text: str | bytes, kind: type[Stored], *, path: Path, newest: int | None = None
) -> Stored:
    """Reads what Brinell stored as JSON, refusing a format version above `newest`."""
    try:
        stored = json.loads(text)
        if newest is not None and stored["format_version"] > newest:
            raise BrinellError(
                f"{path}: has format version {stored['format_version']}, which is newer than the "
                f"{newest} that this Brinell reads. Upgrade Brinell."
            )
        return kind.model_validate(stored)
    except pydantic.ValidationError as error:
        raise BrinellError(f"{path}: is damaged ({first_problem(error)}).") from None
    except (ValueError, KeyError, TypeError) as error:
        raise BrinellError(f"{path}: is damaged or not Brinell's ({one_line(error)}).") from None


def sealed(content: bytes) -> bytes:
    """A model file's bytes with the blank checksum filled in."""
    return content.replace(BLANK_CHECKSUM.encode(), hashlib.sha256(content).hexdigest().encode())


def is_sealed(content: bytes, checksum: str) -> bool:
    """ONNX has no check of its own, and a flipped weight would give wrong verdicts in silence."""
    blank = content.replace(checksum.encode(), BLANK_CHECKSUM.encode(), 1)
    return hashlib.sha256(blank).hexdigest() == checksum
