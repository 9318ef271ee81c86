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
        steps = [f"{one.step.id} {feedback.step_score(one)} {one.verdict}." for one in marks.steps]
        return Grade(
            student,
            marks.status,
            marks.final(penalty),
            tuple(one.score for one in marks.steps),
            penalty,
            " ".join([*map(harmless, errors[:1]), *remarks]),
            " ".join([feedback.score_line(marks, penalty), *remarks, *steps]),
        )

    @property
    def needs_a_person(self) -> bool:
        return self.score is None and self.status != "missing"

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
    rows = (
        [
            grade.student.label,
            *map(number, (grade.score, assignment.max_score, *grade.steps)),
            grade.status,
            number(grade.penalty.days if grade.student.is_timed else None),
            number(grade.penalty.percent),
            harmless(grade.student.name),
            grade.note,
        ]
        for grade in grades
    )
    return sheets.write([[*header, "name", "note"], *rows])
