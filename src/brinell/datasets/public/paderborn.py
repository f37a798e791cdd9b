"""Paderborn University's bearing data (Lessmeier et al. 2016): `<condition>_<code>_<n>.mat`."""

import re
from pathlib import Path

from brinell.datasets.entry import Entry, SourceFile
from brinell.io import Reading
from brinell.machine import look_up

MTFL_NET_STATES = ("KA03", "KA15", "KI01", "KI07", "KB27", "KI21", "K003", "K004")
_NAME = re.compile(r"(N(\d\d)_M\d\d_F\d\d)_(K[0AIB]\d\d)_\d+\.mat", re.IGNORECASE)
_LABEL_OF_LETTER = {"0": "normal", "A": "outer", "I": "inner", "B": "inner+outer"}
# The others are IBU's or MTK's, which share one geometry.
_MADE_BY_FAG = {"KA04", "KA15", "KB24", "KB27", "KI16", "KI21"}
_CHANNELS = ("vibration_1", "phase_current_1", "phase_current_2")


def entries(files: list[Path]) -> list[Entry]:
    return [_entry(path, match) for path in files if (match := _NAME.fullmatch(path.name))]


def _entry(path: Path, match: re.Match[str]) -> Entry:
    code = match[3].upper()
    return Entry(
        files=(SourceFile(path, Reading(channel=_CHANNELS), nominal_rpm=100 * int(match[2])),),
        label=_LABEL_OF_LETTER[code[1]],
        bearing_id=code,
        condition=match[1].upper(),
        orders=look_up("FAG 6203" if code in _MADE_BY_FAG else "IBU 6203")[0],
    )
