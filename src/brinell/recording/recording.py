"""Channels that were taken together, with the shaft speed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from brinell._support.shown import Plotted
from brinell.errors import BrinellError
from brinell.machine import Orders
from brinell.recording.channel import Channel
from brinell.recording.kinds import Kind


@dataclass(frozen=True, eq=False)
class Recording(Plotted):
    """Channels taken together on one machine. `source` names them in messages.

    `rpm` is a constant shaft speed; a speed or tacho channel takes precedence over it.
    `rpm_range` holds the lowest and highest speed, where only those are known.
    `orders` are those of its bearing, for the models that take them as an input.
    `doubts` say why its file could hide a fault.
    """

    view = "recording"

    channels: tuple[Channel, ...]
    source: str = "array"
    rpm: float | None = None
    rate_source: str = "given"
    orders: Orders | None = None
    rpm_range: tuple[float, float] | None = None
    doubts: tuple[str, ...] = ()

    @property
    def has_speed(self) -> bool:
        return self.rpm is not None or bool(self.of_kind("speed", "tacho"))

    def at_speed(self, rpm: float | Sequence[float] | None) -> "Recording":
        """With a constant speed or a range in place of its own. None leaves it as it is."""
        if isinstance(rpm, Sequence) and rpm[0] < rpm[1]:
            return replace(self, rpm=None, rpm_range=(float(rpm[0]), float(rpm[1])))
        steady = rpm[0] if isinstance(rpm, Sequence) else rpm
        return self if steady is None else replace(self, rpm=steady, rpm_range=None)

    def or_at_speed(self, rpm: float | Sequence[float] | None) -> "Recording":
        """Like `at_speed`, but its own speed or range stays."""
        return self.at_speed(rpm) if self.rpm is None and self.rpm_range is None else self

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


def names_of(channels: Sequence[Channel]) -> str:
    shown = ", ".join(channel.name for channel in channels[:12])
    return shown + (", ..." if len(channels) > 12 else "")
