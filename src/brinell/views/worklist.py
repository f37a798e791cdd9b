"""A work list as a table, and as CSV."""

import csv
from collections import Counter
from pathlib import Path

from brinell._support.files import atomic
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
    """With a byte-order mark, by which Excel knows UTF-8."""
    rows = [{key: _cell(value) for key, value in job.to_dict().items()} for job in worklist.jobs]
    with (
        atomic(path) as scratch,
        scratch.open("w", encoding="utf-8-sig", errors="replace", newline="") as file,
    ):
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


def _cell(value: object) -> object:
    """A spreadsheet would run a name that begins like a formula."""
    is_formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if is_formula else value
