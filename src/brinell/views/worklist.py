"""A work list as a table, and as CSV."""

from collections import Counter
from pathlib import Path

from brinell._support.files import atomic
from brinell._support.spreadsheets import as_csv
from brinell.diagnosis.result import CONDITIONS
from brinell.diagnosis.worklist import Job, Worklist
from brinell.views.findings import finding_in_words
from brinell.views.tables import Blocks, Table, number

_MOST_SHOWN = 100


def blocks(worklist: Worklist) -> Blocks:
    jobs = worklist.jobs
    yield f"Work list of {heading(worklist)}"
    rows = [
        (
            job.machine,
            job.worst.condition,
            what_is_found(job),
            number(finding.severity if (finding := job.worst.finding) else None, "d"),
            number(job.loudest.velocity if job.loudest else None, ".2f"),
            (job.loudest and job.loudest.zone) or "",
            job.worst.action,
        )
        for job in jobs[:_MOST_SHOWN]
    ]
    yield Table(("machine", "condition", "finding", "severity", "mm/s", "zone", "action"), rows)
    if len(jobs) > len(rows):
        yield f"and {len(jobs) - len(rows)} that are no more urgent"
    if assumption := assumed_class(jobs):
        yield assumption


def heading(worklist: Worklist) -> str:
    counts = Counter(job.worst.condition for job in worklist.jobs)
    machines = "1 machine" if counts.total() == 1 else f"{counts.total()} machines"
    by_condition = ", ".join(f"{counts[c]} {c}" for c in reversed(CONDITIONS) if counts[c])
    return f"{machines}: {by_condition}"


def what_is_found(job: Job) -> str:
    if (finding := job.worst.finding) is None:
        return ""
    return f"{'' if finding.is_confirmed else 'perhaps '}{finding_in_words(finding)}"


def assumed_class(jobs: list[Job]) -> str | None:
    levels = [job.loudest for job in jobs if job.loudest and job.loudest.is_class_assumed]
    rated = next((one for one in levels if one.zone), None)
    return f"Where a machine gives no ISO class, {rated.iso_class} was assumed." if rated else None


def write_csv(worklist: Worklist, path: Path) -> None:
    rows = [job.to_dict() for job in worklist.jobs]
    with atomic(path) as scratch:
        scratch.write_bytes(as_csv(list(rows[0]), rows))
