"""Bearings by designation. Makers differ inside the same outer size, so one may have several."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from brinell.machine.geometry import Geometry, Orders


@dataclass(frozen=True)
class Listing:
    designation: str
    maker: str | None
    orders: Orders
    source: str


# For stainless steel and the like. They leave the geometry as it is.
PREFIX = r"(?:(?:W|S|SS|E2\.?|HR|4T|EC|ET)[\s-]*)?"
_HANOI = "HUST bearing data set, Hanoi; the pitch is the mean of bore and outside"
_UOS = "University of Seoul bearing data set"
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
    # These were compiled by the bearing-datasets package.
    Listing(
        "6203",
        "NSK",
        Geometry(8, 6.77, 28.5).orders,
        "University of Ottawa data set, Sehri et al. 2023",
    ),
    Listing("6204", "MOCHU", Geometry(8, 7.94, 34.57).orders, _UOS),
    Listing(
        "6206", "SKF", Geometry(9, 9.525, 46).orders, "HAUST laser vibrometer data set, second-hand"
    ),
    Listing("6204", None, Geometry(8, 7.6, 33.5).orders, _HANOI),
    Listing("6206", None, Geometry(9, 9.0, 46).orders, _HANOI),
    Listing("6207", None, Geometry(9, 11.0, 53.5).orders, _HANOI),
    Listing("6208", None, Geometry(9, 12.0, 60).orders, _HANOI),
    Listing(
        "61806", None, Geometry(19, 3.18, 35.5).orders, "Paderborn University run-to-failure data"
    ),
    Listing(
        "1205",
        "SKF",
        Geometry(12, 7.12, 38.09, 10.2).orders,
        "University of Ferrara data set, Arpa et al. 2024",
    ),
    Listing("N204", "NTN", Geometry(11, 7.5, 34).orders, _UOS),
    Listing("NJ204", "NTN", Geometry(11, 7.5, 34).orders, _UOS),
    Listing("30204", "NTN", Geometry(15, 6.2, 35.8, 12.6).orders, _UOS),
    Listing("NU2205", "FAG", Geometry(13, 7.5, 39).orders, "Lenze data set"),
    Listing(
        "QJ212",
        "FAG",
        Geometry(15, 15.87, 85.15, 35).orders,
        "DLR data set, Ismail et al. 2023; the angle is inferred",
    ),
    Listing("UER204", "LDK", Geometry(8, 7.92, 34.55).orders, "XJTU-SY data set"),
    Listing("ER-16K", "MB", Geometry(9, 7.94, 38.52).orders, "Huang and Baddour 2018"),
    Listing("ER-10K", "MB", Geometry(8, 7.939, 33.503).orders, "PHM 2009 data challenge"),
    Listing(
        "ER-12K",
        "MB",
        Orders(3.048, 4.95, 1.992, 0.381),
        "The maker, by way of the Tecnalia data set",
    ),
    Listing("6201", "NTN", Orders(2.62, 4.38, 1.86292, 0.37429), "VBL-VA001 data set"),
    Listing(
        "NU205",
        None,
        Orders(5.2325, 7.7675, 2.4666, 0.4025),
        "Hou et al., Army Engineering University data set",
    ),
    Listing("NU206", "FAG", Orders(5.24, 7.76, 2.49, 0.4), "Schnur et al. 2025"),
    Listing("22205", "FAG", Orders(6.1852, 8.8148, 2.7015, 0.4123), "Sensors 2020, 20, 3493"),
)


def look_up(designation: str, *, catalogue: Sequence[Listing] = ()) -> tuple[Orders, ...]:
    """The orders of each listing of `6205`, `6205-2RS` or `SKF 6205`; the maker's alone if listed.

    It is empty if there is none.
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
    return ()


def _names(typed: str, designation: str) -> bool:
    core = r"[\s-]*".join(re.findall(r"[A-Z]+|\d+", designation.upper()))
    # A maker may stand before it and suffixes after it, but 16205 and 62052 are other bearings.
    pattern = rf"\s*(?:[A-Z]{{2,}}[\s-]*)?{PREFIX}{core}(?:2(?:RS|Z|RZ)\w*|\D.*|$)"
    return bool(core) and re.match(pattern, typed) is not None
