"""Fit, score, prune and export, and the run folder."""

import lazy_loader

from brinell._support.extras import require_extra

require_extra("train", task="Training, or using a run folder,")
# The names are listed in __init__.pyi and imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
