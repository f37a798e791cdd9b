"""The names of a bearing's states, and what a label says of them."""

import re

from brinell.bearing.geometry import FAULTS, Fault

NORMAL = "normal"
UNCERTAIN = "uncertain"
PARTS: dict[Fault, str] = {
    "inner": "the inner race",
    "outer": "the outer race",
    "ball": "a rolling element",
    "cage": "the cage",
}
_WORDS_OF_STATE = {
    NORMAL: {"normal", "health", "healthy", "ok", "good", "baseline"},
    "inner": {"inner", "ir", "irf", "bpfi", "ki"},
    "outer": {"outer", "or", "orf", "bpfo", "ka"},
    "ball": {"ball", "roller", "rolling", "bsf"},
    "cage": {"cage", "ftf"},
}


def state_of(label: str) -> str | None:
    """`normal`, or faults joined by `+`, for labels such as `Inner race` or `outer_014`."""
    words = set(re.findall("[a-z]+", label.casefold()))
    states = [state for state in (NORMAL, *FAULTS) if _WORDS_OF_STATE[state] & words]
    return "+".join(states) if states and (NORMAL not in states or len(states) == 1) else None
