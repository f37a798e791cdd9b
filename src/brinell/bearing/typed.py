"""A bearing as a user types it: a designation, a geometry, or its orders."""

import re
from collections.abc import Mapping, Sequence

from brinell.bearing.catalogue import Listing, look_up
from brinell.bearing.geometry import ORDER_NAMES, Geometry, Orders
from brinell.errors import BrinellError, warn

BearingLike = str | int | Geometry | Orders | Mapping[str, float]
GEOMETRY_NAMES = ("balls", "ball", "pitch", "angle")
_PAIR = re.compile(r"([a-z]+)\s*[=:]\s*(\d*[.,]?\d+)", re.IGNORECASE)


def orders_of(bearing: BearingLike, *, own: Sequence[Listing] = ()) -> tuple[Orders, ...]:
    """The orders that `bearing` may have: several if its makers differ.

    Text is `6205-2RS`, `balls=9,ball=7.94,pitch=39.04` or `bpfo=3.58,bpfi=5.42,bsf=2.36,ftf=0.4`.
    """
    if isinstance(bearing, Orders):
        return (bearing,)
    if isinstance(bearing, Geometry):
        return (bearing.orders,)
    if isinstance(bearing, Mapping):
        return (from_numbers({name.casefold(): value for name, value in bearing.items()}),)
    text = str(bearing)
    if not re.search("[=:]", text):
        return look_up(text, own=own)
    pairs = [(name.casefold(), value) for name, value in _PAIR.findall(text)]
    if _PAIR.sub("", text).strip(" ,;") or len(dict(pairs)) < len(pairs):
        raise BrinellError(f"Cannot read {text!r}. Write each number once, as name=number.")
    return (from_numbers({name: float(value.replace(",", ".")) for name, value in pairs}),)


def from_numbers(numbers: Mapping[str, float]) -> Orders:
    if numbers.keys() == set(ORDER_NAMES):
        orders = Orders(**numbers)
        _warn_of_doubled_spin(orders)
        return orders
    if {*numbers, "angle"} == set(GEOMETRY_NAMES) and float(numbers["balls"]).is_integer():
        sizes = (numbers["ball"], numbers["pitch"], numbers.get("angle", 0.0))
        return Geometry(int(numbers["balls"]), *sizes).orders
    raise BrinellError(
        f"A bearing needs all the orders {', '.join(ORDER_NAMES)}, or a whole number of balls, "
        f"the ball and pitch diameters and perhaps the angle. Given: {', '.join(numbers)}."
    )


def _warn_of_doubled_spin(orders: Orders) -> None:
    ratio = (orders.bpfi - orders.bpfo) / (orders.bpfi + orders.bpfo)
    if ratio > 0 and orders.bsf > 1.5 * (1 - ratio**2) / (2 * ratio):
        warn(
            f"bsf={orders.bsf:g} is too high for this bpfo and bpfi. Makers often list twice the "
            f"spin frequency: if so, give bsf={orders.bsf / 2:g}."
        )
