"""The whole machine's findings, on signals that are made by hand."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import signal

import brinell
from brinell import BrinellError, Channel, Machine, Recording, Sensor, Shaft
from brinell.simulation.rig import TROUBLES
from tests.helpers.signals import (
    HEALTHY,
    OUTER,
    RATE,
    RPM,
    TIME,
    diagnose,
    shaking,
    simulated,
    struck,
    write_wav,
)

PUMP = Machine([Shaft("pump", ["6205"], vanes=7)])
FAN = Machine(
    [
        Shaft("motor", ["6205"]),
        Shaft("fan", driven_by="motor", pulleys=(140, 250), belt_length=1900),
    ]
)
GEARBOX = Machine([Shaft("in", ["6205"]), Shaft("out", driven_by="in", teeth=(22, 47))])
LAPS, OUT = np.pi * 140 / 1900 * 0.99, 22 / 47


def judged(samples, **options):
    return brinell.diagnose(samples, **{"rate": RATE, "rpm": RPM, "unit": "g", **options})


def faults(found):
    return [finding.fault for finding in found.findings]


@pytest.mark.parametrize("rpm", [60, 120, 300, 599, 600, 610, 750, 1480, 6000])
def test_the_band_holds_the_shafts_line_at_any_speed(rpm):
    seconds = max(12 * 60 / rpm, 2)
    (levels,) = judged(shaking({1: 6}, rpm=rpm, seconds=seconds, noise=1e-5), rpm=rpm).overall
    assert levels.velocity == pytest.approx(6, rel=0.03)
    assert levels.zone == (None if rpm < 120 else "D")


def test_there_is_no_zone_above_the_standards_speeds():
    assert judged(shaking({1: 6}, rpm=36_000), rpm=36_000).overall[0].zone is None


def test_a_class_that_is_not_given_is_assumed_openly():
    assumed, known = (
        judged(shaking({1: 4}), bearing=6205, machine=m) for m in (None, "large-rigid")
    )
    assert (assumed.condition, known.condition) == ("plan", "good")
    assert "zone C (medium-rigid, assumed)" in str(assumed) and "zone B (large-rigid)" in str(known)


@pytest.mark.parametrize(
    ("tones", "machine", "fault", "part"),
    [
        ({1: 11, 2: 0.8}, None, "unbalance", "main shaft"),
        ({1: 3, 2: 4, 3: 1}, None, "misalignment", "main shaft"),
        ({n: 3 / n**0.5 for n in range(1, 9)}, None, "looseness", "main shaft"),
        ({0.5: 1.5, 1: 3, 1.5: 1, 2: 1}, None, "looseness", "main shaft"),
        ({1: 1, 7: 5, 14: 1}, PUMP, "flow", "vanes"),
        ({1: 1, LAPS: 1.5, 2 * LAPS: 3, 3 * LAPS: 1}, FAN, "belt", "belt"),
        ({1: 1, 0.56 * 0.988: 6}, FAN, "unbalance", "fan shaft"),
        (
            {1: 1, 22: 1} | {22 + n * OUT: 0.5 for n in (-2, -1, 1, 2)},
            GEARBOX,
            "gear",
            "gear on the out",
        ),
        ({1: 1, 100 / (RPM / 60): 4}, Machine(poles=4), "stator", "motor"),
    ],
)
@pytest.mark.parametrize("error", [1, 1.02])
def test_an_everyday_fault_is_named_with_its_part(tones, machine, fault, part, error):
    found = judged(shaking(tones), machine=machine, rpm=error * RPM)
    assert faults(found)[0] == fault and part in found.findings[0].component
    assert found.condition != "good" and found.action == found.findings[0].action


@pytest.mark.parametrize("machine", [PUMP, FAN, GEARBOX])
def test_a_sound_machine_in_zone_b_has_no_finding(machine):
    tones = {1: 2.2, 2: 0.7, 3: 0.3, 7: 0.6, 22: 0.4, 22 + OUT: 0.05, LAPS: 0.2}
    found = judged(shaking(tones), machine=machine)
    assert (found.condition, found.findings, found.worst_levels.zone) == ("good", (), "B")


@pytest.mark.parametrize(
    ("axial", "fault", "rival"),
    [(5, "misalignment", "a bent shaft"), (1, "unbalance", "a resonance")],
)
def test_an_axial_sensor_tells_misalignment_from_unbalance(axial, fault, rival):
    sensors = [Sensor("h", direction="horizontal"), Sensor("a", direction="axial")]
    channels = (Channel(n, shaking({1: v}), RATE, unit="g") for n, v in (("h", 6), ("a", axial)))
    (finding,) = brinell.diagnose(
        Recording(tuple(channels)), rpm=RPM, machine=Machine(sensors=sensors)
    ).findings
    assert (finding.fault, rival in finding.rivals, "phase" in finding.check) == (fault, True, True)


@settings(max_examples=15)
@given(st.floats(2.9, 40), st.floats(0.2, 20))
def test_zone_c_or_d_is_never_good_whatever_the_order(velocity, order):
    found = judged(shaking({1: 0.5, order + 0.5: velocity}), bearing=6205)
    zone = found.worst_levels.zone
    assert zone not in ("C", "D") or found.condition == {"C": "plan", "D": "act"}[zone]


def test_severity_grows_with_the_level():
    unbalance = [judged(shaking({1: v})).findings[0].severity for v in (2.75, 3.1, 4.1, 11)]
    impacts = [
        diagnose(peak * struck(88.43, level=40) / 40, unit="g", machine=None)
        for peak in (0.5, 3, 30)
    ]
    assert unbalance == [1, 2, 3, 4]
    assert [d.judgement.findings[0].severity for d in impacts] == [2, 3, 4]
    assert len({d.judgement.findings[0].action for d in impacts}) == 3


def hiss(low, high, level):
    band = signal.butter(4, (low, high), "bandpass", fs=RATE, output="sos")
    noise = signal.sosfilt(band, np.random.default_rng(3).normal(size=len(TIME)))
    return shaking({1: 1, 2: 0.3}) + level * noise / noise.std()


@pytest.mark.parametrize(
    ("band", "machine", "named"),
    [
        ((3000, 6000), None, "roughness"),
        ((3000, 6000), PUMP, "roughness"),
        ((700, 2500), PUMP, "flow"),
    ],
)
def test_loud_noise_is_a_rough_bearing_or_cavitation(band, machine, named):
    found = judged(hiss(*band, 2), machine=machine or Machine([Shaft(bearings=[6205])]))
    assert (faults(found), found.verdict, found.condition) == ([named], "uncertain", "plan")
    assert found.findings[0].rivals and "Grease" in found.findings[0].check


def currents(*, backward=0.0, sidebands=0.0, seconds=8, rpm=1460):
    times = np.arange(seconds * 2000) / 2000
    angles, shifts = 2 * np.pi * 50 * times, 2 * np.pi / 3 * np.arange(3)[:, None]
    swell = 1 + 2 * sidebands * np.cos(2 * np.pi * 100 * (1 - rpm / 1500) * times)
    waves = swell * np.cos(angles - shifts) + backward * np.cos(angles + shifts + 1)
    waves += np.random.default_rng(0).normal(0, 0.005, waves.shape)
    return Recording(tuple(Channel(f"i{n}", w, 2000, "current", "A") for n, w in enumerate(waves)))


@pytest.mark.parametrize(
    ("options", "found"),
    [
        ({"backward": 0.03, "sidebands": 0.002}, []),
        ({"backward": 0.15}, [("stator", 3)]),
        ({"sidebands": 10 ** (-39 / 20)}, [("rotor-bar", 2)]),
        ({"sidebands": 10 ** (-28 / 20)}, [("rotor-bar", 4)]),
    ],
)
@pytest.mark.parametrize("order", [[0, 1, 2], [2, 1, 0]])
def test_the_current_alone_shows_rotor_bars_and_shorted_turns(options, found, order):
    phases = currents(**options).channels
    diagnosis = brinell.diagnose(Recording(tuple(phases[n] for n in order)))
    assert [(f.fault, f.severity) for f in diagnosis.findings] == found
    assert diagnosis.condition != "good"


def test_a_reversed_clamp_is_no_stator_fault():
    first, *others = currents().channels
    turned = Channel("i0", -first.samples, first.rate, "current", "A")
    assert not brinell.diagnose(Recording((turned, *others))).findings


SOUND = {1: 1, 2: 0.3}


@pytest.mark.parametrize(
    ("samples", "found"),
    [
        (shaking(SOUND, seed=1), []),
        (shaking({1: 1.6, 2: 0.3}, seed=1), []),
        (shaking({1: 3, 2: 0.3}), ["unbalance"]),
        (shaking({1: 1.1, 2: 1.2}), ["misalignment"]),
        (shaking(SOUND | {13.3: 0.5}), ["changed"]),
        (shaking(SOUND) / 10, ["changed"]),
        (hiss(3000, 6000, 0.3), ["roughness"]),
    ],
)
def test_a_reference_needs_no_unit_or_bearing(samples, found):
    diagnosis = brinell.diagnose(7 * samples, rate=RATE, rpm=RPM, reference=7 * shaking(SOUND))
    assert faults(diagnosis) == found and (diagnosis.condition == "good") == (not found)
    assert all("its reference" in finding.observed for finding in diagnosis.findings)


def test_several_references_teach_their_scatter(tmp_path):
    for number, size in enumerate((0.5, 0.8, 1, 1.3, 2)):
        write_wav(tmp_path / f"{number}.wav", shaking({1: size}, seed=number))
    alone, together = (
        diagnose(shaking({1: 2.6}), reference=given) for given in (tmp_path / "2.wav", tmp_path)
    )
    assert (faults(alone), faults(together)) == (["unbalance"], [])


def test_only_a_reference_at_a_like_speed_is_used():
    def at(rpm, size):
        return Recording((Channel("x", shaking({1: size}, rpm=rpm), RATE),), rpm=rpm)

    references = [at(1000, 0.3), at(1500, 1)]
    assert not brinell.diagnose(at(1450, 1), reference=references).findings
    far = brinell.diagnose(at(2900, 9), reference=references)
    assert not far.findings and "nearest reference is at 1500 rpm" in far.notes[0]


def test_a_reference_in_another_unit_or_at_another_rate():
    now = Recording((Channel("x", shaking(SOUND), RATE, unit="g"),), rpm=RPM)
    slower = 9.80665 * signal.resample_poly(shaking(SOUND, seed=1), 1, 2)
    assert not brinell.diagnose(
        now, reference=Recording((Channel("y", slower, RATE / 2, unit="m/s2"),), rpm=RPM)
    ).findings
    with pytest.raises(BrinellError, match="g and no stated unit"):
        brinell.diagnose(now, reference=Recording((Channel("x", slower, RATE / 2),), rpm=RPM))


@pytest.mark.parametrize(
    ("reference", "why"),
    [
        (np.zeros(RATE), "cannot serve"),
        (HEALTHY.clip(-1, 1), "cannot serve.*clipped"),
        ([], "empty list"),
        ("gone.wav", "no such file"),
    ],
)
def test_a_reference_that_cannot_serve_is_refused(reference, why):
    with pytest.raises(BrinellError, match=why):
        diagnose(HEALTHY, reference=reference)


def test_a_reference_raises_a_bearings_severity():
    alone, compared = (diagnose(OUTER * 20, reference=given) for given in (None, HEALTHY))
    assert "times its reference" in compared.judgement.findings[0].observed
    assert compared.judgement.findings[0].severity == max(alone.findings[0].severity, 3)


def test_a_trend_raises_an_alarm_on_a_change_from_its_reference(tmp_path):
    for number in range(5):
        write_wav(tmp_path / f"now/{number}.wav", shaking({1: 6}, seed=number))
    reference = write_wav(tmp_path / "a.wav", shaking(SOUND))
    found = brinell.trend(tmp_path / "now", rpm=RPM, reference=reference, jobs=1)
    assert [(event.event, event.verdict) for event in found.events] == [("alarm", "unbalance")]
    assert str(found).startswith("Condition: plan.")


@pytest.mark.parametrize(("limit", "condition"), [(9, "good"), (0.04, "unknown")])
def test_a_reference_does_not_vouch_for_a_clipped_trend(tmp_path, limit, condition):
    write_wav(tmp_path / "now/1.wav", shaking(SOUND).clip(-limit, limit))
    reference = write_wav(tmp_path / "a.wav", shaking(SOUND))
    assert brinell.trend(tmp_path / "now", rpm=RPM, reference=reference).condition == condition


@pytest.mark.parametrize("lack", ["revolutions", "bandwidth", "calm"])
def test_a_reference_does_not_vouch_for_what_could_hide_a_fault(lack):
    def recorded(samples, rate=RATE):
        return Recording((Channel("x", samples, rate),), rpm=RPM)

    now = reference = shaking(SOUND)
    if lack == "calm":
        now = reference = now + 0.02 * struck(1.37 * RPM / 60)
    now = recorded(now[: 6 * 60 * RATE // RPM] if lack == "revolutions" else now)
    slower = (signal.resample_poly(reference, 1, 8), RATE / 8)
    reference = recorded(*slower) if lack == "bandwidth" else recorded(reference)
    assert brinell.diagnose(now, reference=reference).condition == "unknown"


def test_a_standing_unbalance_does_not_explain_a_rise_in_noise():
    found = judged(shaking({1: 5}, noise=0.2), reference=shaking({1: 5}, noise=0.02, seed=1))
    assert {f.fault: f.severity for f in found.findings}["roughness"] >= 3


def test_each_simulated_fault_is_named_first(tmp_path):
    manifest = brinell.simulate(tmp_path / "sim", labels=TROUBLES, bearings=1, rpm=RPM)
    named_as = {"tooth": "gear", "vanes": "flow", "cavitation": "flow"}
    found = [faults(diagnosis)[0] for diagnosis in brinell.diagnose(manifest, jobs=1)]
    assert found == [named_as.get(label, label) for label in TROUBLES]


def test_simulated_sound_machines_have_no_finding():
    found = (
        brinell.diagnose(simulated("normal", seed, current=True), bearing=6205)
        for seed in range(20)
    )
    assert not [finding for diagnosis in found for finding in diagnosis.of_machine]


def test_loud_noise_is_found_in_a_snapshot_of_three_revolutions():
    quiet, loud = (shaking({1: 1}, noise=noise, seconds=0.12) for noise in (0.1, 8))
    assert not diagnose(quiet, unit="g").findings
    assert [(f.fault, f.severity) for f in diagnose(loud, unit="g").findings] == [("roughness", 4)]


@pytest.mark.parametrize("seed", range(4))
def test_a_wreck_is_never_too_weak_to_be_sure(seed):
    rings = struck(3.585 * RPM / 60, level=1000, seed=seed)[: 2 * RATE]
    samples = shaking({1: 1, 2: 0.2, 3: 0.1}, seconds=2, seed=seed) + 30 * rings / rings.max()
    found = diagnose(samples, unit="g")
    assert (found.verdict, found.condition) == ("outer", "act")
