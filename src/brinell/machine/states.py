"""The names of a bearing's states, and which of them a user's label seems to mean."""

import re

from brinell.machine.geometry import FAULTS, Fault

NORMAL = "normal"
UNCERTAIN = "uncertain"
# The state of a label such as `not_ok`, which does not say what is damaged.
DAMAGED = "fault"
# What a model that knows only the healthy machine calls all else.
CHANGED = "changed"
PARTS: dict[Fault, str] = {
    "inner": "the inner race",
    "outer": "the outer race",
    "ball": "a rolling element",
    "cage": "the cage",
}
_WORDS_OF_FAULT: dict[Fault, str] = {
    "inner": "inner|ir|irf|bpfi|ki",
    "outer": "outer|or|orf|bpfo|ka",
    "ball": "ball|roller|rolling|bsf",
    "cage": "cage|ftf",
}
_SOUND = "normal|health|healthy|ok|okay|good|baseline|undamaged|faultless|intact"
_UNSOUND = (
    r"fault[sy]?|damaged?|defect(s|ive)?|bad|worn|broken|fail(ed|ure|ing)?|abnormal|anomal(y|ous)"
    "|unhealthy|nok|ng"
)
_NEGATING = "not|no|non|never|without|nicht|un|free|isn"
_QUALIFYING = "almost|nearly|barely|hardly|less|was|formerly|poor|low|maybe|but|semi|sub|pre"


def state_of(label: str) -> str | None:
    """`normal`, `fault`, or faults joined by `+`. It is None where the label does not tell.

    >>> [state_of(label) for label in ("Inner race", "no fault", "not_ok", "K003")]
    ['inner', 'normal', 'fault', None]
    """
    text = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", label).casefold()
    text = re.sub(r"(ball|roller|rolling)[\s_-]*bearing", "", text)
    words = re.findall("[a-z]+", text)

    def has(pattern: str) -> bool:
        return any(re.fullmatch(pattern, word) for word in words)

    if has(_QUALIFYING) or re.search(r"[a-z] or [a-z]", label):
        return None
    faults = [fault for fault in FAULTS if has(_WORDS_OF_FAULT[fault])]
    if faults:
        return None if has(_SOUND) or has(_NEGATING) else "+".join(faults)
    if has(_SOUND) == has(_UNSOUND):
        return None
    return NORMAL if has(_SOUND) != has(_NEGATING) else DAMAGED


def faults_in(state: str | None) -> tuple[Fault, ...]:
    """The parts that a state names: two for `inner+outer`, and none for `normal`."""
    return tuple(fault for fault in FAULTS if fault in (state or "").split("+"))


def plain_state(text: str) -> str | None:
    """The state that a user has written out, in any letter case and order; else None."""
    names = {name.strip() for name in text.casefold().split("+")}
    if names in ({NORMAL}, {DAMAGED}):
        return names.pop()
    return "+".join(fault for fault in FAULTS if fault in names) if names <= set(FAULTS) else None
