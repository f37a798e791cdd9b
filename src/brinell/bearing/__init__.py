"""Bearing geometry, fault orders and the catalogue."""

from brinell.bearing.catalogue import CATALOGUE, Listing, look_up
from brinell.bearing.geometry import FAULTS, ORDER_NAMES, Fault, Geometry, Orders
from brinell.bearing.states import NORMAL, PARTS, UNCERTAIN, state_of
from brinell.bearing.typed import GEOMETRY_NAMES, BearingLike, from_numbers, orders_of

__all__ = [
    "CATALOGUE",
    "FAULTS",
    "GEOMETRY_NAMES",
    "NORMAL",
    "ORDER_NAMES",
    "PARTS",
    "UNCERTAIN",
    "BearingLike",
    "Fault",
    "Geometry",
    "Listing",
    "Orders",
    "from_numbers",
    "look_up",
    "orders_of",
    "state_of",
]
