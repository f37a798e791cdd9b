"""A machine: its shafts, bearings, gears and sensors, and the lines that each of them makes."""

from brinell.machine.bearing import Bearing, BearingLike, bearings_of, orders_of
from brinell.machine.catalogue import Listing, look_up
from brinell.machine.geometry import FAULTS, ORDER_NAMES, SLIP, Fault, Geometry, Orders
from brinell.machine.machine import KnownLine, Machine, Mount, Sensor, Shaft
from brinell.machine.states import CHANGED, DAMAGED, NORMAL, PARTS, UNCERTAIN, faults_in, state_of
from brinell.machine.zones import ZONE_LIMITS

__all__ = [
    "CHANGED",
    "DAMAGED",
    "FAULTS",
    "NORMAL",
    "ORDER_NAMES",
    "PARTS",
    "SLIP",
    "UNCERTAIN",
    "ZONE_LIMITS",
    "Bearing",
    "BearingLike",
    "Fault",
    "Geometry",
    "KnownLine",
    "Listing",
    "Machine",
    "Mount",
    "Orders",
    "Sensor",
    "Shaft",
    "bearings_of",
    "faults_in",
    "look_up",
    "orders_of",
    "state_of",
]
