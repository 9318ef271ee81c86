"""Grading a class, from its submissions to the files in --out."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from chanlab.classroom import pages
from chanlab.classroom.assign.assignment import Assignment
from chanlab.classroom.gradebooks import gradebook, junit
from chanlab.classroom.gradebooks.enrolment import Class
from chanlab.classroom.gradebooks.gradebook import Grade
from chanlab.classroom.grading.dispatch import Dispatcher
from chanlab.classroom.grading.outputs import Outputs
from chanlab.classroom.intake import sheets
from chanlab.classroom.intake.students import Student
from chanlab.classroom.intake.submission import Found, among, nothing
from chanlab.classroom.similarity.index import Group, Index

GRADES, PAGE, SIMILAR = "grades.csv", "index.html", "similar.csv"


@dataclass(frozen=True)
class Graded:
    grades: Sequence[Grade]
    groups: Sequence[Group]


def _found(student: Student, assignment: Assignment) -> Found:
    if not student.sent:
        return nothing(assignment, "missing", "Nothing was submitted.")
    return among(student.entries(), assignment)


def _similar(groups: Sequence[Group]) -> Iterator[list[str]]:
    yield ["file", "student", "like", "percent", "same_text", "source", "page"]
    for group in groups:
        for one in group.matches:
            row = [group.file, one.work.who, group.work.who, str(one.percent)]
            yield [*row, "yes" if one.same_text else "no", group.work.source, group.page(one)]


def grade_class(
    assignment: Assignment,
    everybody: Class,
    dispatcher: Dispatcher,
    index: Index,
    out: Outputs,
    advance: Callable[[], None],
) -> Graded:
    """Calls `advance` for each student. The gradebooks are written last, and whole."""
    grades, failures = [], pages.Failures()
    marked = dispatcher.marks(_found(student, assignment) for student in everybody.penalties)
    for (student, penalty), marks in zip(everybody.penalties.items(), marked, strict=True):
        grades.append(Grade.of(student, marks, penalty))
        failures.add(student, marks)
        index.add(student.label, marks.found)
        if student.sent:
            for name, content in pages.for_student(assignment.title, student, marks, penalty):
                out.write(f"feedback/{student.folder}/{name}", content)
            out.write(f"junit/{student.folder}.xml", junit.as_xml(student.label, marks))
        advance()
    groups = index.groups()
    out.write(GRADES, gradebook.as_csv(assignment, grades))
    for name, platform in everybody.imports.items():
        out.write(name, platform.filled(assignment, grades))
    for name, content in pages.comparisons(groups):
        out.write(name, content)
    out.write(SIMILAR, sheets.write(_similar(groups)))
    out.write(PAGE, pages.for_class(assignment, grades, failures, groups, everybody.remarks))
    out.sweep()
    return Graded(grades, groups)
