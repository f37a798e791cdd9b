"""The rules, on made-up measurements. `test_trend.py` tries them on signals."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from brinell.monitoring.status import status_of
from brinell.monitoring.tracking import (
    AlarmRules,
    Measurement,
    Repair,
    Sign,
    Snapshot,
    Tracker,
    Watching,
)

HOUR, DAY = 3600, 86_400
NOISE = (-60.0,) * 48


def sensor(level=1.0, fault=None, strength=0.8, severity=2, **changes):
    usual = {"condition": "good", "turning": 2, "strengths": {}, "is_still": level < 1e-3}
    if fault:
        usual |= {"faults": (fault,), "strengths": {fault: strength}, "condition": "plan"}
        usual["signs"] = {fault: Sign(fault=fault, severity=severity)}
    return Measurement(level=level, top_hertz=1, **{"spectrum": ()} | usual | changes)


def doubted(level=1.0, **changes):
    return sensor(level, condition="unknown", doubt="Check the speed.", turning=0, **changes)


class Life:
    """A tracker that is stored and opened again after each snapshot."""

    def __init__(self, healthy=12, *, step=HOUR, sensors="a", **watching):
        self.tracker, self.watching, self.step = Tracker(), Watching(**watching), step
        self.time = 1.7e9
        self.go(healthy, **dict.fromkeys(sensors, sensor()))

    def go(self, count, *, rpm=1500, is_driven=False, **sensors):
        """The events, each with its snapshot's place in this stretch."""
        found = []
        for number in range(count):
            self.time += self.step
            snapshot = Snapshot(
                name="", time=self.time, rpm=rpm, sensors=sensors, is_driven=is_driven
            )
            events = self.tracker.listen(self.watching, self.time)
            events += self.tracker.update(snapshot, self.watching)
            found += [(number, e.event, e.channel, e.verdict) for e in events]
            self.tracker = Tracker.model_validate_json(self.tracker.model_dump_json())
        return found

    @property
    def shown(self):
        return self.tracker.condition, self.tracker.state

    @property
    def words(self):
        return " ".join(status_of(self.tracker, self.watching, self.time).lines)


def test_an_alarm_needs_persistence():
    life, faulty = Life(), sensor(1, "outer")
    assert life.shown == ("good", "normal")
    for count, seen in ((2, faulty), (3, sensor()), (2, sensor(9)), (9, sensor())):
        assert life.go(count, a=seen) == []
    assert life.go(2, a=faulty) + life.go(1, a=sensor()) == []
    assert life.go(20, a=faulty) == [(0, "alarm", "a", "outer")]


def test_a_level_alarm_clears_with_hysteresis():
    life = Life()
    assert life.go(3, a=sensor(3)) == [(2, "alarm", "a", "uncertain")]
    assert life.go(30, a=sensor(1.6)) + life.go(5, a=sensor(1.1)) + life.go(3, a=sensor(3)) == []
    assert life.go(12, a=sensor(1.1)) == [(11, "cleared", "a", "uncertain")]


def test_a_level_alarm_that_gets_a_name_stays_one_alarm_and_says_so():
    life = Life()
    life.go(5, a=sensor(3))
    assert life.go(9, a=sensor(3, "inner")) == [(2, "worse", "a", "inner")]
    assert list(life.tracker.watches["a"].alarms) == ["inner"]


@pytest.mark.parametrize(
    "stopped", [{"a": sensor(1e-4)}, {"a": doubted(0.05)}, {"a": sensor(), "rpm": 0}]
)
def test_a_stop_neither_clears_nor_raises_again(stopped):
    life = Life()
    life.go(3, a=sensor(2, "outer"))
    assert life.go(30, **stopped) == [(0, "stopped", None, "uncertain")]
    assert life.go(5, a=sensor(2, "outer")) == [(0, "running", None, "uncertain")]


def test_a_stopped_machine_stays_good_only_if_its_speed_and_its_level_agree():
    for rpm, level, condition in ((0, 0.05, "good"), (1500, 0.05, "unknown"), (0, 1, "unknown")):
        life = Life()
        life.go(3, a=doubted(level), rpm=rpm)
        assert life.shown == (condition, "stopped")


def test_a_neighbours_fault_is_the_neighbours_but_its_own_is_its_own():
    life, loud = Life(sensors="ab"), sensor(3.5, "outer")
    assert life.go(9, a=sensor(2.2, "outer", 0.4), b=loud) == [(2, "alarm", "b", "outer")]
    assert life.go(5, a=sensor(3, "inner"), b=loud) == [(2, "alarm", "a", "inner")]


def test_a_shaking_machine_has_one_alarm_and_its_worst_axis_grades_it():
    life = Life(sensors="ab")
    assert len(life.go(5, a=sensor(1, "unbalance", 0), b=sensor(1, "unbalance", 0))) == 1
    found = life.go(3, a=sensor(1, "unbalance", 0), b=sensor(1, "unbalance", 0, severity=4))
    assert (found, life.shown) == ([(0, "worse", "a", "unbalance")], ("act", "alarm"))


def test_loud_noise_has_its_own_alarm_beside_unbalance():
    life = Life(0)
    life.go(12, a=sensor(bands={"high": 1}))
    life.go(4, a=sensor(2.2, "unbalance", 0, bands={"high": 2.2}))
    assert list(life.tracker.watches["a"].alarms) == ["unbalance"]
    assert life.go(4, a=sensor(6, "unbalance", 0, bands={"high": 9})) == [
        (0, "alarm", "a", "uncertain")
    ]


def test_each_speed_has_its_baseline():
    life = Life()
    assert life.go(30, a=sensor(4), rpm=2400) == []
    assert life.go(3, a=sensor(3), rpm=1480) == [(2, "alarm", "a", "uncertain")]


def test_a_baseline_is_usable_after_three_visits():
    life = Life(2, step=30 * DAY)
    assert life.shown == ("good", "learning")
    life.go(1, a=sensor())
    assert life.shown == ("good", "normal")
    assert life.go(3, a=sensor(2.2)) == [(2, "alarm", "a", "uncertain")]


@pytest.mark.parametrize("growth", [1.1, 1.2, 1.5])
def test_a_baseline_never_learns_a_rise(growth):
    life, levels = Life(3), growth ** np.arange(1, 30)
    first = next(level for level in levels if life.go(1, a=sensor(level)))
    assert first < 2.5 * growth**3


@pytest.mark.parametrize("seed", range(8))
def test_a_level_that_wanders_raises_no_alarm(seed):
    life, levels = Life(0), np.random.default_rng(seed).lognormal(0, 0.2, 150)
    assert not [event for level in levels for event in life.go(1, a=sensor(level))]


def test_a_severe_finding_alarms_at_once_and_each_step_of_severity_is_told():
    life = Life()
    assert life.go(1, a=sensor(1, "outer", severity=3)) == [(0, "alarm", "a", "outer")]
    assert life.go(3, a=sensor(1, "outer", severity=2)) == []
    assert life.go(3, a=sensor(1, "outer", severity=4)) == [(0, "worse", "a", "outer")]


def test_growth_alone_makes_an_alarm_worse():
    life = Life()
    found = [life.go(4, a=sensor(level, "outer")) for level in (1, 3, 5, 20)]
    assert [[event[1] for event in stretch] for stretch in found] == [
        ["alarm"],
        [],
        ["worse"],
        ["worse"],
    ]


def test_a_large_rise_alarms_at_once_where_visits_are_rare():
    assert Life(5, step=30 * DAY).go(1, a=sensor(30)) == [(0, "alarm", "a", "uncertain")]


@pytest.mark.parametrize("running", [sensor(1), doubted(1)])
@pytest.mark.parametrize("stopped", [1, 8, 30])
def test_a_record_that_starts_on_a_stopped_machine(running, stopped):
    life = Life(0)
    life.go(stopped, a=doubted(0.02, spectrum=NOISE))
    assert "alarm" not in [event[1] for event in life.go(20, a=running)]
    assert (2, "alarm", "a", "uncertain") in life.go(3, a=sensor(3))


def test_a_record_that_starts_on_a_damaged_bearing_tells_its_growth():
    life = Life(0)
    assert life.go(4, a=sensor(1, "outer")) == [(2, "alarm", "a", "outer")]
    assert life.go(2, a=sensor(5, "outer")) == [(0, "worse", "a", "outer")]
    assert "No healthy baseline is known. The level is 5.0 times what it was at first" in life.words
    assert life.go(20, a=sensor(0.1)) == [(11, "cleared", "a", "outer")]
    assert life.shown == ("good", "normal")


def test_a_faults_alarm_clears_on_its_own_evidence():
    life = Life()
    life.go(3, a=sensor(3, "outer"))
    assert life.go(20, a=doubted(1.5)) == []
    assert life.go(12, a=sensor(1.5)) == [(11, "cleared", "a", "outer")]
    assert life.go(3, a=sensor(1.5, "outer")) == [(2, "alarm", "a", "outer")]


def test_a_worn_out_bearing_that_has_lost_its_lines_stays_in_alarm():
    life = Life()
    life.go(3, a=sensor(8, "outer"))
    assert life.go(30, a=sensor(8)) == []


def test_a_repair_closes_the_alarm_and_starts_a_baseline():
    life = Life()
    life.go(3, a=sensor(1, "outer"))
    event = life.tracker.repair(Repair(time=life.time + 1, by="Ann", note="New bearing"))
    assert (event.by, event.note, life.shown) == ("Ann", "New bearing", ("unknown", "unknown"))
    assert life.go(20, a=sensor(2.5)) == [] and life.shown == ("good", "normal")
    assert life.go(3, a=sensor(6)) == [(2, "alarm", "a", "uncertain")]


@pytest.mark.parametrize(
    ("rules", "seen", "first"),
    [
        ({"signs": 1}, sensor(1, "outer"), 0),
        ({"signs": 5, "among": 5, "at_once": 5}, sensor(1, "outer", severity=4), 4),
        ({"rise": 1.5}, sensor(1.6), 2),
        ({"level": 1.2}, sensor(1.3), 2),
        ({"velocity": 2}, sensor(velocity=2.1), 2),
        ({}, sensor(velocity=3, zone="C", iso_class="medium-rigid"), 2),
        ({"velocity": 4}, sensor(velocity=3, zone="C", iso_class="medium-rigid"), None),
        ({"ignore": ["flow"]}, sensor(1, "flow"), None),
    ],
)
def test_a_machines_own_rules(rules, seen, first):
    found = Life(alarms=AlarmRules(**rules)).go(9, a=seen)
    assert [event[0] for event in found] == [first] * (first is not None)


@pytest.mark.parametrize(
    ("seen", "first", "cause"),
    [
        ({"a": sensor(), "b": doubted(0)}, 0, "constant value"),
        ({"a": sensor(), "b": doubted(0.01)}, 0, "another sensor says"),
        ({"a": sensor(), "b": doubted()}, 5, "Check the speed"),
        ({"a": sensor()}, 2, "missing"),
    ],
)
def test_one_blind_sensor_makes_the_machine_unknown_until_it_is_back(seen, first, cause):
    life = Life(sensors="ab")
    assert life.go(20, **seen) == [(first, "sensor", "b", "sensor")]
    assert life.shown == ("unknown", "unknown") and cause in life.words
    assert life.go(3, a=sensor(), b=sensor()) == [(0, "running", "b", "uncertain")]
    assert life.shown == ("good", "normal")


def test_quiet_is_no_stop_where_the_speed_says_that_it_runs():
    life = Life()
    assert life.go(9, a=doubted(0.001), is_driven=True) == [(0, "sensor", "a", "sensor")]
    assert life.shown == ("unknown", "unknown")


def test_another_unit_is_no_fault_of_the_machine():
    life = Life(0)
    life.go(12, a=sensor(unit="g"))
    assert life.go(9, a=sensor(9.8, unit="m/s2")) == [(0, "sensor", "a", "sensor")]


def test_a_listed_sensor_that_never_sends_is_missed():
    life = Life(0)
    life.watching = Watching(sensors=("a", "b"))
    assert [event[1:3] for event in life.go(9, a=sensor())] == [("sensor", "b")]


def test_sensors_that_send_in_turn_stop_and_start_together():
    life, found = Life(0, step=HOUR / 2), []
    for level in [1] * 12 + [0.02] * 4 + [1] * 4:
        found += life.go(1, a=sensor(level)) + life.go(1, b=sensor(level))
    assert [event[1] for event in found] == ["stopped", "running"]


def test_silence_is_told_once_by_the_learned_or_the_given_interval():
    for life, hours in ((Life(), 3), (Life(interval="1 day"), 72)):
        assert life.tracker.listen(life.watching, life.time + hours * HOUR - 1) == []
        (event,) = life.tracker.listen(life.watching, life.time + 23 * DAY)
        assert "23 days" in event.reason and life.shown == ("unknown", "unknown")
        life.time += 23 * DAY
        assert life.go(3, a=sensor()) == [(0, "running", None, "uncertain")]
        assert life.tracker.interval(life.watching) == hours * HOUR / 3


def test_an_alarm_outlasts_silence():
    life = Life()
    life.go(3, a=sensor(1, "outer"))
    assert life.tracker.listen(life.watching, life.time + DAY) and life.shown == ("plan", "alarm")


def test_old_snapshots_do_not_clear_an_alarm():
    life = Life()
    life.go(5, a=sensor(1, "outer"))
    now = life.time
    for hours in range(100, 70, -1):
        old = Snapshot(name="", time=now - hours * HOUR, rpm=1500, sensors={"a": sensor()})
        assert life.tracker.update(old, life.watching, now=now) == []
    assert life.shown == ("plan", "alarm")


def test_scatter_in_a_young_baseline_does_not_hide_a_rise():
    life = Life(0, step=30 * DAY)
    for level in (1, 1.25, 0.9, 1.2, 0.85):
        life.go(1, a=sensor(level))
    assert life.go(3, a=sensor(3)) == [(2, "alarm", "a", "uncertain")]


def test_a_new_speed_hides_neither_damage_nor_a_cut_cable():
    assert Life().go(9, a=sensor(8), rpm=1300) == [(2, "alarm", "a", "uncertain")]
    assert Life().go(9, a=doubted(0.02), rpm=1300, is_driven=True) == [(0, "sensor", "a", "sensor")]


def test_without_any_verdict_a_jump_is_a_start_only_if_it_is_smooth():
    for kurtosis, kind in ((3, "running"), (20, "alarm")):
        life = Life(0)
        life.go(5, a=sensor(0.02, turning=0, spectrum=NOISE))
        later = (sensor(turning=0, kurtosis=kurtosis + n / 100) for n in range(5))
        assert [event[1] for one in later for event in life.go(1, a=one)] == [kind]


def test_sensors_need_not_be_equally_quiet_at_a_stop():
    assert [e[1] for e in Life(sensors="ab").go(5, a=doubted(0.1), b=doubted(0.25))] == ["stopped"]


def test_damage_counts_after_a_clock_was_set_back():
    life = Life(step=60)
    now = life.time + 60
    late = (
        Snapshot(name="", time=now - HOUR + n, rpm=1500, sensors={"a": sensor(1, "outer")})
        for n in range(3)
    )
    assert [e.event for one in late for e in life.tracker.update(one, life.watching, now=now)] == [
        "alarm"
    ]


def test_a_backlog_from_before_a_repair_is_no_baseline():
    life = Life()
    life.tracker.repair(Repair(time=life.time + 5.5 * HOUR))
    life.go(5, a=sensor(3))
    life.go(5, a=sensor())
    assert life.tracker.watches["a"].levels.rise == 1


STRETCH = st.tuples(
    st.integers(1, 14),
    st.sampled_from([None, 0, 700, 1500]),
    st.booleans(),
    st.dictionaries(
        st.sampled_from("ab"),
        st.builds(
            sensor,
            level=st.sampled_from([0, 1e-4, 0.05, 1, 1.5, 3, 30]),
            fault=st.sampled_from([None, None, "outer", "inner", "unbalance", "worn"]),
            severity=st.integers(1, 4),
            turning=st.integers(0, 2),
            bands=st.sampled_from([{}, {"velocity": 1, "shaft": 1}, {"high": 9, "velocity": 5}]),
        )
        | st.builds(doubted),
        min_size=1,
    ),
)


@settings(max_examples=150)
@given(st.lists(STRETCH, max_size=6), st.integers(0, 12))
def test_any_life_keeps_the_promises(stretches, healthy):
    life, active = Life(healthy), 0
    for count, rpm, is_driven, sensors in stretches:
        told = [
            event[1]
            for event in life.go(count, rpm=rpm, is_driven=is_driven and rpm != 0, **sensors)
        ]
        active += told.count("alarm") - told.count("cleared")
        assert active == sum(len(watch.alarms) for watch in life.tracker.watches.values())
        assert life.words and (life.shown[1] == "alarm") == bool(active)
        is_blind = any(one.level == 0 or (one.doubt and count > 2) for one in sensors.values())
        assert not (is_blind and rpm != 0 and life.shown[0] == "good")
