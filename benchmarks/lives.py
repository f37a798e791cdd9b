"""When `trend` raises its alarms on the three lives, and how often its life interval holds."""

from pathlib import Path

from timing import real_data, row

import brinell

FEMTO = {"rpm": 1800, "bearing": brinell.Geometry(13, 3.5, 25.6)}
LIVES = {
    "ims/2nd_test": {"rate": 20_480, "rpm": 2000, "bearing": "ZA-2115"},
    "femto/Bearing1_1": FEMTO,
    "femto/Bearing1_4": FEMTO,
}


def main() -> None:
    row(
        "life",
        "alarms",
        "first, at",
        "share of life",
        "snapshots after it",
        "with an interval",
        "interval held",
    )
    for name, options in LIVES.items():
        result = brinell.trend(real_data() / name, **options)
        alarms = [event for event in result.events if event.event == "alarm"]
        pairs = zip(result.snapshots, result.lives, strict=True)
        running = [(s.time, lives) for s, lives in pairs if not s.sensors["ch1"].is_still]
        (start, _), (end, _) = running[0], running[-1]
        after = [(end - time, lives[alarms[0].channel]) for time, lives in running if lives]
        held = [life[0] <= left <= life[1] for left, life in after if life]
        first = f"{Path(alarms[0].file).name}, {alarms[0].channel}, {alarms[0].verdict}"
        row(
            name,
            len(alarms),
            first,
            f"{(alarms[0].time - start) / (end - start):.0%}",
            len(after),
            len(held),
            sum(held),
        )


if __name__ == "__main__":
    main()
