"""Southeast University's bearing set (Shao et al. 2019): `<state>_<Hz>_<load>.csv`."""

import re
from pathlib import Path

from brinell.datasets.entry import Entry, SourceFile
from brinell.io import Reading

_NAME = re.compile(r"(ball|comb|health|inner|outer)_((20)_0|(30)_2)\.csv", re.IGNORECASE)
_RATE = 5120.0
# The planetary gearbox's x axis. The first column is the motor's vibration.
_CHANNEL = "ch2"
# Two of the states begin with a sensor offset that would give their class away.
_SETTLING_SECONDS = 4.0


def entries(files: list[Path]) -> list[Entry]:
    found = []
    for path in files:
        # The gear set, which comes in the same download, has files named Health too.
        is_gear = "gear" in path.parent.name.lower() and "gearbox" not in path.parent.name.lower()
        if (match := _NAME.fullmatch(path.name)) and not is_gear:
            options = Reading(rate=_RATE, rpm=60.0 * int(match[3] or match[4]))
            file = SourceFile(path, options, settling=_SETTLING_SECONDS, preferred=(_CHANNEL,))
            found.append(Entry((file,), path.stem.lower(), match[1].lower(), match[2]))
    return found
