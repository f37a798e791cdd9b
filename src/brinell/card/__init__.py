"""What training hands to diagnosis besides the weights. It needs no PyTorch."""

from brinell.card.limits import Limits, fit_limits, is_decided, signatures, softmax
from brinell.card.model_card import (
    METADATA_KEY,
    MODEL_FILE_VERSION,
    Classifier,
    ModelCard,
    parse_stored,
)

__all__ = [
    "METADATA_KEY",
    "MODEL_FILE_VERSION",
    "Classifier",
    "Limits",
    "ModelCard",
    "fit_limits",
    "is_decided",
    "parse_stored",
    "signatures",
    "softmax",
]
