"""From volts, or a share of full scale, to the unit of the sensor."""

import re
from dataclasses import replace

from brinell.errors import option
from brinell.io.failures import FormatError
from brinell.recording import Channel, LazySamples

_VOLTS_IN = {"": 1.0, "v": 1.0, "volt": 1.0, "volts": 1.0, "mv": 1e-3}
_SPELLING = re.compile(
    r"(\d*[.,]?\d+)\s*(?:(m?v)\s*/\s*\(?(.+?)\)?|(\S+?)\s*/\s*fs)?", re.IGNORECASE
)


def calibrated(channel: Channel, sensitivity: str | float) -> Channel:
    """`sensitivity` is in mV/g, or says its unit: `0.1 V/g`, `10.2 mV/(m/s2)` or `50 g/FS`.

    Samples without a unit are taken as volts, so a WAV file's full scale as 1 V.
    """
    match = _SPELLING.fullmatch(str(sensitivity).strip())
    amount = float(match[1].replace(",", ".")) if match else 0.0
    if not match or not amount:
        raise FormatError(
            f"{option('sensitivity')} {sensitivity} is unclear. Write 100, 0.1V/g or 50g/FS."
        )
    if channel.kind != "vibration":
        return channel
    volts = _VOLTS_IN.get((channel.unit or "").casefold())
    if volts is None:
        raise FormatError(
            f"{channel.name} is in {channel.unit} already. Leave out {option('sensitivity')}."
        )
    factor = amount if match[4] else volts / (amount * _VOLTS_IN[(match[2] or "mv").casefold()])
    data = LazySamples(len(channel), lambda start, stop: channel.read(start, stop) * factor)
    return replace(channel, data=data, unit=match[3] or match[4] or "g")
