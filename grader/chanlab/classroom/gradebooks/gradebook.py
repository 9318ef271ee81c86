"""A row for each student, which is all that is kept in memory, and grades.csv."""

from collections.abc import Sequence
from dataclasses import dataclass

from chanlab.classroom.assign.assignment import Assignment
from chanlab.classroom.assign.lateness import Penalty
from chanlab.classroom.grading import feedback
from chanlab.classroom.grading.marks import Marks, number
from chanlab.classroom.intake import sheets
from chanlab.classroom.intake.students import Student
from chanlab.classroom.intake.submission import Status
from chanlab.report.text import clip, harmless

_CURES = {
    "ambiguous": "Decide in the file of --marks, with `use` or `ignore`.",
    "unreadable": "Have it sent again, or give a `score` in the file of --marks.",
    "unmarked": "Fill in the rubric in the file of --marks.",
}


def _status(marks: Marks, penalty: Penalty) -> Status:
    if marks.given("score"):
        return "graded"
    if marks.status not in ("graded", "empty"):
        return marks.status
    if penalty.doubt:
        return "undated"
    return "unmarked" if None in marks.given("rubric") else marks.status


@dataclass(frozen=True, slots=True)
class Grade:
    student: Student
    status: Status
    score: float | None  # less the penalty
    steps: tuple[float | None, ...]
    penalty: Penalty
    note: str
    summary: str  # for the student
    change: str = ""  # for the instructor: what the latest regrade to change this score did

    @staticmethod
    def of(student: Student, marks: Marks, penalty: Penalty) -> Grade:
        errors = [
            f"The grader failed on {one.step.id}: {clip(' '.join(one.error.split()), 400)}"
            for one in marks.steps
            if one.error
        ]
        remarks = feedback.remarks(marks, penalty)
        status = _status(marks, penalty)
        todo = [
            *errors[:1],
            student.doubt,
            penalty.doubt,
            "" if student.doubt else _CURES.get(status, ""),
        ]
        steps = [f"{one.step.id} {feedback.step_score(one)} {one.verdict}." for one in marks.steps]
        return Grade(
            student,
            status,
            marks.final(penalty),
            tuple(one.score for one in marks.steps),
            penalty,
            " ".join([*remarks, *(harmless(one) for one in todo if one)]),
            " ".join([feedback.score_line(marks, penalty), *remarks, *steps]),
        )

    @property
    def needs_a_person(self) -> bool:
        return self.score is None and self.status != "missing"

    @property
    def has_feedback(self) -> bool:
        return bool(self.student.sent) or self.score is not None

    def out_of(self, most: float, assignment: Assignment) -> str:
        """The score on a platform's own scale."""
        assert self.score is not None
        return number(self.score * most / (assignment.max_score or 1))


def scaling(path: object, most: float, assignment: Assignment) -> list[str]:
    ours, theirs = number(assignment.max_score), number(most)
    return [f"{path} is out of {theirs}, so its scores are scaled from {ours}."] * (ours != theirs)


def as_csv(assignment: Assignment, grades: Sequence[Grade]) -> bytes:
    steps = [step.id for step in assignment.steps]
    header = ["student", "score", "max_score", *steps, "status", "late_days", "late_percent"]
    slip_days = ["slip_days_used", "slip_days_left"] * (assignment.late.slip_days is not None)
    rows = (
        [
            grade.student.label,
            *map(number, (grade.score, assignment.max_score, *grade.steps)),
            grade.status,
            *map(number, _lateness(grade)),
            harmless(grade.student.name),
            grade.note,
            grade.student.folder * grade.has_feedback,
            harmless(grade.student.group),
            *map(number, (grade.penalty.slip_days, grade.penalty.slip_days_left)[: len(slip_days)]),
        ]
        for grade in grades
    )
    return sheets.write([[*header, "name", "note", "feedback", "group", *slip_days], *rows])


def _lateness(grade: Grade) -> tuple[float | None, float | None]:
    """Days and percent, as far as they are known."""
    student, penalty = grade.student, grade.penalty
    if penalty.doubt:
        return None, None
    has_days = student.stamps or student.marked_late is False
    return penalty.days if has_days else None, penalty.percent
