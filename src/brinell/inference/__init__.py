"""A trained model's card, its file, and its answer for a recording. None needs PyTorch."""

from brinell.inference.calibration import is_decided
from brinell.inference.limits import Limits, fit_limits
from brinell.inference.model_card import Classifier, ModelCard
from brinell.inference.signature import Signature

__all__ = ["Classifier", "Limits", "ModelCard", "Signature", "fit_limits", "is_decided"]
