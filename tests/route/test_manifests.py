import pytest

import brinell
from brinell import BrinellError, BrinellWarning
from brinell.datasets import open_dataset
from tests.helpers.signals import DRUM_OUTER, HOIST, OUTER, RPM, write_wav

# Its inner race's order is the 6205's outer race's.
OTHER = "bpfo=2.415,bpfi=3.585"


@pytest.fixture
def listing(tmp_path):
    write_wav(tmp_path / "a.wav", OUTER)
    write_wav(tmp_path / "drum.wav", DRUM_OUTER)
    (tmp_path / "hoist.toml").write_text(HOIST)
    (tmp_path / "own.csv").write_text("designation,bpfo,bpfi\nXY 77,3.585,5.415\n")

    def written(text):
        (tmp_path / "list.csv").write_text(text)
        return tmp_path / "list.csv"

    return written


def test_rows_win_and_options_fill_empty_cells(listing):
    manifest = listing(
        f"path,bearing,bpfo,bpfi,rpm\na.wav,6205,,,{RPM}\na.wav,,3.585,5.415\na.wav\n"
    )
    found = brinell.diagnose(manifest, bearing=OTHER, rpm=RPM + 5)
    assert [d.machine.mounts[0].bearing.orders.bpfo for d in found] == pytest.approx(
        [3.585, 3.585, 2.415], abs=1e-3
    )
    assert [d.verdict for d in found[:2]] == ["outer", "outer"]
    assert [d.physical.given_rpm for d in found] == pytest.approx([RPM, RPM + 5, RPM + 5])


def test_a_rows_unknown_bearing_is_not_replaced_by_the_option(listing):
    with pytest.warns(BrinellWarning, match="line 2: .*9999"):
        (found,) = brinell.diagnose(listing("path,bearing\na.wav,9999\n"), bearing=OTHER, rpm=RPM)
    assert not found.machine.mounts


def test_a_rows_machine_file_wins_over_the_options(listing):
    manifest = listing("path,machine\ndrum.wav,hoist.toml\n")
    (found,) = brinell.diagnose(manifest, bearing=OTHER, rpm=900, machine="large-rigid")
    assert (found.judgement.findings[0].shaft, found.machine.iso_class) == ("drum", "medium-rigid")


def test_unit_and_machine_columns(listing):
    manifest = listing("path,unit,machine\na.wav,mm/s,Large-Rigid\na.wav,g,Pump 3\n")
    first, second = brinell.diagnose(manifest, bearing=6205, rpm=RPM, unit="m/s2")
    assert (first.overall[0].unit, first.overall[0].zone) == ("mm/s", "A")
    assert (second.overall[0].unit, second.to_dict()["machine"]) == ("g", "Pump 3")


def test_the_catalogue_reaches_rows_machine_files_and_training(listing, tmp_path):
    (tmp_path / "pump.toml").write_text("bearing = 'XY77'")
    manifest = listing("path,label,bearing,machine\na.wav,x,xy77-2RS\na.wav,x,,pump.toml\n")
    found = brinell.diagnose(manifest, rpm=RPM, catalogue=tmp_path / "own.csv")
    assert [diagnosis.verdict for diagnosis in found] == ["outer", "outer"]
    entries = open_dataset(manifest, catalogue=tmp_path / "own.csv").entries
    assert [entry.orders.bpfo for entry in entries] == [3.585, 3.585]


def test_swapped_orders_in_a_row_are_refused(listing):
    with pytest.raises(BrinellError, match=r"line 2: .*swapped"):
        brinell.diagnose(listing("path,bpfo,bpfi\na.wav,5.42,3.58\n"), rpm=RPM)


@pytest.mark.parametrize(
    "typed", [("--bearing", 6205, "--bearing", 6203), ("--bearing", "6203,6205")]
)
def test_several_bearings_are_all_searched(listing, tmp_path, command, typed):
    (found,) = command("diagnose", tmp_path / "a.wav", "--rpm", RPM, *typed, "--json").lines
    assert [f["component"] for f in found["findings"]] == ["bearing 6205 on the main shaft"]


def test_a_machine_cell_as_people_type_it(listing):
    manifest = listing("path,machine\na.wav,Medium Rigid\na.wav,hoist\n")
    with pytest.warns(BrinellWarning, match="write hoist.toml"):
        first, second = brinell.diagnose(manifest, bearing=6205, rpm=RPM, unit="g")
    assert (first.machine.iso_class, second.machine.name) == ("medium-rigid", "hoist")


def test_paths_and_units_alone_are_a_manifest(listing):
    (found,) = brinell.diagnose(listing("path,unit\na.wav,g\n"), bearing=6205, rpm=RPM)
    assert found.overall[0].unit == "g"


def test_a_state_that_calls_a_fault_sound_is_pointed_out(listing):
    with pytest.warns(BrinellWarning, match="'outer' is taken as a sound bearing"):
        open_dataset(listing("path,label,state\na.wav,outer,normal\n"))
