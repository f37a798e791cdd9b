"""A bearing's orders, estimated from the outer size that its designation gives.

ISO 15 fixes the outside diameter for each bore and diameter series. What lies between the rings is
up to the maker, but each type of bearing fills that room in much the same way.
"""

import math
import re
from typing import NamedTuple

from brinell.machine.catalogue import PREFIX
from brinell.machine.geometry import Orders, kinematic_orders

_BORES = (
    *(4, 5, 6, 7, 8, 9, 10, 12, 15, 17),
    *range(20, 111, 5),
    *range(120, 201, 10),
    *range(220, 401, 20),
)
# For each diameter series, the outside diameters in mm at those bores. 0 is not made.
_OUTSIDE = {
    8: "9 11 13 14 16 17 19 21 24 26 32 37 42 47 52 58 65 72 78 85 90 95 100 110 115 120 125 130 "
    "140 150 165 175 190 200 215 225 240 250 270 300 320 350 380 400 420 440 480 500",
    9: "11 13 15 17 19 20 22 24 28 30 37 42 47 55 62 68 72 80 85 90 100 105 110 120 125 130 140 "
    "145 150 165 180 190 210 220 230 250 260 280 300 320 360 380 420 440 460 480 520 540",
    0: "12 14 17 19 22 24 26 28 32 35 42 47 55 62 68 75 80 90 95 100 110 115 125 130 140 145 150 "
    "160 170 180 200 210 225 240 260 280 290 310 340 360 400 420 460 480 520 540 560 600",
    1: "0 0 0 0 0 0 0 0 0 0 0 0 0 0 75 80 85 95 100 110 120 125 130 140 150 160 165 175 180 200 "
    "210 225 250 270 280 300 320 340 370 400 440 460 500 540 580 600 620 650",
    2: "13 16 19 22 24 26 30 32 35 40 47 52 62 72 80 85 90 100 110 120 125 130 140 150 160 170 "
    "180 190 200 215 230 250 270 290 310 320 340 360 400 440 480 500 540 580 620 650 680 720",
    3: "16 19 22 26 28 30 35 37 42 47 52 62 72 80 90 100 110 120 130 140 150 160 170 180 190 200 "
    "215 225 240 260 280 300 320 340 360 380 400 420 460 500 540 580 620 670 710 750 780 820",
    4: "0 0 0 0 0 0 37 42 52 62 72 80 90 100 110 120 130 140 150 160 180 190 200 210 225 240 250 "
    "260 280 310 340 360 380",
}


class Build(NamedTuple):
    """`size` is an element's diameter over the height between bore and outside.

    `fill` is the share of the pitch circle that one row takes, and `angle` the contact angle.
    """

    size: float
    fill: float
    angle: float = 0.0


_DEEP_GROOVE = {
    2: Build(0.6, 0.595),
    3: Build(0.63, 0.605),
    4: Build(0.65, 0.6),
    0: Build(0.57, 0.57),
    8: Build(0.54, 0.54),
    9: Build(0.55, 0.555),
}
_ANGULAR, _DOUBLE_ANGULAR = Build(0.61, 0.84, 35), Build(0.58, 0.72, 28)
_SELF_ALIGNING, _CYLINDRICAL = Build(0.51, 0.74, 11), Build(0.53, 0.79)
_SPHERICAL, _TAPERED = Build(0.48, 0.82, 11), Build(0.45, 0.86, 14)
# What stands before the bore's code: the diameter series, and the build.
_SERIES: dict[str, tuple[int, Build]] = {
    **{f"6{series}": (series, build) for series, build in _DEEP_GROOVE.items()},
    **{f"61{series}": (series, _DEEP_GROOVE[series]) for series in (8, 9)},
    **{f"{kind}{n}": (n, _DEEP_GROOVE[n]) for kind in ("62", "UC") for n in (2, 3)},
    "160": (0, Build(0.47, 0.54)),
    **{f"{kind}{n}": (n, _ANGULAR) for kind in ("7", "QJ") for n in (0, 2, 3)},
    **{f"{kind}{n}": (n, _DOUBLE_ANGULAR) for kind in "35" for n in (2, 3)},
    **{f"{kind}{n}": (n, _SELF_ALIGNING) for kind in "12" for n in (2, 3)},
    **{f"N{code}": (int(code[-1]), _CYLINDRICAL) for code in ("2", "3", "4", "10", "22", "23")},
    **{code: (int(code[-1]), _SPHERICAL) for code in ("213", "222", "223", "231", "232", "241")},
    **{code: (int(code[-1]), Build(0.44, 0.83, 10)) for code in ("230", "239", "240")},
    **{code: (int(code[-1]), _TAPERED) for code in ("302", "303", "320", "321", "322", "323")},
    **{code: (int(code[-1]), _TAPERED) for code in ("329", "330", "331", "332")},
    "313": (3, Build(0.45, 0.84, 29)),
}
_CONTACT_ANGLES = {"AC": 25, "C": 15, "A": 30, "B": 40}
# Deep groove ball bearings of the 62 and 63 series, which most machines have.
COMMONEST = tuple(kinematic_orders(n, math.sin(0.6 * math.pi / n), 1.0) for n in (9, 8, 7, 10))
# Makers differ by about this share in the number of elements.
_COUNT_SPREAD = 0.1
_DESIGNATION = re.compile(
    # A maker may come first. Two letters, as in HK 1210, mean another type of bearing.
    rf"(?:(?!RNA|NKI|AXK)[A-Z]{{3,}}?[\s-]*)??{PREFIX}"
    r"(?:(?P<rollers>NUP|NU|NJ|NF|N)|(?P<insert>UC[A-Z]{0,3}|UK|YAR)|(?P<four_point>QJ))?[\s-]*"
    r"(?P<number>\d{3,5}?)(?P<suffix>2(?:RS|Z|RZ).*|\D.*|)"
)


def estimated_orders(designation: str) -> tuple[Orders, ...]:
    """For each number of elements that it may have, likeliest first. Empty if it is not known."""
    match = _DESIGNATION.fullmatch(designation.strip().upper())
    if not match:
        return ()
    kind = "N" if match["rollers"] else "UC" if match["insert"] else match["four_point"] or ""
    number = match["number"]
    # Miniature bearings such as the 608 end in their bore itself.
    is_miniature = not kind and len(number) == 3
    series, code = (number[:2], int(number[2])) if is_miniature else (number[:-2], int(number[-2:]))
    bore = code if is_miniature else (10, 12, 15, 17)[code] if code < 4 else 5 * code
    if kind + series not in _SERIES or bore not in _BORES:
        return ()
    diameter_series, build = _SERIES[kind + series]
    outside = dict(zip(_BORES, map(int, _OUTSIDE[diameter_series].split()), strict=False)).get(bore)
    if kind == "UC" and bore < 20:
        bore, outside = 20, 47  # The smallest inserts are a UC204 with a thicker inner ring.
    if not outside:
        return ()
    size = build.size * (outside - bore) / (outside + bore)
    angle = build.angle
    if series[0] == "7" and (letters := re.match(r"[\s-]*(AC|[ABC])", match["suffix"])):
        angle = _CONTACT_ANGLES[letters[1]]
    return orders_around(build.fill * math.pi / math.asin(size), size, angle)


def orders_around(elements: float, size: float, angle: float) -> tuple[Orders, ...]:
    """For the whole numbers near `elements`. `size` is an element's diameter over the pitch."""
    reach = max(_COUNT_SPREAD * elements, 1.0)
    counts = range(max(math.ceil(elements - reach), 5), math.floor(elements + reach) + 1)
    likeliest = sorted(counts or [5], key=lambda count: abs(count - elements))
    return tuple(kinematic_orders(count, size, 1.0, angle) for count in likeliest)
