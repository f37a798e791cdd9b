"""What a channel can measure."""

from typing import Literal, get_args

Kind = Literal["vibration", "current", "speed", "tacho", "sound", "temperature", "orders", "other"]
KINDS: tuple[Kind, ...] = get_args(Kind)
WAVE_KINDS: tuple[Kind, ...] = ("vibration", "current", "sound")
SLOW_KINDS: tuple[Kind, ...] = ("speed", "temperature", "orders")
