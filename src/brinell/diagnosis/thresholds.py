"""The probabilities and strengths at which the lines' judge speaks."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Thresholds:
    """The probabilities are set on simulated machines. docs/judge.md has what each one costs."""

    # A part is named from the first probability on, from the second if its lines are `faint`,
    # and from the third if they are `dominant`.
    # Together they name the most faults while under 1 in 200 hostile sound machines is condemned.
    named: float = 0.9
    named_if_faint: float = 0.98
    named_if_dominant: float = 0.8
    # Under `overwhelming` lines the judge has seen few machines, and a likelier race is named.
    named_if_overwhelming: float = 0.5
    # With no bearing given, this keeps wrong races under 1 in 20.
    named_by_pattern: float = 0.7
    # The cage needs more, since another fault's by-products can look like its damage.
    named_cage: float = 0.95
    # From here on a part is worth a second look.
    suspected: float = 0.4
    # Damage is plain once a sound bearing is this unlikely. Even unlikely parts are then suspects.
    hardly_sound: float = 0.02
    suspected_if_plain: float = 0.1
    # `normal` needs this probability of a sound bearing.
    sound: float = 0.6
    # A model that was taught by a user's labels names a part by itself from this probability on.
    taught: float = 0.8
    # No simulator earns more trust than this.
    surest: float = 0.99

    # A speed that was found in the signal needs the first to name a fault, and the second for
    # `normal`. Where the user gave no speed at all, it is used only from the third on.
    speed_likely: float = 0.6
    speed_sure: float = 0.75
    speed_proven: float = 0.98

    # Strengths. A sound bearing's marks can reach the first.
    faint: float = 0.55
    # Impacts with half the background's power rule out `normal`, unless they are the shaft's own.
    unexplained: float = 0.7
    # These hold as much power as the whole steady background.
    dominant: float = 1.0
    # These hold nine times as much.
    overwhelming: float = 3.0
    # Many sound machines pulse with the shaft, but few so strongly.
    with_the_shaft: float = 2.0

    # The excess kurtosis of the envelope that a signal of kurtosis 6 has.
    rough: float = 2.0


THRESHOLDS = Thresholds()
