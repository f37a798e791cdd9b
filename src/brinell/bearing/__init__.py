"""Bearing geometry, fault orders and the catalogue."""

from brinell.bearing.catalogue import CATALOGUE, Listing, look_up
from brinell.bearing.geometry import FAULTS, ORDER_NAMES, Fault, Geometry, Orders

__all__ = [
    "CATALOGUE",
    "FAULTS",
    "ORDER_NAMES",
    "Fault",
    "Geometry",
    "Listing",
    "Orders",
    "look_up",
]
