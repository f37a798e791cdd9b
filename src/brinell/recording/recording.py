"""Channels that were taken together, with the shaft speed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from brinell.bearing import Orders
from brinell.display import Blocks, Plots, Plotted, Table, number
from brinell.errors import BrinellError
from brinell.recording import figures
from brinell.recording.channel import WAVE_KINDS, Channel, Kind


@dataclass(frozen=True, eq=False)
class Recording(Plotted):
    """Channels taken together on one machine. `source` names them in messages.

    `rpm` is a constant shaft speed; a speed or tacho channel takes precedence over it.
    `orders` are the bearing's, if known.
    """

    channels: tuple[Channel, ...]
    source: str = "array"
    rpm: float | None = None
    rate_source: str = "given"
    orders: Orders | None = None

    @property
    def has_speed(self) -> bool:
        return self.rpm is not None or bool(self.of_kind("speed", "tacho"))

    def of_kind(self, *kinds: Kind) -> tuple[Channel, ...]:
        return tuple(channel for channel in self.channels if channel.kind in kinds)

    def channel(self, name: str) -> Channel:
        """The channel of this name. Letter case counts only where it tells two apart."""
        exact = [channel for channel in self.channels if channel.name == name]
        loose = [c for c in self.channels if c.name.casefold() == name.strip().casefold()]
        if len(exact or loose) != 1:
            raise self.error(f"has no single channel {name!r}. It has: {names_of(self.channels)}.")
        return (exact or loose)[0]

    def select(self, names: Sequence[str]) -> "Recording":
        """The named channels in that order, and the speed unless one of them gives it."""
        if not names:
            return self
        chosen = tuple(dict.fromkeys(self.channel(name) for name in names))
        has_speed = any(channel.kind in ("speed", "tacho") for channel in chosen)
        speed = () if has_speed else self.of_kind("speed", "tacho")
        return replace(self, channels=chosen + speed)

    def require_finite(self, channel: Channel) -> None:
        if channel.levels.first_bad is not None:
            raise self.error(
                f"channel {channel.name} holds NaN, infinite or absurdly large values, first at "
                f"sample {channel.levels.first_bad + 1}. Cut them out, or export it again."
            )

    def error(self, message: str) -> BrinellError:
        return BrinellError(f"{self.source}: {message}")

    def blocks(self) -> Blocks:
        speed = f", {self.rpm:g} rpm" if self.rpm else ""
        yield f"{self.source} (rate: {self.rate_source}{speed})"
        rows = [
            (
                c.name,
                c.kind,
                c.unit or "",
                number(c.rate),
                number(len(c), "d"),
                number(c.duration, ".2f"),
                number(c.levels.rms, ".4g"),
            )
            for c in self.channels
        ]
        yield Table(("channel", "kind", "unit", "Hz", "samples", "seconds", "RMS"), rows)

    def plots(self) -> Plots:
        waves = self.of_kind(*WAVE_KINDS) or self.channels
        return {
            "waveform": partial(figures.stacked, self.channels, figures.waveform),
            "spectrum": partial(figures.stacked, waves, figures.spectrum),
        }


def names_of(channels: Sequence[Channel]) -> str:
    shown = ", ".join(channel.name for channel in channels[:12])
    return shown + (", ..." if len(channels) > 12 else "")
