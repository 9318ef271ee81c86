"""The class, from its submissions and its lists. All is checked here, before anything is graded."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from chanlab.classroom.assign.assignment import Assignment
from chanlab.classroom.assign.lateness import LatePolicy, Penalty
from chanlab.classroom.gradebooks import canvas, moodle
from chanlab.classroom.intake import roster, students, times
from chanlab.classroom.intake.students import Student
from chanlab.report.text import count, listed


@dataclass(frozen=True)
class Lists:
    roster: Path | None = None
    canvas: Path | None = None
    moodle: Path | None = None
    column: str | None = None  # of Canvas's gradebook


@dataclass(frozen=True)
class Class:
    penalties: Mapping[Student, Penalty]  # everybody, in order
    imports: Mapping[str, canvas.Gradebook | moodle.Worksheet]  # by the name of the file to write
    remarks: Sequence[str]


def enrol(
    assignment: Assignment, everybody: list[Student], lists: Lists, remarks: list[str]
) -> Class:
    """Adds to `everybody`, who at first are those who sent something, and to `remarks`."""
    strays = [one for one in everybody if one.stray]
    everybody[:] = [one for one in everybody if not one.stray]
    imports: dict[str, canvas.Gradebook | moodle.Worksheet] = {}
    if lists.canvas:
        book = imports["canvas.csv"] = canvas.read(lists.canvas, assignment, lists.column)
        remarks += students.join(everybody, book.listings, "canvas", "the gradebook")
    elif any(one.ids.get("canvas", "").isdigit() for one in everybody):
        imports["canvas.csv"] = canvas.Gradebook(
            lists.column or assignment.title, assignment.max_score
        )
    if any(one.ids.get("canvas", "").startswith("anon_") for one in everybody):
        remarks.append("Canvas cannot import scores for anonymous submissions.")
    if lists.moodle:
        sheet = imports["moodle.csv"] = moodle.read(lists.moodle, assignment)
        sheet.check_names(everybody)
        remarks += students.join(everybody, sheet.listings, "moodle", "the worksheet")
    elif any("moodle" in one.ids for one in everybody):
        remarks.append("For a file to upload to Moodle, give its grading worksheet with --moodle.")
    if lists.roster:  # last, so that its times win
        remarks += students.join(everybody, roster.read(lists.roster), "", "the roster")
    remarks += students.adopt(everybody, strays)
    students.settle(everybody)
    remarks += [remark for one in imports.values() for remark in one.remarks]
    remarks += _on_lateness(everybody, assignment.late)
    return Class({one: times.penalty(one, assignment.late) for one in everybody}, imports, remarks)


def _on_lateness(everybody: Sequence[Student], policy: LatePolicy) -> list[str]:
    if policy.due is None:
        return []
    remarks = []
    untimed = [one for one in everybody if one.sent and not one.stamp]
    cure = "Give times with --moodle, or in a `submitted` column of --roster."
    if unknown := [one.label for one in untimed if not one.is_timed]:
        remarks.append(
            f"No time is known for {count(len(unknown), 'submission')} ({listed(unknown)}), "
            f"so nothing is deducted for lateness. {cure}"
        )
    if late := [one.label for one in untimed if one.marked_late]:
        remarks.append(
            f"Canvas marks {listed(late)} as late, but not how late, so at most one day is "
            "counted. Give times in a `submitted` column of --roster."
        )
    if unclaimed := policy.unclaimed(one.goes_by for one in everybody):
        remarks.append(f"No student fits the extension for {listed(unclaimed, 'or')}.")
    return remarks
