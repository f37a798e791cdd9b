"""The one way from a recording to a `Diagnosis`."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from brinell.diagnosis import signal_checks
from brinell.diagnosis.analysis import Analysis, analysis_of
from brinell.diagnosis.combining import at_speed, beside_noise, combine, disagreement
from brinell.diagnosis.condition.grading import graded
from brinell.diagnosis.condition.health import Health
from brinell.diagnosis.condition.judge import judge_machine
from brinell.diagnosis.condition.reference import Reference
from brinell.diagnosis.finding import Judgement, worst_first
from brinell.diagnosis.lines import LineJudgement, judge_lines
from brinell.diagnosis.result import Diagnosis
from brinell.diagnosis.speed import Speed
from brinell.errors import option, prefixed, warn
from brinell.machine import Machine, bearings_of
from brinell.recording import Channel, Recording
from brinell.recording.units import UNITS, plain_unit

if TYPE_CHECKING:
    from brinell.diagnosis.learned.judgement import ModelJudgement
    from brinell.inference import Classifier


def lines_and_speed(analysis: Analysis) -> tuple[LineJudgement, Speed]:
    """The shipped judge's judgement, and the speed as its lines have refined it."""
    physical, speed = at_speed(judge_lines(analysis), analysis.speed), analysis.speed
    if physical.speed_confirmed and physical.rpm:
        return physical, speed.refined(physical.rpm / speed.rotation.rpm)
    return physical, speed


@dataclass(frozen=True)
class Diagnoser:
    """Judges the recordings of one machine, by their lines and by a `model` if there is one.

    It also judges the whole machine, by its levels and against a `reference` if there is one.
    If it `explains`, it finds the frequencies that drove the model's verdict.
    """

    machine: Machine = field(default_factory=Machine)
    model: "Classifier | None" = None
    reference: Reference | None = None
    explains: bool = False

    def __call__(self, recording: Recording) -> Diagnosis:
        return self.judge(analysis_of(recording, self.machine))

    def judge(self, analysis: Analysis) -> Diagnosis:
        analysis = self._with_assumed_bearing(analysis)
        machine, physical, speed = analysis.machine, None, None
        doubts = list(analysis.recording.doubts)
        if machine.mounts or self._measures == "lines" or not self._has_model(analysis):
            physical, speed = lines_and_speed(analysis)
        elif self._measures == "levels" and analysis.is_speed_stated:
            # A race's lines show long before any level changes, and their pattern needs no bearing.
            physical, speed = lines_and_speed(analysis)
            physical = physical if physical.findings else None
            obstacle = analysis.obstacle(1.0)
            doubts += [obstacle] if obstacle else analysis.spectra(1.0).doubts
        elif self.reference or self._gives_speed_to_model(analysis):
            speed = analysis.speed
        learned = self._by_model(analysis, physical, speed)
        learned = at_speed(learned, speed) if speed else learned
        judgements: list[Judgement] = [judgement for judgement in (learned, physical) if judgement]
        channels = learned.channels if learned and not physical else analysis.channels
        self._warn_of_unknown_units(analysis.recording, channels)
        # The lines' judge has weighed these doubts already.
        if physical is None and not judgements[0].findings:
            doubts += (d for c in channels for d in signal_checks.channel_doubts(c))
        outcome = combine(
            judgements,
            doubts=doubts,
            faults=[signal_checks.sensor_fault(c, machine) for c in channels if c.levels.is_flat],
        )
        health = Health(
            analysis, channels or analysis.recording.of_kind("current"), speed, self.reference
        )
        with prefixed(analysis.recording.source):
            findings = worst_first([graded(finding, health) for finding in outcome.findings])
            of_machine = judge_machine(health, bearings=findings)
        return Diagnosis(
            file=analysis.recording.source,
            judgement=beside_noise(replace(outcome, findings=findings), of_machine),
            of_machine=of_machine,
            overall=health.overall,
            disagreement=disagreement(judgements),
            notes=(*analysis.notes_on_channels, *health.notes),
            speed=speed,
            physical=physical,
            learned=learned,
            channels=health.channels,
            machine=machine,
            baselines=health.baselines,
            is_fully_compared=health.is_fully_compared and not doubts,
        )

    def with_reference(self, recordings: Iterable[Recording]) -> "Diagnoser":
        """One that also compares each recording with these healthy ones."""
        measured = []
        for recording in recordings:
            analysis = analysis_of(recording, self.machine)
            health = Health(analysis, analysis.channels, analysis.speed)
            if analysis.channel_doubts or not health.readable:
                why = next(iter(analysis.channel_doubts), analysis.speed.doubt)
                why = why or analysis.obstacle(1.0)
                raise recording.error(f"cannot serve as a reference. {why}")
            measured.append(tuple(map(health.measured, health.readable)))
        return replace(self, reference=Reference(tuple(measured)))

    def has_model_for(self, analysis: Analysis, sensor: str) -> bool:
        """A model that reads several sensors together speaks for the first of them."""
        stream = self.model and self.model.card.inputs.stream("vibration")
        is_read = (stream and stream.count == 1) or sensor == analysis.channels[0].name
        return self.model is not None and bool(is_read)

    def _gives_speed_to_model(self, analysis: Analysis) -> bool:
        return self.model is not None and (
            analysis.is_speed_stated or self.model.card.inputs.stream("speed") is not None
        )

    @property
    def _measures(self) -> str | None:
        return self.model.card.inputs.measures if self.model else None

    def _has_model(self, analysis: Analysis) -> bool:
        sensor = analysis.sensor
        return (
            self.has_model_for(analysis.whole or analysis, sensor) if sensor else bool(self.model)
        )

    def _with_assumed_bearing(self, analysis: Analysis) -> Analysis:
        """Only a machine that the model knows is taken to have the bearing that it was taught."""
        if self.model is None or self._measures != "lines" or analysis.machine.mounts:
            return analysis
        from brinell.diagnosis.learned import tuned, windows

        card = self.model.card
        if not (tuned.knows(card, analysis) and (orders := windows.assumed_orders(card.inputs))):
            return analysis
        return replace(analysis, machine=analysis.machine.with_bearings(bearings_of(orders)))

    def _by_model(
        self, analysis: Analysis, physical: LineJudgement | None, speed: Speed | None
    ) -> "ModelJudgement | None":
        if self.model is None or not self._has_model(analysis):
            return None
        from brinell.diagnosis.learned import healthy, tuned, windows

        model, explains = self.model, self.explains
        if physical and speed and self._measures == "lines":
            return tuned.tuned_judgement(model, analysis, physical, speed, explains=explains)
        speed = speed if self._gives_speed_to_model(analysis) else None
        if self._measures == "levels":
            recording = windows.recording_for(model.card.inputs, analysis)
            return healthy.healthy_judgement(model, recording, speed, explains=explains)
        return windows.WindowJudge(model, speed, explains)(analysis)

    def _warn_of_unknown_units(self, recording: Recording, channels: tuple[Channel, ...]) -> None:
        units = [plain_unit(channel.unit) for channel in channels if channel.kind == "vibration"]
        if self.machine.iso_class and not set(units) <= UNITS.keys():
            warn(f"{recording.source}: an ISO 20816 zone needs the unit. Pass {option('unit')}.")
