"""The classes of machine in ISO 20816-3, and the zones of their vibration."""

import bisect

# In mm/s: the limits A/B, B/C and C/D. Medium is 15 to 300 kW, and large above.
ZONE_LIMITS: dict[str, tuple[float, float, float]] = {
    "medium-rigid": (1.4, 2.8, 4.5),
    "medium-flexible": (2.3, 4.5, 7.1),
    "large-rigid": (2.3, 4.5, 7.1),
    "large-flexible": (3.5, 7.1, 11.0),
}
# The commonest class, and the strictest.
ASSUMED_CLASS = "medium-rigid"
# The speeds that the standard covers.
RATED_RPM = (120.0, 30_000.0)


def zone_of(velocity: float, iso_class: str) -> str:
    """`A` to `D`, for a velocity's RMS in mm/s."""
    return "ABCD"[bisect.bisect_left(ZONE_LIMITS[iso_class], velocity)]
