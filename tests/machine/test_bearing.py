import math
from dataclasses import astuple

import pytest
from hypothesis import given
from hypothesis import strategies as st

from brinell import BrinellError, BrinellWarning, Geometry, Orders
from brinell.machine import bearings_of, look_up, orders_of, state_of


def test_orders_equal_those_that_cwru_publishes():
    orders = Geometry(9, 0.3126, 1.537).orders
    assert astuple(orders) == pytest.approx((3.5848, 5.4152, 4.7135 / 2, 0.39828), abs=1e-3)
    assert orders.of("ball") == 2 * orders.bsf


def test_contact_angle_gives_the_ims_line():
    assert Geometry(16, 0.331, 2.815, 15.17).orders.hertz(2000)["bpfo"] == pytest.approx(
        236.4, 1e-3
    )


@given(st.integers(3, 40), st.floats(0.4, 0.95), st.floats(0, 90))
def test_kinematic_identities(balls, fill, angle):
    orders = Geometry(balls, math.sin(fill * math.pi / balls), 1, angle).orders
    assert orders.bpfo + orders.bpfi == pytest.approx(balls)
    assert orders.bpfo == pytest.approx(balls * orders.ftf)


@pytest.mark.parametrize("typed", ["6205", "6205-2RS", "6205 zz", "62052RS", "NSK6205/C3"])
def test_suffixes_and_unlisted_makers_give_every_known_geometry(typed):
    assert [round(orders.bpfo + orders.bpfi) for orders in look_up(typed)] == [9, 9]


def test_a_listed_maker_gives_its_own_geometry():
    assert look_up("fag 6203-2Z") == (Geometry(8, 6.75, 28.55).orders,)


@pytest.mark.parametrize("typed", ["16205", "62051", "HK 1210", "51105", "6299", "XY"])
def test_an_unknown_designation_says_how_to_give_the_geometry(typed):
    with pytest.raises(BrinellError, match="balls=9"):
        bearings_of(typed)


def test_impossible_bearings():
    with pytest.raises(BrinellError, match="pitch"):
        Geometry(9, 40, 8)
    with pytest.raises(BrinellError, match="not Hz"):
        Orders(107, 162, 70, 12)


@pytest.mark.parametrize(
    "typed", ["6205,6203", "6205; 6203", "6205 6203", "SKF 6205/FAG 6203", ["6205", 6203, "6205"]]
)
def test_several_bearings(typed):
    assert [round(b.orders.bpfo + b.orders.bpfi) for b in bearings_of(typed)] == [9, 8]


def test_a_second_designation_is_never_taken_for_a_suffix():
    assert len(bearings_of("6205-2RS1/C3 GJN")) == 1
    with pytest.raises(BrinellError, match="9999"):
        bearings_of("6205 9999")


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("bpfo=5.42,bpfi=3.58", "swapped"),
        (Orders(5.42, 3.58, 2.36, 0.4), "swapped"),
        ("bpfo=88.4,bpfi=133.6", "not Hz"),
        ("bpfo=0.4,bpfi=0.6", "number of elements"),
        ("bpfo=3.58,bpfi=5.42,ftf=1.9", "Leave ftf out"),
        ("bpfo=3.58,bpfi=5.42,bsf=58", "Leave bsf out"),
        ("balls=9,ball=0.3126,pitch=39.04", "same unit"),
        ("balls=9,ball=7.94,pitch=1.537", "same unit"),
        ("balls=9,ball=7.94,pitch=19.52", "do not fit"),
        ("balls=9,ball=7.94,pitch=39.04,angle=120", "contact angle"),
        ("bpfo=3.58", "bpfo and bpfi"),
        ("6205,bpfo=3.58,bpfi=5.42", "Cannot read"),
        ({"designation": "6205", "rotating": "both"}, "no ring"),
        ({"bpfo": "high", "bpfi": 5}, "must be a number"),
    ],
)
def test_what_no_bearing_can_be_is_refused(typed, cause):
    with pytest.raises(BrinellError, match=cause):
        bearings_of(typed)


@given(st.integers(6, 40), st.floats(0.4, 0.95))
def test_spin_and_cage_follow_from_the_race_orders(balls, fill):
    full = Geometry(balls, math.sin(fill * math.pi / balls), 1).orders
    assert astuple(orders_of({"bpfo": full.bpfo, "bpfi": full.bpfi})) == pytest.approx(
        astuple(full)
    )


def test_a_doubled_spin_is_halved():
    with pytest.warns(BrinellWarning, match="twice the spin"):
        assert orders_of("bpfo=3.58,bpfi=5.42,bsf=4.71,ftf=0.40").bsf == 2.355


def test_a_planets_orders_are_taken_as_they_are():
    assert astuple(orders_of("bpfo=10.24,bpfi=13.04,bsf=2.365,ftf=1.12")) == (
        10.24,
        13.04,
        2.365,
        1.12,
    )


@pytest.mark.parametrize("typed", ["SKF 6205,rotating=outer", "bpfo=3.585,bpfi=5.415,ftf=0.6017"])
def test_a_turning_outer_ring_speeds_the_cage_and_takes_the_sidebands(typed):
    (bearing,) = bearings_of(typed)
    assert (bearing.orders.bpfo, bearing.orders.ftf) == pytest.approx((3.585, 0.6017), abs=1e-3)


@pytest.mark.parametrize(
    ("state", "labels"),
    [
        ("normal", ["OK", "healthy_20_0", "Normal bearing", "no fault", "fault-free", "undamaged"]),
        ("normal", ["healthy ball bearing"]),
        ("fault", ["not_ok", "not healthy", "NotOK", "NOK", "unhealthy", "non-normal", "no good"]),
        ("outer", ["OR007", "Outer race fault", "DE_or_014", "outer race, ball bearing"]),
        ("inner+outer", ["outer+inner"]),
        (None, ["K003", "not inner", "ball or cage", "almost ok", "good shaft, bad bearing", "1"]),
    ],
)
def test_what_labels_mean(state, labels):
    assert [state_of(label) for label in labels] == [state] * len(labels)
