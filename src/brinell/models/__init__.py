"""One file per network, and the blocks that they share."""

import lazy_loader

from brinell._support.extras import require_extra

require_extra("train", task="A network")
# The names are listed in __init__.pyi and imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
