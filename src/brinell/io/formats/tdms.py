"""National Instruments' TDMS files."""

import logging
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np

from brinell._support.extras import require_extra
from brinell.io.contents import Contents
from brinell.io.limits import require_few_channels, require_unpackable
from brinell.io.options import Reading
from brinell.io.spool import Spool
from brinell.io.variables import Variable, contents_of
from brinell.recording import BLOCK_SAMPLES


def read_file(path: Path, options: Reading) -> Contents:
    require_extra("formats", "nptdms", task=f"{path}: a TDMS file")
    from nptdms import TdmsFile
    from nptdms.log import log_manager

    log_manager.set_level(logging.ERROR)
    variables: dict[str, Variable] = {}
    with path.open("rb") as stream, TdmsFile.open(stream) as file:
        if file.file_status.incomplete_final_segment:
            raise EOFError("its last segment is cut off")
        found = [c for group in file.groups() for c in group.channels() if c.dtype.kind in "iuf"]
        require_few_channels(len(found))
        require_unpackable(4 * sum(map(len, found)), streamed_from=path)
        uses = Counter(channel.name for channel in found)
        named = {c.name if uses[c.name] == 1 else f"{c.group_name}/{c.name}": c for c in found}
        for name, channel in named.items():
            spool = Spool(np.float64)
            for start in range(0, len(channel), BLOCK_SAMPLES):
                spool.append(channel.read_data(start, BLOCK_SAMPLES))
            variables[name] = spool.samples()
    contents = contents_of(variables, options)
    signals, source = [], contents.rate_source
    for signal in contents.signals:
        properties = named[signal.name].properties
        signal = replace(signal, unit=str(properties.get("unit_string", "")) or None)
        # LabVIEW writes an increment of 1 for data that has no timing.
        if (step := properties.get("wf_increment", 1)) not in (0, 1):
            offset, source = float(properties.get("wf_start_offset", 0)), "property wf_increment"
            signal = replace(signal, rate=float(f"{1 / step:.9g}"), start=offset)
        signals.append(signal)
    lacks_rate = any(signal.rate is None for signal in signals)
    return replace(
        contents, signals=signals, rate_source="no wf_increment" if lacks_rate else source
    )
