"""The rough course of the speed, from how the lines of a spectrogram move together.

On a logarithmic frequency axis a change of speed shifts all lines alike. So each frame is slid
along the sum of the others, and the best smooth path through those shifts is the speed.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from brinell._support.arrays import BoolArray, ComplexArray, FloatArray, IntArray
from brinell.diagnosis.rotation import Rotation
from brinell.diagnosis.speed.traces import Traces, tapered_frames

_STEP = 0.02
# A line stands out from a span of frequency of this many steps.
_FLOOR_STEPS = 55
_FRAME_REVOLUTIONS, _BRIEF_FRAME_SECONDS, _FEWEST_FRAMES = 4.5, 0.22, 14
_SEEDS, _ROUNDS = 4, 2
# A path pays this for a speed that changes by `_USUAL_SLOPE` of itself in a second, and for a jump.
_SLOPE_COST, _USUAL_SLOPE, _JUMP_COST = 0.8, 0.3, 25.0
_BEST_OWN_MATCH = 6.0


@dataclass(frozen=True)
class Frames:
    """`heights` is (frames, traces, steps): how far each step of frequency stands out.

    The speeds of two frames lie at most `reach` steps apart.
    """

    times: FloatArray
    heights: FloatArray
    reach: int

    def course(self, is_moving: BoolArray) -> tuple[FloatArray, FloatArray]:
        """The speed in each frame, up to a factor, and how well the frame matches there."""
        clarity = _mean_of(np.square(self.heights).sum(axis=(1, 2)), 3) * is_moving
        seeds = [
            part[clarity[part].argmax()] for part in np.array_split(np.arange(len(clarity)), _SEEDS)
        ]
        matches = np.array([self._matches(self._transformed[seed]) for seed in seeds])
        each_seed = np.arange(_SEEDS), seeds
        matches[each_seed] = matches[each_seed].clip(max=_BEST_OWN_MATCH)
        for _ in range(_ROUNDS):
            paths = self._best_paths(matches, is_moving)
            patterns = [self._aligned(path, is_moving) for path in paths]
            matches = np.array([self._matches(others) for _, others in patterns])
        best = int(np.argmax([np.vdot(*pair).real for pair in patterns]))
        path = self._best_paths(matches[best, None], is_moving)[0]
        match = self._matches(self._aligned(path, is_moving)[1])
        path = (path - int(np.median(path[is_moving])) + self.reach).clip(0, 2 * self.reach)
        left, middle, right = (
            match[np.arange(len(path)), (path + side).clip(0, 2 * self.reach)]
            for side in (-1, 0, 1)
        )
        offsets = (right - left) / (2 * np.maximum(2 * middle - left - right, 1e-3))
        return np.exp((path + offsets.clip(-0.5, 0.5)) * _STEP), _mean_of(middle, 3)

    def agreement(self, speeds: FloatArray, is_moving: BoolArray) -> float:
        """How alike the frames are, if they were taken at these speeds."""
        path = np.rint(np.log(np.maximum(speeds, 1e-9)) / _STEP).astype(np.intp)
        return float(np.vdot(*self._aligned(path, is_moving)).real) if is_moving.any() else 0.0

    @cached_property
    def _length(self) -> int:
        steps = max(self.heights.shape[-1], self.reach + 1)
        return int(fft.next_fast_len(steps + self.reach, real=True))

    @cached_property
    def _transformed(self) -> ComplexArray:
        transformed: ComplexArray = fft.rfft(self.heights, self._length)
        return transformed

    @cached_property
    def _shifters(self) -> ComplexArray:
        count = self._length
        roots = np.exp(2j * np.pi * np.arange(count) / count).astype(np.complex64)
        shifters: ComplexArray = roots[
            np.outer(np.arange(count), np.arange(count // 2 + 1)) % count
        ]
        return shifters

    def _aligned(self, path: IntArray, is_moving: BoolArray) -> tuple[ComplexArray, ComplexArray]:
        """Each frame shifted to one speed, and for each the sum of the others."""
        shifts = (path - int(np.median(path[is_moving]))) % self._length
        aligned = self._transformed * (self._shifters[shifts] * is_moving[:, None])[:, None]
        others = aligned.sum(axis=0) - aligned
        # Frames that overlap would match by their noise alone.
        others[1:] -= aligned[:-1]
        others[:-1] -= aligned[1:]
        return aligned, others

    def _matches(self, patterns: ComplexArray) -> FloatArray:
        """(frames, shifts): in standard deviations of a match by chance."""
        products = (self._transformed * patterns.conj()).sum(axis=1)
        found = np.roll(fft.irfft(products, self._length), self.reach, axis=1)
        found = found[:, : 2 * self.reach + 1]
        spread = 1.25 * np.abs(found).mean(axis=1, keepdims=True)
        matches: FloatArray = 2 * found / (spread + spread.mean() + np.float32(1e-20))
        return matches

    def _best_paths(self, matches: FloatArray, is_moving: BoolArray) -> IntArray:
        """Viterbi's algorithm, for several tries at once. `matches` is (tries, frames, shifts)."""
        tries, count, shifts = matches.shape
        usual = _USUAL_SLOPE * float(self.times[1] - self.times[0]) / _STEP
        most = min(int(8 * usual) + 2, shifts)
        costs = (_SLOPE_COST * np.abs(np.arange(-most, most + 1) / usual) ** 1.3).astype(np.float32)
        jumps = (_JUMP_COST * is_moving).tolist()
        gains = matches * np.abs(matches).clip(1, 4) / 2 * is_moving[:, None]
        totals = np.full((count, tries, shifts + 2 * most), -np.inf, np.float32)
        windows, reached = sliding_window_view(totals, shifts, axis=-1), gains[:, 0]
        for frame in range(count):
            totals[frame, :, most:-most] = reached
            if frame + 1 < count:
                by_jump = reached.max(axis=1, keepdims=True) - jumps[frame + 1]
                by_slope = (windows[frame] - costs[:, None]).max(axis=1)
                reached = np.maximum(by_slope, by_jump) + gains[:, frame + 1]
        leaders, leads = totals.argmax(axis=2) - most, totals.max(axis=2)
        paths, each = leaders.copy(), np.arange(tries)
        for frame in range(count - 1, 0, -1):
            near = windows[frame - 1, each, :, paths[frame]] - costs
            is_smooth = near.max(axis=1) >= leads[frame - 1] - jumps[frame]
            np.copyto(paths[frame - 1], paths[frame] + near.argmax(axis=1) - most, where=is_smooth)
        return np.transpose(paths)


def frames_of(traces: Traces, rotation: Rotation, *, rpm: tuple[float, float]) -> Frames | None:
    """For a shaft within this range of speed, which moves where `rotation` is used.

    It is None if that is for too short a time.
    """
    lowest, highest = rpm[0] / 60, rpm[1] / 60
    move = max(
        (rotation.times[last] - rotation.times[first] for first, last in rotation.spans), default=0
    )
    longest = min(max(_BRIEF_FRAME_SECONDS, move / 10), traces.seconds / _FEWEST_FRAMES)
    size = int(min(_FRAME_REVOLUTIONS / min(highest, 4 * lowest), longest) * traces.rate)
    if size < 32:
        return None
    size = 2 * fft.prev_fast_len(size // 2, real=True)
    spectra = fft.rfft(tapered_frames(traces.rows, size, size // 2), 2 * size)
    power = np.square(np.abs(spectra)).transpose(1, 0, 2)
    line = traces.rate / size / 2
    first = np.clip(0.8 * lowest / line, 4, size / 4)
    centres = first * np.exp(np.arange(0, np.log(traces.top_hertz / line / first), _STEP))
    widths = centres * _STEP
    weights = (1 - np.abs(np.arange(size + 1)[:, None] - centres) / widths.clip(1)).clip(0)
    power = power.reshape(-1, size + 1) @ (weights / weights.sum(axis=0)).astype(np.float32)
    floor = np.exp(_mean_of(np.log(power + np.float32(1e-20)), _FLOOR_STEPS))
    heights = np.log1p(power / floor)
    heights -= _mean_of(heights, _FLOOR_STEPS)
    # A step that is narrower than a line repeats its neighbours, and a wide one averages noise.
    heights *= ((widths / 2) ** np.where(widths < 2, 0.5, 0.25)).astype(np.float32)
    heights = heights.reshape(-1, len(traces.rows), len(centres))
    times = traces.start + np.arange(1, len(heights) + 1) * (size / 2 / traces.rate)
    is_moving = np.interp(times, rotation.times, rotation.is_used) > 0.5
    if is_moving.sum() < _FEWEST_FRAMES / 2:
        return None
    # What is there at every speed is a resonance, the mains, or another machine.
    heights -= heights[is_moving].mean(axis=0)
    reach = int(np.log(np.clip(highest / lowest, 2, 5)) / _STEP) + 1
    return Frames(times, heights, reach)


def _mean_of(values: FloatArray, count: int) -> FloatArray:
    """Of the `count` values around each, along the last axis. `count` is odd."""
    widths = [(0, 0)] * (values.ndim - 1) + [(count // 2 + 1, count // 2)]
    sums = np.cumsum(np.pad(values, widths, mode="symmetric"), axis=-1)
    means: FloatArray = (sums[..., count:] - sums[..., :-count]) / count
    return means
