"""The class's failures, grouped by their cause.

Only a student's first failure in a step is taken, since later ones mostly follow from it.
"""

import re
from dataclasses import dataclass, field

from chanlab.classroom.grading.marks import Marks, StepMarks
from chanlab.classroom.grading.outcome import TestOutcome
from chanlab.classroom.intake.students import Student
from chanlab.classroom.pages import locations
from chanlab.model.codes import Kind
from chanlab.report.text import clip


@dataclass(frozen=True, slots=True)
class Case:
    student: Student
    anchor: str  # in the student's page
    line: str  # such as "stock.c:12", if one of their own is known


@dataclass(frozen=True)
class Cause:
    where: str  # a step, or the files that do not build
    verdict: str
    what: str
    cases: dict[str, dict[str, Case]] = field(default_factory=dict)  # by test, then by student

    @property
    def students(self) -> int:
        return sum(map(len, self.cases.values()))


def _impersonal(message: str) -> str:
    """Without the names and numbers that differ from student to student."""
    return clip(
        re.sub(r"'[^']*'|`[^`]*`|\b\d+\b", "\N{HORIZONTAL ELLIPSIS}", message.split("\n")[0]), 140
    )


def _cause(step: StepMarks, test: TestOutcome) -> Cause:
    if test.kind == Kind.TODO:
        return Cause(step.step.id, "unfinished", "a TODO is still there")
    if not test.picture:  # it never ran, and neither did any step with the same files
        files = ", ".join(f"{step.step.lab.name}/{name}" for name in step.step.files)
        is_forbidden = test.verdict == "forbidden"  # then the name is the cause
        what = clip(test.message, 140) if is_forbidden else _impersonal(test.message)
        return Cause(files, test.verdict, what)
    if test.verdict == "wrong":
        return Cause(step.step.id, test.verdict, test.about)
    if test.verdict == "panic" or test.kind == Kind.MISUSE:
        return Cause(step.step.id, test.verdict, _impersonal(test.message))
    return Cause(step.step.id, test.verdict, test.kind.replace("-", " "))


class Causes:
    def __init__(self) -> None:
        self._causes: dict[tuple[str, str, str], Cause] = {}

    def add(self, student: Student, marks: Marks) -> None:
        for step in marks.steps:
            for test in step.failures[:1]:
                new = _cause(step, test)
                cause = self._causes.setdefault((new.where, new.verdict, new.what), new)
                place = next(iter(locations.of_failure(test.report, step.step, marks.found)), None)
                case = Case(student, place.anchor if place else step.step.id, str(place or ""))
                cases = cause.cases.setdefault(test.name if test.picture else "", {})
                cases.setdefault(student.folder, case)

    def ranked(self) -> list[Cause]:
        """The most common first."""
        return sorted(self._causes.values(), key=lambda cause: (-cause.students, cause.where))
