"""The levels from which a machine gets a finding. docs/condition.md gives each one's reason."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ConditionLimits:
    # Each fault's lines, as shares of the velocity at which ISO zone C begins. A sound machine
    # vibrates mostly once a turn, so the other lines tell of trouble sooner.
    unbalance: float = 0.95
    misalignment: float = 0.55
    looseness: float = 0.45
    belt: float = 0.45
    vanes: float = 0.7
    mesh: float = 0.7
    electrical: float = 0.45

    # In g at `usual_rpm`. Impacts and friction grow about in proportion to the speed.
    usual_rpm: float = 1500.0
    # The peaks from which a damaged bearing has severity 3 and 4.
    peaks: tuple[float, float] = (1.0, 10.0)
    # The RMS of noise above 1 kHz from which a rough bearing has severity 1, 2, 3 and 4.
    noise: tuple[float, float, float, float] = (0.7, 1.2, 2.5, 5.0)
    # Without a unit, damage whose lines hold this share of the plain signal's power has grown.
    grown_share: float = 0.04

    # The rises over a reference from which a change has severity 1, 2, 3 and 4.
    rises: tuple[float, float, float, float] = (2.0, 4.0, 8.0, 16.0)
    # A rise must also exceed this many standard deviations of several references.
    deviations: float = 4.0
    # What a fault's lines add must be this share of the velocity of the reference's worst axis.
    notable: float = 0.25
    # Noise above 1 kHz that has risen this much is a rough bearing's, and less is only a change.
    rough_rise: float = 3.0
    # A reference serves if its speed is within this factor.
    like_speed: float = 1.12

    # In dB under the supply: the sidebands from which broken rotor bars have severity 1 to 4.
    rotor_bars: tuple[float, float, float, float] = (-48.0, -42.0, -36.0, -30.0)
    # The negative-sequence current's share from which a stator has severity 2, 3 and 4.
    stator: tuple[float, float, float] = (0.05, 0.1, 0.2)


LIMITS = ConditionLimits()
