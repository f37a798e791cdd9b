import pytest

from brinell.machine import bearings_of
from brinell.machine.catalogue import CATALOGUE
from brinell.machine.estimates import estimated_orders

SERIES = (
    "6008 6214 6309 6410 16012 61810 61912 7210 7312 1210 1310 2212 2310 N214 NU313 NJ2210 22216 "
    "22320 23024 23130 23222 30208 30310 32010 32116 32212 32310 UC208 UC312 608"
)


def counts(variants):
    return [round(orders.bpfo + orders.bpfi) for orders in variants]


@pytest.mark.parametrize("designation", SERIES.split())
def test_every_common_series_is_estimated(designation):
    (bearing,) = bearings_of(designation)
    assert bearing.is_estimated and 6 <= min(counts(bearing.variants)) <= 30


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        ("SKF 6309-2RS1/C3", "6309"),
        ("63092RS", "6309"),
        ("fag 6309.2zr", "6309"),
        ("NSK6309DDU", "6309"),
        ("W 6309", "6309"),
        ("NU 313 ECP", "NU313"),
        ("NUP313-E-TVP2", "NU313"),
        ("22216 EK/C3", "22216"),
        ("HR30208J", "30208"),
        ("4T-30208", "30208"),
        ("UCP 208", "UC208"),
        ("6810ZZ", "61810"),
    ],
)
def test_makers_prefixes_and_suffixes_change_nothing(typed, plain):
    assert bearings_of(typed)[0].variants == estimated_orders(plain) != ()


def test_a_suffix_gives_the_contact_angle():
    steep, shallow = (estimated_orders(name)[0] for name in ("7210 BEP", "7210 C"))
    assert steep.ratio / shallow.ratio == pytest.approx(0.766 / 0.966, 1e-3)


@pytest.mark.parametrize(
    "listing",
    [item for item in CATALOGUE if estimated_orders(item.designation)],
    ids=lambda item: item.designation,
)
def test_the_estimate_covers_every_published_geometry(listing):
    variants, true = estimated_orders(listing.designation), listing.orders
    alike = variants[counts(variants).index(*counts([true]))]
    assert (alike.bpfo, alike.bpfi) == pytest.approx((true.bpfo, true.bpfi), rel=0.03)


def test_a_listed_bearing_is_not_estimated():
    assert not any(b.is_estimated for b in bearings_of("6204-2Z, NJ 204, ER-16K, NTN 30204"))
