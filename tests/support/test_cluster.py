import os
import signal
from dataclasses import replace

import numpy as np
import pytest

import brinell
from brinell.experiments.judge import examples
from brinell.experiments.judge.lines import LINES
from tests.helpers.signals import HEALTHY, OUTER, RATE, RPM


@pytest.fixture(scope="module")
def address():
    import distributed

    with distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    ) as cluster:
        yield cluster.scheduler_address


def test_the_judges_machines_are_simulated_as_they_are_here(tmp_path, monkeypatch, address):
    monkeypatch.setattr(examples, "_SHARD", 2)
    monkeypatch.setattr(examples, "cores", lambda: 1)
    lesson = replace(LINES, machines=2, cranes=2)
    here, there = (
        examples.read_examples(examples.simulate(lesson, tmp_path / name, cluster))
        for name, cluster in (("here", None), ("there", address))
    )
    assert len(here[lesson.inputs[0]]) > 2
    # They are stored in float16, whose last bit can depend on the number of threads.
    for name, values in here.items():
        np.testing.assert_allclose(there[name], values, rtol=2e-3, atol=1e-4)


def test_an_archive_gives_the_local_results_though_a_worker_dies(tmp_path, monkeypatch, address):
    def read(path):
        """The first worker to reach the fifth file dies of it."""
        if (
            path.stem == "5"
            and os.getpid() != parent
            and not (killed := tmp_path / "killed").exists()
        ):
            killed.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return np.fromfile(path)

    (tmp_path / "files").mkdir()
    for number in range(12):
        (OUTER if number > 5 else HEALTHY).tofile(tmp_path / f"files/{number}.raw")
    parent, options = os.getpid(), {"rate": RATE, "rpm": RPM, "bearing": "6205"}
    brinell.register_reader(".raw", read)
    local = [one.to_dict() for one in brinell.diagnose(tmp_path / "files", jobs=1, **options)]
    events = brinell.trend(tmp_path / "files", jobs=1, **options).events
    options["cluster"] = address
    assert brinell.trend(tmp_path / "files", **options).events == events != []
    # The workers began in another folder.
    monkeypatch.chdir(tmp_path)
    found = brinell.diagnose("files", **options)
    assert (tmp_path / "killed").exists()
    assert [one.to_dict() | {"file": str(tmp_path / one.file)} for one in found] == local
