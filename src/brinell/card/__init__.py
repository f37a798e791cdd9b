"""What training hands to diagnosis besides the weights. It needs no PyTorch."""

from brinell.card.calibration import is_decided
from brinell.card.limits import Limits, fit_limits
from brinell.card.model_card import Classifier, ModelCard
from brinell.card.signature import signatures

__all__ = ["Classifier", "Limits", "ModelCard", "fit_limits", "is_decided", "signatures"]
