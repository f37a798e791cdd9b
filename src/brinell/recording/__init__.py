"""A recording: channels with their kind, rate and unit, and the shaft speed."""

import lazy_loader

# The names are listed in __init__.pyi and imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
