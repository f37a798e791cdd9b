"""The benchmarks' inputs: simulated, from a seed that nothing else uses. `scale` is 1 or 10."""

import os
import shutil
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl
import scipy.io
import soundfile
from distributed import LocalCluster
from peers import RPM

import brinell
from brinell._support.arrays import FloatArray
from brinell._support.progress import quietly
from brinell.machine import orders_of
from brinell.simulation import random_rig, record

SEED = 2027
LABELS = ("normal", "inner", "outer", "ball")


def _vibration(number: int, *, seconds: float, rate: int) -> FloatArray:
    rng = np.random.default_rng([SEED, number])
    machine = random_rig(rng, orders=orders_of(6205), label=LABELS[(number + 2) % 4])
    made = record(machine, rng, seconds=seconds, rpm=RPM, rate=rate, current=False)
    return made.channels[0].samples


@cache
def _local_cluster() -> LocalCluster:
    return LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)


class Inputs:
    """Each is made once, in `folder`."""

    def __init__(self, folder: Path, scale: int) -> None:
        self.folder, self.scale = folder, scale
        folder.mkdir()
        self._made = cache(lambda name: getattr(self, f"_{name}")(folder / name))

    def __getitem__(self, name: str) -> object:
        with quietly():
            return self._made(name)

    def _size(self, _: Path) -> int:
        return self.scale

    def _windows(self, _: Path) -> int:
        return 250 * self.scale

    def _images(self, _: Path) -> int:
        return 25 * self.scale

    def _cwru(self, _: Path) -> Path:
        return Path(os.environ["BRINELL_TEST_DATA"], "cwru", "130.mat")

    def _csv(self, path: Path) -> Path:
        rng, rows = np.random.default_rng(SEED), 2_400_000
        with path.with_suffix(".csv").open("wb") as file:
            for block in range(self.scale):
                columns = {axis: rng.normal(size=rows) for axis in "xyz"}
                frame = pl.DataFrame({"time": (block * rows + np.arange(rows)) / 25_600, **columns})
                frame.write_csv(file, include_header=not block, float_precision=7)
        return path.with_suffix(".csv")

    def _mat(self, path: Path) -> Path:
        samples = _vibration(0, seconds=10 * self.scale, rate=12_000).astype(float)
        scipy.io.savemat(path.with_suffix(".mat"), {"DE_time": samples, "fs": 12_000})
        return path.with_suffix(".mat")

    def _wav(self, path: Path) -> Path:
        minute = _vibration(0, seconds=60, rate=51_200)
        soundfile.write(path.with_suffix(".wav"), np.tile(minute, self.scale), 51_200, "FLOAT")
        return path.with_suffix(".wav")

    def _crane(self, path: Path) -> Path:
        """At 25.6 kHz, with a speed that keeps changing. Its log lies beside it."""
        rng = np.random.default_rng(SEED)
        machine = random_rig(rng, orders=orders_of(6205), label=LABELS[2])
        made = record(machine, rng, seconds=60 * self.scale, rate=25_600, current=False)
        housing, speed = made.channels
        soundfile.write(path.with_suffix(".wav"), housing.samples, 25_600, "FLOAT")
        log = {"time": np.arange(len(speed)) / speed.rate, "rpm": speed.samples}
        pl.DataFrame(log).write_csv(path.with_suffix(".csv"))
        return path.with_suffix(".wav")

    def _logged(self, path: Path) -> Path:
        crane = self["crane"]
        rows = (f"{file},a" for file in (crane, Path(str(crane)).with_suffix(".csv")))
        lines = ["path,recording,bearing", *(f"{row},6205" for row in rows)]
        path.with_suffix(".csv").write_text("\n".join(lines), encoding="utf-8")
        return path.with_suffix(".csv")

    def _steady(self, path: Path) -> Path:
        samples = _vibration(0, seconds=60 * self.scale, rate=25_600)
        soundfile.write(path.with_suffix(".wav"), samples, 25_600, "FLOAT")
        return path.with_suffix(".wav")

    def _sound(self, path: Path) -> Path:
        samples = _vibration(2, seconds=10, rate=25_600)
        soundfile.write(path.with_suffix(".wav"), samples, 25_600, "FLOAT")
        return path.with_suffix(".wav")

    def _cluster(self, _: Path) -> str:
        """Two workers on this computer, which are running before the clock starts."""
        return _local_cluster().scheduler_address

    def _clip(self, path: Path) -> Path:
        """At the rate of the models' training data."""
        samples = _vibration(0, seconds=60 * self.scale, rate=12_800)
        soundfile.write(path.with_suffix(".wav"), samples, 12_800, "FLOAT")
        return path.with_suffix(".wav")

    def _files(self, folder: Path) -> Path:
        """Of 10 s at 12 kHz, from 100 machines, named as a logger would."""
        folder.mkdir()
        paths = [
            folder / f"2026-01-01_{n // 60:02d}-{n % 60:02d}.wav" for n in range(100 * self.scale)
        ]
        for number, path in enumerate(paths):
            if number < 100:
                soundfile.write(path, _vibration(number, seconds=10, rate=12_000), 12_000, "FLOAT")
            else:
                shutil.copy(paths[number % 100], path)
        return folder

    def _data(self, folder: Path) -> Path:
        """Four labels, each with four machines and 250 windows for each step of `scale`."""
        seconds = 5 * self.scale
        return brinell.simulate(
            folder, labels=LABELS, bearings=4, seconds=seconds, rpm=RPM, seed=SEED
        )

    def _other(self, folder: Path) -> Path:
        seconds = 5 * self.scale
        return brinell.simulate(
            folder, labels=LABELS, bearings=1, seconds=seconds, rpm=RPM, seed=SEED + 1
        )

    def _tuned(self, folder: Path) -> Path:
        brinell.train(self["data"], folder)
        return Path(brinell.export(folder, folder.with_suffix(".onnx")).file)

    def _compact(self, folder: Path) -> Path:
        options = {"windows": self["windows"]}
        brinell.train(
            self["data"], folder, model="compact", epochs=5, sensors=["vibration"], options=options
        )
        return folder

    def _mge(self, folder: Path) -> Path:
        options = {"windows": self["images"]}
        brinell.train(self["data"], folder, model="mge-resnet", epochs=1, options=options)
        return folder

    def _either(self, _: Path) -> object:
        """A run of 17,000 parameters, or one of 6.6 million."""
        return self["compact" if self.scale == 1 else "mge"]

    def _model(self, path: Path) -> Path:
        return Path(brinell.export(self["compact"], path.with_suffix(".onnx")).file)
