import numpy as np
import pytest

import brinell
from brinell import Channel, Machine, Recording, Sensor, Shaft
from tests.helpers.signals import (
    DRUM_OUTER,
    HEALTHY,
    HOIST,
    OUTER,
    RATE,
    RPM,
    TIME,
    diagnose,
    struck,
    write_wav,
)


@pytest.fixture
def hoist(tmp_path):
    (tmp_path / "hoist.toml").write_text(
        HOIST.replace('iso_class = "medium-rigid"\nunit = "g"', "")
    )
    return tmp_path / "hoist.toml"


@pytest.mark.parametrize(("samples", "shaft"), [(OUTER, "motor"), (DRUM_OUTER, "drum")])
def test_a_finding_names_the_bearing_and_its_shaft(hoist, tmp_path, command, samples, shaft):
    file = write_wav(tmp_path / "a.wav", samples)
    (found,) = command("diagnose", file, "--machine", hoist, "--json").lines
    (finding,) = found["findings"]
    assert (found["condition"], found["verdict"], finding["fault"]) == ("plan", "outer", "outer")
    assert shaft in finding["component"] and finding["action"] and finding["severity"] in (2, 3)


def test_a_sound_machine_is_good(hoist):
    found = brinell.diagnose(HEALTHY, rate=RATE, machine=hoist)
    assert (found.condition, found.verdict, found.findings) == ("good", "normal", ())


def test_a_known_line_is_labelled_and_is_no_evidence():
    # The seventh harmonic of this shaft falls on the 6205's outer race order.
    ratio = 3.585 / 7
    gearbox = Machine([Shaft("in", ["6205"]), Shaft("out", driven_by="in", ratio=ratio)], rpm=RPM)
    found = brinell.diagnose(struck(ratio * RPM / 60, level=20), rate=RATE, machine=gearbox)
    assert found.state != "fault"
    assert dict(found.physical.machine_lines)["out shaft"] == pytest.approx(ratio * RPM / 60, 2e-3)
    assert "Out shaft" in [trace.name for trace in found.plot().data]


def test_a_gear_that_knocks_once_a_turn_has_a_cracked_tooth():
    wheel = Shaft("out", driven_by="in", teeth=(22, 45))
    gearbox = Machine([Shaft("in", ["6205"]), wheel], rpm=RPM)
    found = brinell.diagnose(struck(22 / 45 * RPM / 60, level=30), rate=RATE, machine=gearbox)
    assert [(f.fault, f.shaft) for f in found.findings] == [("gear", "out")]
    assert found.state != "fault" and found.condition == "plan"


def test_a_shaft_that_has_hardly_turned_keeps_the_machine_from_being_good():
    slow = Shaft("drum", ["6203"], driven_by="motor", ratio=0.02)
    found = brinell.diagnose(
        HEALTHY, rate=RATE, machine=Machine([Shaft("motor", [6205]), slow], rpm=RPM)
    )
    assert found.condition == "unknown" and "drum" in found.reason


def test_a_thrust_bearing_is_damaged_on_either_race():
    found = diagnose(struck(7.5 * RPM / 60), bearing="balls=15,ball=7,pitch=40,angle=90")
    assert (found.verdict, found.condition) == ("uncertain", "plan")
    assert {finding.fault for finding in found.findings} == {"inner", "outer"}


def test_two_bearings_that_fit_the_same_lines_are_both_named():
    twin = Shaft("twin", ["6205"], driven_by="motor", ratio=1)
    found = brinell.diagnose(
        OUTER, rate=RATE, machine=Machine([Shaft("motor", [6205]), twin], rpm=RPM)
    )
    (finding,) = found.findings
    assert finding.component == "bearing 6205 on the motor shaft or bearing 6205 on the twin shaft"
    assert (found.condition, found.verdict, finding.shaft) == ("plan", "outer", None)


def test_a_recordings_own_speed_goes_before_the_machines():
    machine = Machine([Shaft(bearings=[6205])], rpm=(300, 1500))
    found = [brinell.diagnose(OUTER, rate=RATE, rpm=rpm, machine=machine) for rpm in (RPM, None)]
    assert [(f.verdict, f.speed.source) for f in found] == [
        ("outer", "given"),
        ("outer", "vibration"),
    ]


def test_a_channel_that_the_machine_does_not_list_is_left_out_openly():
    recording = Recording((Channel("de", HEALTHY, RATE), Channel("spare", OUTER, RATE)))
    machine = Machine([Shaft(bearings=[6205])], [Sensor("DE")], rpm=RPM)
    found = brinell.diagnose(recording, machine=machine)
    assert found.verdict == "normal" and "spare" in found.notes[0]


def test_neither_a_dead_sensor_nor_a_high_zone_is_good():
    found = diagnose(np.array([HEALTHY, np.ones(len(TIME))]))
    assert (found.condition, found.findings[0].fault) == ("unknown", "sensor")
    loud = diagnose(HEALTHY / 4, unit="g", machine="medium-rigid")
    assert (loud.verdict, loud.overall[0].zone, loud.condition) == ("normal", "D", "act")


def test_the_main_job_on_cwru(real, tmp_path, command):
    (tmp_path / "rig.toml").write_text(
        'poles = 4\n[[shafts]]\nname = "motor"\nbearings = ["SKF 6205", "SKF 6203"]\n'
    )
    options = ("--rate", 12_000, "--machine", tmp_path / "rig.toml", "--json")
    (found,) = command("diagnose", real / "cwru/105.mat", *options).lines
    assert (found["condition"], found["verdict"]) == ("plan", "inner")
    assert found["findings"][0]["component"] == "bearing SKF 6205 on the motor shaft"
    assert [e["fault"] for e in found["physical"]["evidence"] if e["is_suspect"]] == ["inner"]
