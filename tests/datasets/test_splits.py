import itertools

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from brinell import BrinellError
from brinell.datasets import SPLITS, Member, make_split

WINDOW = 100


@st.composite
def data_sets(draw):
    members = []
    for label in "abc"[: draw(st.integers(2, 3))]:
        for number in range(draw(st.integers(2, 7))):
            # A bearing may be healthy in one recording and damaged in another.
            bearing = f"{draw(st.sampled_from([label, 'shared']))}{draw(st.integers(0, 3))}"
            length, condition = draw(st.integers(WINDOW, 40 * WINDOW)), draw(st.sampled_from("xyz"))
            members.append(Member(f"{label}{number}", label, length, bearing, condition))
    return members


@pytest.mark.parametrize("name", [None, *SPLITS])
@given(members=data_sets(), seed=st.integers(0, 99), per_class=st.sampled_from([None, 10]))
def test_nothing_is_on_two_sides(name, members, seed, per_class):
    try:
        split = make_split(members, window=WINDOW, name=name, seed=seed, per_class=per_class)
    except BrinellError:
        assume(False)
    parts = (split.train, split.validation, split.test)
    owners = [np.full(member.length, -1) for member in members]
    for number, part in enumerate(parts):
        for recording, start, stop in part.spans:
            assert 0 <= start < stop <= members[recording].length
            assert (owners[recording][start:stop] == -1).all()
            owners[recording][start:stop] = number
        for recording, start in part.windows:
            assert (owners[recording][start : start + WINDOW] == number).sum() == WINDOW
        assert {members[r].label for r, _ in part.windows} == {m.label for m in members}
    if split.name in ("bearing", "condition"):
        train, validation, test = (
            {getattr(members[span.recording], split.name) for span in part.spans} for part in parts
        )
        assert not test & (train | validation)
    if split.name != "random":
        for one, other in itertools.combinations([s for part in parts for s in part.spans], 2):
            if one.recording == other.recording:
                assert max(one.start, other.start) - min(one.stop, other.stop) >= WINDOW


def grid(bearings, conditions):
    return [
        Member("file", label, 200 * WINDOW, f"{label}{bearing}", f"load{condition}")
        for label, bearing, condition in itertools.product("ab", range(bearings), range(conditions))
    ]


@pytest.mark.parametrize(
    ("bearings", "conditions", "name"), [(2, 2, "bearing"), (1, 2, "condition"), (1, 1, "time")]
)
def test_the_default_is_the_strictest(bearings, conditions, name):
    assert make_split(grid(bearings, conditions), window=WINDOW).name == name


@pytest.mark.parametrize("name", ["time", "random"])
def test_a_hundred_windows_a_class_part_three_to_one(name):
    split = make_split(grid(1, 1), window=WINDOW, per_class=100, name=name)
    assert [len(p.windows) for p in (split.train, split.validation, split.test)] == [130, 20, 50]


def test_an_impossible_split_names_the_class():
    with pytest.raises(BrinellError, match="class a has 1 bearing_id"):
        make_split(grid(1, 2), window=WINDOW, name="bearing")
