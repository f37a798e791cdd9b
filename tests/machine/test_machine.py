import math

import pytest

from brinell import BrinellError, Machine, Sensor, Shaft
from brinell.io.machine_file import installation_of

FAN = """
rpm = [300, 1500]
poles = 4
rate = 25600
[[shafts]]
name = "motor"
bearings = ["6205", "6203"]
[[shafts]]
name = "jack"
driven_by = "motor"
teeth = [23, 61]
[[shafts]]
name = "fan"
driven_by = "jack"
pulleys = [200, 100]
belt_length = 1500
vanes = 7
bearings = [{ designation = "SKF 6205", rotating = "outer" }]
[[sensors]]
name = "fan_h"
shaft = "fan"
direction = "Horizontal"
"""


def read(tmp_path, text):
    (tmp_path / "fan.toml").write_text(text)
    return installation_of(tmp_path / "fan.toml")


def test_speeds_bearings_and_lines_follow_from_the_file(tmp_path):
    found, jack = read(tmp_path, FAN), 23 / 61
    assert found.reading == {"rate": 25_600} and found.machine.sensor("FAN_H").shaft == "fan"
    assert [(mount.component, mount.ratio) for mount in found.machine.mounts] == [
        ("bearing 6205 on the motor shaft", 1),
        ("bearing 6203 on the motor shaft", 1),
        ("bearing SKF 6205 on the fan shaft", 2 * jack),
    ]
    assert {line.name: line.order for line in found.machine.known_lines} == pytest.approx(
        {
            "motor shaft": 1,
            "jack shaft": jack,
            "gear mesh of motor and jack": 23,
            "fan shaft": 2 * jack,
            "belt of fan": jack * math.pi * 200 / 1500,
            "vanes of fan": 14 * jack,
            "twice the supply frequency": 4,
        }
    )


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("poles = 4", "pole = 4", "pole: .*Did you mean poles"),
        ("poles = 4", "poles = 3", "pairs"),
        ("rate = 25600", "rate = '25k'", "rate is '25k'"),
        ("vanes = 7", "blades = 7", "shafts.2.blades: .*vanes"),
        ("[23, 61]", "[23, 0]", "shafts.1: teeth"),
        ("[23, 61]", "[23, 61]\nratio = 2", "exactly one"),
        ('driven_by = "motor"', 'driven_by = "fan"', "shafts.1.driven_by: .*before it"),
        ('name = "jack"', 'name = "Motor"', "twice"),
        ('shaft = "fan"', 'shaft = "fun"', "sensors.0.shaft: .*Did you mean fan"),
        ('shaft = "fan"', 'shaft = ["fan"]', "sensors.0.shaft: "),
        ('"6203"', '"9999"', "shafts.0.bearings: .*9999"),
        ("belt_length = 1500", "belt_length = 1.5", "same unit"),
        ("poles = 4", "bearing = 6205", "bearing: "),
        ("poles = 4", "poles =", "TOML"),
    ],
)
def test_an_error_names_the_file_and_the_key(tmp_path, old, new, message):
    with pytest.raises(BrinellError, match=f"fan.toml: .*{message}"):
        read(tmp_path, FAN.replace(old, new))


def test_a_sensor_with_a_bearing_of_its_own_sees_only_that_on_its_shaft():
    machine = Machine([Shaft(bearings=["6205"])], [Sensor("de"), Sensor("nde", bearing="6203")])
    assert [mount.bearing.name for mount in machine.mounts] == ["6205", "6203"]
    seen = [[m.bearing.name for m in machine.seen_from(name).mounts] for name in ("de", "nde")]
    assert seen == [["6205"], ["6203"]]
