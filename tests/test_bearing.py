from dataclasses import astuple

import pytest
from hypothesis import given
from hypothesis import strategies as st

from brinell import BrinellError, Geometry, Orders
from brinell.bearing import look_up


def test_orders_equal_those_that_cwru_publishes():
    orders = Geometry(9, 0.3126, 1.537).orders
    assert astuple(orders) == pytest.approx((3.5848, 5.4152, 4.7135 / 2, 0.39828), abs=1e-3)
    assert orders.of("ball") == 2 * orders.bsf


def test_contact_angle_gives_the_ims_line():
    assert Geometry(16, 0.331, 2.815, 15.17).orders.hertz(2000)["bpfo"] == pytest.approx(
        236.4, 1e-3
    )


@given(st.integers(3, 40), st.floats(0.05, 0.4), st.floats(0, 60))
def test_kinematic_identities(balls, ratio, angle):
    orders = Geometry(balls, ratio, 1, angle).orders
    assert orders.bpfo + orders.bpfi == pytest.approx(balls)
    assert orders.bpfo == pytest.approx(balls * orders.ftf)


@pytest.mark.parametrize("typed", ["6205", "6205-2RS", "6205 zz", "62052RS", "NSK6205/C3"])
def test_suffixes_and_unlisted_makers_give_every_known_geometry(typed):
    assert [round(orders.bpfo + orders.bpfi) for orders in look_up(typed)] == [9, 9]


def test_a_listed_maker_gives_its_own_geometry():
    assert look_up("fag 6203-2Z") == (Geometry(8, 6.75, 28.55).orders,)


@pytest.mark.parametrize("typed", ["16205", "62051", "6204", "", "NU205"])
def test_an_unknown_designation_says_how_to_give_the_geometry(typed):
    with pytest.raises(BrinellError, match="balls=9"):
        look_up(typed)


def test_impossible_bearings():
    with pytest.raises(BrinellError, match="pitch"):
        Geometry(9, 40, 8)
    with pytest.raises(BrinellError, match="not Hz"):
        Orders(107, 162, 70, 12)
