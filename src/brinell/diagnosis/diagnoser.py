"""The one way from a recording to a `Diagnosis`."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from brinell.diagnosis import signal_checks
from brinell.diagnosis.analysis import Analysis, on_machine, vibration_channels
from brinell.diagnosis.combining import combine, disagreement
from brinell.diagnosis.finding import Judgement
from brinell.diagnosis.lines import judge_lines
from brinell.diagnosis.result import Diagnosis
from brinell.errors import option, warn
from brinell.machine import Machine, bearings_of
from brinell.recording import Channel, Recording
from brinell.recording.units import UNITS, plain_unit

if TYPE_CHECKING:
    from brinell.diagnosis.model_judge import ModelJudgement
    from brinell.inference import Classifier


@dataclass(frozen=True)
class Diagnoser:
    """Judges the recordings of one machine, by their lines and by a `model` if there is one."""

    machine: Machine = field(default_factory=Machine)
    model: "Classifier | None" = None

    def __call__(self, recording: Recording, *, sensor: str | None = None) -> Diagnosis:
        """From all vibration channels together, or from one `sensor` alone."""
        machine = self.machine
        if recording.orders and not machine.mounts:
            machine = machine.with_bearings(bearings_of(recording.orders))
        recording, notes = on_machine(recording, machine)
        analysis = Analysis(recording, machine.seen_from(sensor) if sensor else machine, sensor)
        learned = self._by_model(analysis)
        physical = judge_lines(analysis) if analysis.machine.mounts or not learned else None
        judgements: list[Judgement] = [judgement for judgement in (learned, physical) if judgement]
        channels = learned.channels if learned and not physical else analysis.channels
        # The lines' judge has weighed these doubts already.
        is_unchecked = physical is None and not judgements[0].findings
        outcome = combine(
            judgements,
            doubts=[d for c in channels if is_unchecked for d in signal_checks.channel_doubts(c)],
            faults=[signal_checks.sensor_fault(c, machine) for c in channels if c.levels.is_flat],
        )
        self._warn_of_unknown_units(recording, channels)
        return Diagnosis(
            file=recording.source,
            judgement=outcome,
            disagreement=disagreement(judgements),
            notes=tuple(notes),
            physical=physical,
            learned=learned,
            channels=channels,
            machine=analysis.machine,
        )

    def sensors_in(self, recording: Recording) -> tuple[Channel, ...]:
        """The channels that can be judged one by one."""
        return vibration_channels(on_machine(recording, self.machine)[0])

    def can_judge(self, recording: Recording, sensor: str) -> bool:
        """Whether a bearing or a model is known that could give this sensor a verdict."""
        if self.machine.seen_from(sensor).mounts:
            return True
        stream = self.model and self.model.card.inputs.stream("vibration")
        is_read = (stream and stream.count == 1) or sensor == self.sensors_in(recording)[0].name
        return self.model is not None and bool(is_read)

    def _by_model(self, analysis: Analysis) -> "ModelJudgement | None":
        if self.model is None:
            return None
        from brinell.diagnosis.model_judge import ModelJudge

        return ModelJudge(self.model)(analysis)

    def _warn_of_unknown_units(self, recording: Recording, channels: tuple[Channel, ...]) -> None:
        units = [plain_unit(channel.unit) for channel in channels if channel.kind == "vibration"]
        if self.machine.iso_class and not set(units) <= UNITS.keys():
            warn(f"{recording.source}: an ISO 20816 zone needs the unit. Pass {option('unit')}.")
