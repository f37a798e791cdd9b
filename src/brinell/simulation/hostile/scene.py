"""A shaft's motion and a structure that rings, into which sources of vibration are mixed."""

import math

import numpy as np
from scipy import fft

from brinell._support.arrays import ComplexArray, FloatArray

_TABLE = 1024


def log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    """Drawn evenly on a logarithmic scale."""
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


class Scene:
    """`turned` is the shaft's angle in revolutions at each sample.

    A path is (channels, lines): how a force at one place reaches each sensor. Levels are in dB
    over the bearing's rolling noise. A scene that `is_steady` repeats as exactly as a test rig.
    """

    def __init__(
        self,
        rng: np.random.Generator,
        *,
        turned: FloatArray,
        rate: float,
        channels: int,
        is_steady: bool,
    ) -> None:
        self.rng, self.turned, self.rate, self.channels = rng, turned, rate, channels
        self.is_steady = is_steady
        self.samples, self.revolutions = len(turned), float(turned[-1])
        self.shaft_hertz = self.revolutions * rate / self.samples
        self.hertz = fft.rfftfreq(self.samples, 1 / rate).astype(np.float32)
        self._noise_power = 0.0
        self._modes = self._random_modes()
        self.spectrum = np.zeros((channels, len(self.hertz)), np.complex64)

    def between(self, low: float, high: float) -> float:
        return log_uniform(self.rng, low, high)

    def scatter(self, low: float, high: float) -> float:
        """How irregular something is. In a steady scene, all such draws are low together."""
        return (
            self.between(low / 2, math.sqrt(low * high))
            if self.is_steady
            else self.between(low, high)
        )

    def chance(self, share: float) -> bool:
        return bool(self.rng.random() < share)

    def _random_modes(self) -> ComplexArray:
        # Most lie where housings ring, whether or not the rate reaches that far.
        top = max(min(0.48 * self.rate, 16_000), 4000 if self.chance(0.6) else 0)
        modes = []
        for index in range(self.rng.integers(4, 9)):
            centre = self.between(top / 25, top) if index % 2 else self.rng.uniform(top / 6, top)
            ratio, damping = self.hertz / np.float32(centre), self.between(0.008, 0.15)
            response = 1j * ratio / (1 - ratio**2 + np.complex64(2j * damping) * ratio)
            modes.append(response * np.float32(np.sqrt(damping / centre)))
        return np.array(modes, np.complex64)

    def gains(self, like: FloatArray | None = None, *, scatter: float = 1.0) -> FloatArray:
        """How strongly a place excites each mode at each sensor: anew, or `like` another place."""
        shape = (self.channels, len(self._modes))
        base = self.rng.choice([-1.0, 1.0], shape) if like is None else like
        return (base * self.rng.lognormal(0, scatter, shape)).astype(np.float32)

    def add(self, force: FloatArray, gains: FloatArray | None, level: float | FloatArray) -> None:
        """Through the structure; or with no `gains` straight into the sensors' wires.

        `level` may be (channels, 1).
        """
        lines = fft.rfft((force - force.mean()).astype(np.float32))[None]
        reaching = lines if gains is None else lines * (gains.astype(np.complex64) @ self._modes)
        parts = reaching.view(np.float32)
        power = np.einsum("ij,ij->i", parts, parts)[:, None] + np.float32(1e-30)
        spread = self.rng.normal(0, 2, (self.channels, 1)) * (self.channels > 1)
        self.spectrum += reaching * (10 ** ((level + spread) / 20) / np.sqrt(power)).astype(
            np.float32
        )

    def add_noise(self, force: FloatArray, gains: FloatArray | None, level: float) -> None:
        """Like `add`, for steady noise, which counts towards the `background`."""
        self.add(force, gains, level)
        self._noise_power += 10 ** (level / 10)

    @property
    def background(self) -> float:
        """The level of all steady noise so far."""
        return float(10 * np.log10(self._noise_power))

    def distances(self) -> FloatArray:
        """(channels, 1): the dB lost on the way to each sensor, which is 0 for the nearest."""
        losses = self.rng.exponential(self.between(1, 25), (self.channels, 1))
        beyond_nearest: FloatArray = losses - losses.min()
        return beyond_nearest

    def noise(self) -> FloatArray:
        return self.rng.standard_normal(self.samples, dtype=np.float32)

    def steady_turns(self, hertz: float) -> FloatArray:
        """The cycles of something that does not follow the shaft."""
        return np.arange(self.samples) * (hertz / self.rate)

    def repeated(self, table: FloatArray, turns: FloatArray) -> FloatArray:
        """One cycle's values, at each of `turns`. The length of `table` is a power of two."""
        place = ((turns + self.rng.random()) * len(table)).astype(np.int64)
        values: FloatArray = table.astype(np.float32)[place & (len(table) - 1)]
        return values

    def tones(self, turns: FloatArray, amplitudes: FloatArray) -> FloatArray:
        """Harmonics 1, 2, ... at random phases, without those above the sensors' range."""
        highest = int(0.45 * self.samples / max(float(turns[-1] - turns[0]), 1e-9))
        lines = np.r_[0, amplitudes[:highest]] * np.exp(
            2j * np.pi * self.rng.random(len(amplitudes[:highest]) + 1)
        )
        size = 1 << 15
        return self.repeated(fft.irfft(lines[: size // 16], size) * size / 2, turns)

    def swell(self, turns: FloatArray, *, sharpness: float) -> FloatArray:
        """From 0 to 1 and back once a turn. A sharpness of 1 is a cosine."""
        return self.repeated(np.sin(np.pi * np.arange(_TABLE) / _TABLE) ** (2 * sharpness), turns)

    def drift(self, at: FloatArray, *, length: float) -> FloatArray:
        """A smooth random course of unit size over `at`, which changes within about `length`."""
        span = float(at[-1] - at[0]) if len(at) else 0.0
        knots = self.rng.standard_normal(int(span / length) + 3)
        start = float(at[0]) if len(at) else 0.0
        course: FloatArray = np.interp(
            (at - start) / length + self.rng.random(), range(len(knots)), knots
        )
        return course

    def strikes(self, angles: FloatArray, forces: FloatArray) -> FloatArray:
        """A train of `forces`, each at the sample where the shaft reaches its angle."""
        within = (angles > 0) & (angles < self.turned[-2])
        position = np.interp(angles[within], self.turned, np.arange(self.samples))
        before, late, forces = position.astype(int), position % 1, forces[within]
        weights = np.r_[forces * (1 - late), forces * late]
        return np.bincount(np.r_[before, before + 1], weights, self.samples).astype(np.float32)

    def bursts(self, train: FloatArray, *, revolutions: float) -> FloatArray:
        """Each strike drawn out into noise, as when an element rolls over a long spall."""
        width = max(int(revolutions * self.samples / self.revolutions), 1)
        energy = np.cumsum(np.square(train), dtype=np.float64)
        energy[width:] -= energy[:-width].copy()
        noise: FloatArray = np.sqrt(energy.clip(0)).astype(np.float32) * self.noise()
        return noise
