import tracemalloc

import numpy as np
import pytest
import soundfile

import brinell
from brinell import BrinellError
from brinell.inference.calibration import fit_temperature, softmax
from tests.helpers.tones import RATE, tone

rng = np.random.default_rng(0)


@pytest.fixture(scope="module")
def model(tone_file):
    return brinell.load_model(tone_file)


def test_a_familiar_recording_is_answered(model):
    found = brinell.diagnose(tone("low", seed=4), rate=RATE, rpm=1450, model=model)
    assert (found.verdict, found.reason) == ("low", None) and found.confidence > 0.8


@pytest.mark.parametrize(
    ("signal", "rpm", "reason"),
    [
        (np.full(RATE, 0.3), None, "dead sensor"),
        (0.1 * rng.normal(size=RATE), None, "featureless noise"),
        (30 * tone("low"), None, "unlike the training data"),
        (tone("low"), 2500, "speed is outside"),
        (np.r_[tone("low")[:20_480], tone("high")[:20_480]], None, "cannot decide"),
    ],
)
def test_uncertain_with_the_reason(model, signal, rpm, reason):
    found = brinell.diagnose(signal, rate=RATE, rpm=rpm, model=model)
    assert found.verdict == "uncertain" and reason in found.reason


@pytest.mark.parametrize(
    ("signal", "cause"), [(tone("low")[:900], "shorter"), (np.r_[tone("low"), np.inf], "infinite")]
)
def test_bad_signals(model, signal, cause):
    with pytest.raises(BrinellError, match=cause):
        brinell.diagnose(signal, rate=RATE, model=model)


def test_calibration_finds_how_overconfident_logits_are():
    logits = 2 * rng.normal(size=(5000, 4))
    targets = (softmax(logits).cumsum(axis=1) > rng.random((5000, 1))).argmax(axis=1)
    assert fit_temperature(3 * logits, targets) == pytest.approx(3, rel=0.1)


def test_a_faultless_validation_part_does_not_give_certainty():
    logits = 5 * np.eye(2)[[0, 1] * 9]
    confidence = softmax(logits / fit_temperature(logits, np.array([0, 1] * 9))).max()
    assert confidence == pytest.approx(19 / 20, abs=0.01)


def test_memory_does_not_grow_with_the_files_length(model, tmp_path):
    peaks = []
    for seconds in (150, 600):
        soundfile.write(
            tmp_path / "a.wav", tone("low", seconds=seconds, rate=16_000), 16_000, "FLOAT"
        )
        tracemalloc.start()
        assert brinell.diagnose(tmp_path / "a.wav", model=model).verdict == "low"
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.2 * peaks[0]


def test_a_cwru_model_knows_its_own_rig(real, tmp_path):
    score = brinell.train(real / "cwru/ten-class.csv", tmp_path / "run", model="compact")
    assert score.accuracy >= 0.995 and score.uncertain <= 0.02
    noisy = brinell.evaluate(tmp_path / "run", snr=0)
    assert noisy.accuracy >= 0.98 and noisy.uncertain < 0.2
    model = brinell.load_model(tmp_path / "run")
    # Without their speeds, so that the signals alone must give them away.
    rigs = {"seu/*.npy": 5120, "hit-sm/*.mat": 51_200, "paderborn-vibration/*.npy": 64_000}
    verdicts = [
        brinell.diagnose(file, rate=rate, model=model).verdict
        for pattern, rate in rigs.items()
        for file in real.glob(pattern)
    ]
    assert len(verdicts) == 40 and verdicts.count("uncertain") >= 36
