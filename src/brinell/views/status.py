"""Times, lives and a machine's state in words."""

from datetime import UTC, datetime
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from brinell.monitoring.tracking import Tracker


def when(time: float, *, is_dated: bool = True) -> str:
    return (
        datetime.fromtimestamp(time, UTC).strftime("%Y-%m-%d %H:%M:%S") if is_dated else f"{time:g}"
    )


def life_in_words(life: tuple[float, float] | None, *, is_dated: bool = True) -> str:
    if life is None:
        return "The remaining life cannot be told: the level is not growing steadily."
    size, unit = (
        (1, "snapshots") if not is_dated else (3600, "hours") if life[1] < 4e5 else (86_400, "days")
    )
    soonest, latest = (f"{float(f'{end / size:.2g}'):g}" for end in life)
    return f"Remaining life, roughly: {soonest} to {latest} {unit}."


def status_lines(tracker: "Tracker", *, is_dated: bool = True) -> list[str]:
    lines = []
    for name, watch in tracker.watches.items():
        if watch.alarms:
            life = life_in_words(watch.life, is_dated=is_dated)
            lines.append(f"{name}: alarm ({', '.join(watch.alarms)}). {life}")
        elif watch.heard_from:
            lines.append(f"{name}: hears the fault at {watch.heard_from}.")
    zones = [f"{name}: ISO 20816 zone {w.zone}." for name, w in tracker.watches.items() if w.zone]
    return [*(lines or [f"No alarm. State: {tracker.state}."]), *zones]
