"""A row for each student, which is all that is kept in memory, and grades.csv."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from chanlab.classroom.assign.assignment import Assignment
from chanlab.classroom.assign.lateness import Penalty
from chanlab.classroom.gradebooks.uploads import Standing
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
    "provisional": "This score is not final: no list says when the work was submitted.",
}
_EXCUSED = "EX"  # in Canvas


def _status(student: Student, marks: Marks, penalty: Penalty) -> Status:
    if marks.given("score"):
        return "graded"
    if marks.status not in ("graded", "empty"):
        return marks.status
    if penalty.doubt:
        return "draft" if student.draft else "undated"
    if None in marks.given("rubric"):
        return "unmarked"
    return "provisional" if penalty.is_assumed and marks.score else marks.status


@dataclass(frozen=True, slots=True)
class Grade:
    student: Student
    status: Status
    score: float | None  # less the penalty
    steps: tuple[float | None, ...]
    penalty: Penalty
    note: str
    summary: str  # for the student
    has_score_by_hand: bool = False  # in the file of --marks
    change: str = ""  # for the instructor: what the latest regrade to change this score did

    @staticmethod
    def of(student: Student, marks: Marks, penalty: Penalty) -> Grade:
        errors = [
            f"The grader failed on {one.step.id}: {clip(' '.join(one.error.split()), 400)}"
            for one in marks.steps
            if one.error
        ]
        remarks = feedback.remarks(marks, penalty)
        status = _status(student, marks, penalty)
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
            bool(marks.given("score")),
        )

    @property
    def needs_a_person(self) -> bool:
        return self.score is None and self.status not in ("missing", "excused")

    @property
    def has_feedback(self) -> bool:
        return bool(self.student.sent) or self.has_score_by_hand

    def out_of(self, most: float, assignment: Assignment) -> str:
        """The score on a platform's own scale, or nothing."""
        return "" if self.score is None else number(self.score * most / (assignment.max_score or 1))

    def overridden(self, by: Standing, assignment: Assignment) -> Grade:
        """With the mark that stands on a platform as its score, since that is the final one. A
        submission that needs a person still does."""
        note = f"{by.sentence(self.score, assignment.max_score)} {self.note}".strip()
        points = sheets.amount(by.mark)
        if by.mark == _EXCUSED and self.status != "error":
            return replace(self, note=note, status="excused", score=None)
        if points is None or self.needs_a_person:
            return replace(self, note=note)
        score = round(points * assignment.max_score / (by.most or 1), 2)
        return replace(self, note=note, status="overridden", score=score)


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
