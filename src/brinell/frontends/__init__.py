"""From a recording to a model's input. The rest of a front end is a network's first layers."""

import lazy_loader

# The names are listed in __init__.pyi and imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
