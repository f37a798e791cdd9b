"""The best model for what the data offers."""

from collections.abc import Sequence

from brinell._support.progress import say
from brinell.datasets import (
    Loaded,
    Survey,
)
from brinell.datasets.loading import meanings_of
from brinell.machine import NORMAL
from brinell.models.tuned_judge import unfit_labels
from brinell.recording import Kind
from brinell.training.request import HEALTHY, Request
from brinell.training.stretches import has_bearing


def best_model(request: Request, loaded: Sequence[Loaded]) -> str:
    states = meanings_of(loaded)
    if len(states) == 1 or set(states.values()) == {NORMAL}:
        say("Choosing healthy: there is one class, so it learns what is normal for this machine")
        return HEALTHY
    has_vibration = all(item.recording.of_kind("vibration") for item in loaded)
    is_judged = has_vibration and all(map(has_bearing, loaded)) and Survey(loaded).has_speeds
    if request.sensors or request.adapting or unfit_labels(states) or not is_judged:
        return best_network(loaded, request.sensors)
    say(
        "Choosing tuned-judge: the labels are fault types, and speed and bearing are known, "
        "so they can add to what Brinell knows already"
    )
    return "tuned-judge"


def best_network(loaded: Sequence[Loaded], sensors: Sequence[Kind]) -> str:
    """Among those that read windows."""
    first = loaded[0].recording
    if not sensors and not first.of_kind("vibration") and first.of_kind("current")[1:]:
        say("For a stator's faults, the model phase-net does better than compact.")
    if sensors:
        why = "it takes any sensors"
    elif unfit_labels(meanings_of(loaded)):
        why = "the labels are not plain fault types, so their spectra must tell them apart"
    elif not all(item.recording.orders and item.recording.has_speed for item in loaded):
        why = "the speed or the bearing's orders are not known for every recording"
    else:
        say(
            "Choosing order-net: the labels are fault types, and speed and orders are known, "
            "so it can carry over to other bearings"
        )
        return "order-net"
    say(f"Choosing compact: {why}")
    return "compact"
