"""Grading a class, from its submissions to the files in --out."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from chanlab.classroom import pages
from chanlab.classroom.assign.assignment import Assignment
from chanlab.classroom.gradebooks import gradebook, junit, record
from chanlab.classroom.gradebooks.enrolment import Class
from chanlab.classroom.gradebooks.gradebook import Grade
from chanlab.classroom.gradebooks.record import Change, Record
from chanlab.classroom.gradebooks.uploads import Standing, Uploads
from chanlab.classroom.grading import by_hand, jobs, redaction
from chanlab.classroom.grading.dispatch import Dispatcher
from chanlab.classroom.grading.outputs import Outputs
from chanlab.classroom.intake import sheets
from chanlab.classroom.intake.students import Student
from chanlab.classroom.intake.submission import Found, among, nothing
from chanlab.classroom.similarity.index import Group, Index
from chanlab.report.text import listed

GRADES, PAGE, SIMILAR = "grades.csv", "index.html", "similar.csv"
CHANGES = "changes.csv"
ALWAYS_WRITTEN = (GRADES, PAGE, SIMILAR, CHANGES, record.NAME)


@dataclass(frozen=True)
class Graded:
    grades: Sequence[Grade]
    groups: Sequence[Group]
    changes: Sequence[Change]  # by this run
    remarks: Sequence[str]


def _found(student: Student, assignment: Assignment) -> Found:
    if student.doubt:
        return nothing(assignment, "ambiguous", "Nothing was found under this name.")
    if not student.sent:
        return nothing(assignment, "missing", "Nothing was submitted.")
    found = among(student.entries(), assignment, student.choices)
    if not student.team:
        return found
    members = listed([one.name or one.label for one in student.team], most=len(student.team))
    return replace(found, notes=(f"This is the work of {student.group}: {members}.", *found.notes))


def _similar(groups: Sequence[Group]) -> Iterator[list[str]]:
    yield ["file", "student", "like", "percent", "same_text", "source", "page"]
    for group in groups:
        for one in group.matches:
            row = [group.file, one.work.who, group.work.who, str(one.percent)]
            yield [*row, "yes" if one.same_text else "no", group.work.source, group.page(one)]


def _final(
    grade: Grade, assignment: Assignment, standing: dict[str, Standing], changes: dict[str, str]
) -> Grade:
    label = grade.student.label
    grade = replace(grade, change=changes.get(label, ""))
    return grade.overridden(standing[label], assignment) if label in standing else grade


def grade_class(
    assignment: Assignment,
    everybody: Class,
    dispatcher: Dispatcher,
    index: Index,
    out: Outputs,
    past: Record,
    advance: Callable[[], None],
) -> Graded:
    """Calls `advance` for each student. The gradebooks are written last, and whole."""
    grades, failures, rows = [], pages.Causes(), {}
    exams = {step.id: jobs.StepSpec.of(step, assignment.seed).digest for step in assignment.steps}
    now, extended = datetime.now(UTC), replace(assignment, late=everybody.late)
    marked = dispatcher.marks(_found(student, assignment) for student in everybody.penalties)
    for (student, penalty), tested in zip(everybody.penalties.items(), marked, strict=True):
        marks = by_hand.applied(tested, assignment, everybody.decisions[student])
        grade = Grade.of(student, marks, penalty)
        grades.append(grade)
        rows[student] = record.row(grade, marks, penalty, exams)
        failures.add(student, marks)
        if student is (student.team or [student])[0]:  # a group's members have the same files
            index.add(student.label, marks.found)
        if grade.has_feedback:
            shown = redaction.for_student(marks, extended, now)
            for name, content in pages.for_student(assignment.title, student, shown, penalty):
                out.write(f"feedback/{student.folder}/{name}", content)
            out.write(f"junit/{student.folder}.xml", junit.as_xml(student.label, marks))
        advance()
    groups = index.groups()
    filled = {
        name: platform.filled(assignment, grades, past.uploads.setdefault(name, Uploads()))
        for name, platform in everybody.imports.items()
    }
    changes = past.update(assignment, rows)
    standing = {label: mark for one in filled.values() for label, mark in one.standing.items()}
    kept = [
        f"{label}: {standing[label].sentence(grade.score, assignment.max_score)}"
        for grade in grades
        if (label := grade.student.label) in standing
    ]
    latest = {change.student: str(change) for change in past.changes}
    grades = [_final(grade, assignment, standing, latest) for grade in grades]
    notices = [*kept, *redaction.remarks(extended, now)]
    remarks = [*notices, *(remark for one in filled.values() for remark in one.remarks)]
    if everybody.ledger:
        remarks += everybody.ledger.save(everybody.penalties)
    out.write(record.NAME, past.dumps())  # first, so that nothing can be imported unrecorded
    out.write(CHANGES, past.changes_as_csv())
    out.write(GRADES, gradebook.as_csv(assignment, grades))
    for name, one in filled.items():
        out.write(name, one.content)
    for name, content in pages.comparisons(groups):
        out.write(name, content)
    out.write(SIMILAR, sheets.write(_similar(groups)))
    out.write(
        PAGE, pages.for_class(assignment, grades, failures, groups, [*everybody.remarks, *notices])
    )
    out.sweep()
    return Graded(grades, groups, changes, remarks)
