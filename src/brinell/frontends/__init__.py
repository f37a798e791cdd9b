"""The parts of a front end that no graph can hold. The rest is each network's first layers."""

from brinell.frontends.hilbert_huang import HilbertHuang, prepared

__all__ = ["HilbertHuang", "prepared"]
