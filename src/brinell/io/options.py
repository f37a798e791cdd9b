"""What the user knows and a file may not say."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypedDict, Unpack, cast

from brinell.recording import Kind


class Reading(TypedDict, total=False):
    """What the user knows and a file may not say. Every function that reads files takes these.

    `rate` (Hz) must agree with the file's own. `channel` keeps the named channels and the speed.
    `kind` is that of every channel, where their names do not tell. `sensitivity` is in mV/g.
    `ignore_time` takes the rows as evenly spaced at `rate`, whatever a time column says.
    """

    rate: float | None
    rpm: float | None
    channel: str | Sequence[str] | None
    kind: Kind | None
    pulses_per_rev: float | None
    encoding: str | None
    ignore_time: bool
    sheet: str | None
    sensitivity: str | float | None


@dataclass(frozen=True)
class ReadOptions:
    """`Reading`, in the form that is passed on and stored."""

    rate: float | None = None
    rpm: float | None = None
    channels: tuple[str, ...] = ()
    kind: Kind | None = None
    pulses_per_rev: float | None = None
    encoding: str | None = None
    ignore_time: bool = False
    sheet: str | None = None
    sensitivity: str | float | None = None

    @classmethod
    def of(cls, **reading: Unpack[Reading]) -> "ReadOptions":
        given: dict[str, Any] = dict(reading)
        channel = given.pop("channel", None) or ()
        return cls(channels=(channel,) if isinstance(channel, str) else tuple(channel), **given)

    def as_reading(self) -> Reading:
        given: Reading = cast(
            Any, {"channel" if key == "channels" else key: v for key, v in vars(self).items()}
        )
        return given
