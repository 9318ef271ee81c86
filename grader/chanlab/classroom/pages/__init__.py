"""The class's page and each student's. They hold no script, and load nothing."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import mean, median

import jinja2

from chanlab.classroom.assign.assignment import Assignment
from chanlab.classroom.assign.lateness import Penalty
from chanlab.classroom.gradebooks.gradebook import Grade
from chanlab.classroom.grading import feedback
from chanlab.classroom.grading.marks import Marks, number
from chanlab.classroom.intake.students import Student
from chanlab.classroom.pages import listing
from chanlab.classroom.similarity import alignment
from chanlab.classroom.similarity.index import Group
from chanlab.report.text import clip, count, harmless

_COMMONEST = 12
_templates = jinja2.Environment(
    loader=jinja2.PackageLoader(__name__, ""),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
    undefined=jinja2.StrictUndefined,
)
_templates.filters |= {"number": number, "harmless": harmless, "counted": count}


def _render(template: str, **values: object) -> bytes:
    return _templates.get_template(template).render(values).encode(errors="backslashreplace")


def for_student(
    title: str, student: Student, marks: Marks, penalty: Penalty
) -> Iterator[tuple[str, bytes]]:
    """The files of a student's folder, by name."""
    values = {"title": title, "student": student, "marks": marks, "penalty": penalty}
    yield "index.html", _render("student.html", feedback=feedback, **values)
    yield "feedback.txt", feedback.text(marks, penalty).encode(errors="backslashreplace")
    for step in marks.steps:
        for test in step.tests:
            if test.picture:
                yield f"{step.step.id}-{test.name}.html", test.picture.encode()
    for (lab, name), content in marks.found.files.items():
        yield f"{lab}/{name}", content


def comparisons(groups: Sequence[Group]) -> Iterator[tuple[str, bytes]]:
    """A page for each match, by its path."""
    for group in groups:
        for match in group.matches:
            sides = [(one, listing.highlighted(one.content)) for one in (match.work, group.work)]
            rows = alignment.rows(match.work.content, group.work.content)
            page = _render("comparison.html", group=group, match=match, sides=sides, rows=rows)
            yield group.page(match), page


@dataclass(frozen=True)
class _Failure:
    step: str
    verdict: str
    test: str  # "" if none could begin
    what: str


class Failures:
    """Who met each failure first in a step. Later ones mostly follow from the first."""

    def __init__(self) -> None:
        self._students: dict[_Failure, list[Student]] = defaultdict(list)

    def add(self, student: Student, marks: Marks) -> None:
        for step in marks.steps:
            if test := next((test for test in step.tests if not test.passed), None):
                if test.picture:
                    failure = _Failure(step.step.id, test.verdict, test.name, test.about)
                elif test.kind == "todo":
                    failure = _Failure(step.step.id, "unfinished", "", "a TODO is still there")
                else:
                    failure = _Failure(step.step.id, test.verdict, "", clip(test.message, 100))
                self._students[failure].append(student)

    def commonest(self) -> list[tuple[_Failure, list[Student]]]:
        ranked = sorted(self._students.items(), key=lambda item: (-len(item[1]), item[0].step))
        return ranked[:_COMMONEST]


def distribution(scores: Sequence[float], most: float) -> list[tuple[str, int]]:
    """By tenths of the maximum. Full marks have a bar of their own."""
    tenths = [int(round(10 * score / (most or 1), 9)) for score in scores]
    labels = [*(f"{10 * at}\N{EN DASH}{10 * at + 9}" for at in range(10)), "100"]
    return [(label, tenths.count(at)) for at, label in enumerate(labels)]


def for_class(
    assignment: Assignment,
    grades: Sequence[Grade],
    failures: Failures,
    groups: Sequence[Group],
    remarks: Sequence[str],
) -> bytes:
    scored = [grade for grade in grades if grade.score is not None]
    scores = [grade.score or 0 for grade in scored]
    columns = zip(*([score or 0 for score in grade.steps] for grade in scored), strict=True)
    return _render(
        "class.html",
        assignment=assignment,
        grades=grades,
        scores=scores,
        mean=mean(scores or [0]),
        median=median(scores or [0]),
        bars=distribution(scores, assignment.max_score),
        steps=[
            (step, mean(column), column.count(step.points))
            for step, column in zip(assignment.steps, columns, strict=False)
        ],
        failures=failures.commonest(),
        groups=groups,
        remarks=remarks,
    )
