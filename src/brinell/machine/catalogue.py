"""Bearings by designation. Makers differ inside the same outer size, so one may have several."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from brinell.errors import BrinellError, option
from brinell.machine.geometry import Geometry, Orders


@dataclass(frozen=True)
class Listing:
    designation: str
    maker: str | None
    orders: Orders
    source: str


_CWRU = "Case Western Reserve University Bearing Data Center"
_PADERBORN = "Paderborn University KAt-DataCenter, bearing fact sheets"
CATALOGUE = (
    Listing("6205", "SKF", Geometry(9, 0.3126, 1.537).orders, _CWRU),
    Listing("6205", None, Geometry(9, 7.90, 38.5).orders, "KAIST data set, Jung et al. 2023"),
    Listing("6203", "SKF", Geometry(8, 0.2656, 1.122).orders, _CWRU),
    Listing("6203", "FAG", Geometry(8, 6.75, 28.55).orders, _PADERBORN),
    Listing("6203", "IBU", Geometry(8, 6.75, 29.05).orders, _PADERBORN),
    Listing("6203", "MTK", Geometry(8, 6.75, 29.05).orders, _PADERBORN),
    Listing(
        "ZA-2115", "Rexnord", Geometry(16, 0.331, 2.815, 15.17).orders, "IMS data, Qiu et al. 2006"
    ),
)


def look_up(designation: str, *, catalogue: Sequence[Listing] = ()) -> tuple[Orders, ...]:
    """The orders of each listing of `6205`, `6205-2RS` or `SKF 6205`; the maker's alone if listed.

    Seals, shields and clearance leave the geometry as it is. The user's `catalogue` comes first.
    """
    typed = designation.upper()
    for listings in (catalogue, CATALOGUE):
        found = [listing for listing in listings if _names(typed, listing.designation)]
        longest = max((len(listing.designation) for listing in found), default=0)
        found = [listing for listing in found if len(listing.designation) == longest]
        of_maker = [item for item in found if item.maker and item.maker.upper() in typed]
        if found:
            return tuple(dict.fromkeys(listing.orders for listing in of_maker or found))
    known = dict.fromkeys(item.designation for item in (*catalogue, *CATALOGUE))
    raise BrinellError(
        f"Bearing {designation!r} is not in the catalogue ({', '.join(known)}). Give its "
        "geometry, as balls=9,ball=7.94,pitch=39.04,angle=0, or its orders, as "
        f"bpfo=3.58,bpfi=5.42, or list it in a file for {option('catalogue')}."
    )


def _names(typed: str, designation: str) -> bool:
    core = r"[\s-]*".join(re.findall(r"[A-Z]+|\d+", designation.upper()))
    # A maker may stand before it and suffixes after it, but 16205 and 62052 are other bearings.
    pattern = rf"\s*(?:[A-Z]{{2,}}[\s-]*)?{core}(?:2(?:RS|Z|RZ)\w*|\D.*|$)"
    return bool(core) and re.match(pattern, typed) is not None
