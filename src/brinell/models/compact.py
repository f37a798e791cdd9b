"""Brinell's own small model: two convolutions over each sensor's log spectrum, and a dense head.

With the speed as an input, it also reads envelope spectra and current by shaft order.
"""

from functools import partial

import numpy as np
import torch
from pydantic import Field, PositiveFloat, PositiveInt
from torch import Tensor, nn

from brinell._support.settings import Settings
from brinell.datasets import Corpus, Part, Survey, typical_levels
from brinell.frontends import Inputs, Stream
from brinell.models.network import (
    ChannelGroup,
    Network,
    NetworkConfig,
    SlowScales,
    Tensors,
    constant,
)
from brinell.models.recipe import Recipe
from brinell.models.spectra import BandEnvelopes, Fourier, OrderAxis, PowerOfTwo
from brinell.recording import SLOW_KINDS, Kind

MOST_PARAMETERS = 25_000
_CURRENT_SAMPLES = 256
_OUTER_RACE_PERIODS = 8
_WIDTHS = (16, 8)
_MOST_HIDDEN = 32


class SpectrumSettings(Settings):
    """`edge` is the share of a window that is tapered at each end, and `floor` the least power.

    Current needs a full taper beside its supply line. For vibration that would waste half the
    samples, which noise makes precious.
    """

    lines: PositiveInt = 512
    edge: PositiveFloat = 0.05
    floor: PositiveFloat = 1e-2
    current_edge: PositiveFloat = 0.5
    current_floor: PositiveFloat = 1e-6
    envelope_bands: PositiveInt = 4
    order_step: PositiveFloat = 0.25
    order_lines: PositiveInt = 64


class CompactConfig(NetworkConfig):
    # None is a window of at least 8 outer-race periods at the data's low speeds.
    window: PowerOfTwo | None = Field(default=None, ge=256, le=1 << 16)
    levels: dict[Kind, tuple[PositiveFloat, ...]] = Field(default_factory=dict)
    front_end: SpectrumSettings = SpectrumSettings()
    slow: SlowScales = SlowScales()


class LogSpectrum(nn.Module):
    """(batch, channels, samples) to (batch, channels, lines), against `levels`."""

    taper: Tensor

    def __init__(
        self, settings: SpectrumSettings, stream: Stream, levels: tuple[float, ...]
    ) -> None:
        super().__init__()
        samples, self.channels = stream.samples, stream.count
        self.lines = min(samples // 2, settings.lines)
        self.fourier = Fourier(samples, lines=samples // 2)
        is_current = stream.kind == "current"
        edge = np.minimum(np.arange(samples) + 0.5, samples - np.arange(samples) - 0.5) / samples
        tapered = settings.current_edge if is_current else settings.edge
        taper = np.sin(np.pi / 2 * np.minimum(edge / tapered, 1)) ** 2
        constant(self, "taper", taper / np.linalg.norm(taper) / np.array(levels)[:, None])
        self.floor = settings.current_floor if is_current else settings.floor

    def forward(self, centred: Tensor) -> Tensor:
        power = self.fourier.power(centred * self.taper)
        if self.fourier.lines > self.lines:
            power = power.reshape(-1, self.fourier.lines // self.lines).mean(dim=-1)
        return torch.log(power.reshape(-1, self.channels, self.lines) + self.floor)


class Reader(nn.Module):
    """Two convolutions along frequency. The position of each feature is kept."""

    def __init__(self, name: str, *, planes: int, lines: int, widths: dict[str, int]) -> None:
        super().__init__()
        stride = 4 if lines >= 512 else 1
        inner = widths.get(name, max(min(_WIDTHS[0], 256 // planes), 1))
        self.first = nn.Conv1d(planes, inner, stride + 4, stride, padding=2, bias=False)
        self.first_norm = nn.BatchNorm1d(inner)
        self.second = nn.Conv1d(inner, _WIDTHS[1], 4, 2, padding=1, bias=False)
        self.second_norm = nn.BatchNorm1d(_WIDTHS[1])
        self.features = _WIDTHS[1] * lines // stride // 2

    def forward(self, spectra: Tensor) -> Tensor:
        hidden = torch.relu(self.first_norm(self.first(spectra)))
        return torch.relu(self.second_norm(self.second(hidden))).flatten(1)


class Compact(Network[CompactConfig]):
    default_config = CompactConfig()
    recipe = Recipe(
        optimizer="adamw",
        learning_rate=6e-3,
        weight_decay=0.05,
        epochs=60,
        batch=64,
        warm_up=0.1,
        label_smoothing=0.05,
        noisy_share=0.75,
        lowest_snr=-4,
        highest_snr=10,
        precision="float32",
    )
    usual_kinds = ("vibration", "current", "speed")
    further_kinds = ("sound", "temperature")
    windows_a_pass = 128

    def __init__(self, config: CompactConfig, *, inputs: Inputs, classes: int) -> None:
        super().__init__(config, inputs=inputs, classes=classes)
        has_speed = inputs.stream("speed") is not None
        self.spectra, self.by_order = nn.ModuleDict(), nn.ModuleDict()
        settings = config.front_end
        order_axis = partial(
            OrderAxis, seconds=inputs.seconds, step=settings.order_step, count=settings.order_lines
        )
        self.envelopes = (
            BandEnvelopes(inputs.window, bands=settings.envelope_bands) if has_speed else None
        )
        shapes: dict[str, tuple[int, int]] = {}
        for stream in inputs.waves:
            spectrum = LogSpectrum(
                settings, stream, config.levels.get(stream.kind, (1.0,) * stream.count)
            )
            self.spectra[stream.kind] = spectrum
            shapes[stream.kind] = (stream.count, spectrum.lines)
            if has_speed and stream.kind == "current":
                self.by_order["current"] = order_axis(lines=spectrum.lines)
                shapes["current"] = (stream.count, settings.order_lines)
            elif has_speed:
                lines = inputs.window // 4 // settings.envelope_bands
                self.by_order[stream.kind] = order_axis(lines=lines)
                shapes[f"{stream.kind} envelope"] = (2, settings.order_lines)
        readers = {
            name: Reader(name, planes=planes, lines=lines, widths=config.widths)
            for name, (planes, lines) in shapes.items()
        }
        self.readers = nn.ModuleDict(readers)
        features = sum(reader.features for reader in readers.values())
        features += sum(stream.count for stream in inputs.streams if stream.kind in SLOW_KINDS)
        # The head takes what the widest readers could leave, so that pruning does not alter it.
        reserved = sum(600 + 8 * min(16 * planes, 256) for planes, _ in shapes.values())
        room = (MOST_PARAMETERS - reserved - classes) // (features + 1 + classes)
        hidden = max(min(room, _MOST_HIDDEN), 1)
        self.head = nn.Sequential(
            nn.Linear(features, hidden), nn.ReLU(), nn.Linear(hidden, classes)
        )

    @classmethod
    def plan(cls, config: CompactConfig, survey: Survey) -> Inputs:
        kinds = survey.kinds(cls.usual_kinds)
        rate = survey.rate(kinds)
        # Only the order axis needs several revolutions in a window.
        periods = _OUTER_RACE_PERIODS if "speed" in kinds else _OUTER_RACE_PERIODS / 2
        window = config.window or survey.window_for_periods(periods, rate=rate, at_least=1024)
        return survey.inputs(kinds, rate=rate, window=window, current_samples=_CURRENT_SAMPLES)

    @classmethod
    def fitted(cls, config: CompactConfig, corpus: Corpus, train: Part) -> CompactConfig:
        return config.changed({"levels": typical_levels(corpus, train)})

    def front_end(self, batch: Tensors) -> list[Tensor]:
        features = []
        for stream in self.inputs.waves:
            centred = batch[stream.kind] - batch[stream.kind].mean(dim=-1, keepdim=True)
            spectrum = self.spectra[stream.kind](centred)
            if self.envelopes is None:
                features.append(spectrum)
            elif stream.kind == "current":
                features.append(self.by_order["current"](spectrum, batch["speed"]))
            else:
                envelopes = self.envelopes(centred * self.spectra[stream.kind].get_buffer("taper"))
                by_order = self.by_order[stream.kind](envelopes, batch["speed"])
                features += [spectrum, torch.log1p(by_order)]
        slow = [stream.kind for stream in self.inputs.streams if stream.kind in SLOW_KINDS]
        return features + [self.config.slow.standardised(kind, batch[kind]) for kind in slow]

    def classify(self, features: list[Tensor]) -> Tensor:
        read = [reader(x) for reader, x in zip(self.readers.values(), features, strict=False)]
        logits: Tensor = self.head(torch.cat(read + features[len(read) :], dim=1))
        return logits

    def channel_groups(self) -> list[ChannelGroup]:
        return [
            ChannelGroup(name, name, reader.first)
            for name, reader in self.readers.items()
            if isinstance(reader, Reader)
        ]
