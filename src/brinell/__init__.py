"""Brinell finds damage in rolling bearings from vibration, motor current and speed."""

import lazy_loader

# The names are listed in __init__.pyi and imported on first use.
__getattr__, _, __all__ = lazy_loader.attach_stub(__name__, __file__)

_NAMES_OF_EXTRA = {
    "train": "BearingClassifier Exported Results Run Score compare demo evaluate export prune "
    "register_model report_run reproduce train",
}


def __dir__() -> list[str]:
    """Without the names whose extra is missing, on which `help(brinell)` would fail."""
    from brinell._support.extras import missing

    lacking = " ".join(names for extra, names in _NAMES_OF_EXTRA.items() if missing(extra))
    return sorted(set(__all__) - set(lacking.split()))
