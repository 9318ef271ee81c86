"""One submission's points: those of its tests, and those given by hand."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from chanlab.classroom.assign.assignment import Assignment
from chanlab.classroom.assign.lateness import Penalty
from chanlab.classroom.grading import jobs
from chanlab.classroom.grading.outcome import Outcome, TestOutcome
from chanlab.classroom.intake.submission import Found, Status
from chanlab.course.lab import Step
from chanlab.model.result import StepResult, TestResult
from chanlab.report.text import listed
from chanlab.system.errors import ChanlabError


@dataclass(frozen=True)
class StepMarks:
    step: Step
    score: float | None  # None if it could not be graded, which is not a zero
    tests: tuple[TestOutcome, ...] = ()  # as step.tests, or none if nothing ran
    why: str = ""  # nothing ran; for the student
    error: str = ""  # the grader's own failure; for the instructor
    waived: frozenset[str] = frozenset()  # the names of tests that do not count

    @property
    def failures(self) -> list[TestOutcome]:
        """Those that count."""
        return [test for test in self.tests if not test.passed and test.name not in self.waived]

    @property
    def passed(self) -> bool:
        return bool(self.tests) and not self.failures

    @property
    def verdict(self) -> str:
        if not self.tests:
            return "not graded" if self.score is None else "no file"
        return next((test.verdict for test in self.failures), "pass")


@dataclass(frozen=True)
class HandMark:
    """An item of the rubric, an adjustment, a score that replaces all else, or only a comment."""

    kind: Literal["rubric", "adjust", "score", "comment"]
    points: float | None = None  # None for a comment, and for an item that is not marked yet
    comment: str = ""  # for the student
    item: str = ""  # of the rubric
    most: float = 0  # that the item is worth


@dataclass(frozen=True)
class Marks:
    found: Found
    steps: tuple[StepMarks, ...]
    by_hand: tuple[HandMark, ...] = ()
    is_public_only: bool = False  # hidden tests count too, but are left out of these

    @property
    def status(self) -> Status:
        return "error" if any(step.error for step in self.steps) else self.found.status

    @property
    def score(self) -> float | None:
        """Of the tests and the rubric, before lateness and adjustments."""
        parts = [*(step.score for step in self.steps), *self.given("rubric")]
        return None if None in parts else round(sum(filter(None, parts)), 2)

    @property
    def max_score(self) -> float:
        rubric = sum(mark.most for mark in self.by_hand)
        return round(sum(one.step.points for one in self.steps) + rubric, 2)

    def given(self, kind: str) -> list[float | None]:
        return [mark.points for mark in self.by_hand if mark.kind == kind]

    def final(self, penalty: Penalty) -> float | None:
        """What goes into the gradebook."""
        if decided := self.given("score"):
            return decided[0]
        if self.score is None or penalty.doubt:
            return None
        adjustment = sum(filter(None, self.given("adjust")))
        return max(0, round(penalty.applied_to(self.score) + adjustment, 2))


def number(points: float | None) -> str:
    return "" if points is None else f"{points:.2f}".rstrip("0").removesuffix(".")


def earned(step: Step, outcomes: Sequence[TestOutcome], without: Collection[str] = ()) -> float:
    tests = tuple(
        TestResult(test.name, found.verdict, weight=test.weight)
        for test, found in zip(step.tests, outcomes, strict=True)
        if test.name not in without
    )
    return StepResult(step.id, step.title, step.points, tests).score


def scored(step: Step, outcome: Outcome) -> StepMarks:
    return StepMarks(step, earned(step, outcome.tests), outcome.tests)


def without_files(step: Step, found: Found) -> StepMarks:
    lacking = [name for name in step.files if (step.lab.name, name) not in found.files]
    if any((step.lab.name, name) in found.undecided for name in lacking):
        return StepMarks(
            step, None, why=f"{listed(lacking)} could not be taken from the submission."
        )
    return StepMarks(step, 0, why=f"The submission has no {listed(lacking, 'or')}.")


def failed(step: Step, error: BaseException) -> StepMarks:
    said = str(error) if isinstance(error, ChanlabError) else f"{type(error).__name__}: {error}"
    return StepMarks(step, None, why="The grader failed. This is not a zero.", error=said)


def each_step(assignment: Assignment, found: Found) -> Iterator[StepMarks]:
    """Grades one step at a time in this process."""
    for step in assignment.steps:
        solution = found.solution(step)
        if solution is None:
            yield without_files(step, found)
            continue
        try:
            marks = scored(
                step, jobs.run(jobs.Job(jobs.StepSpec.of(step, assignment.seed), solution))
            )
        except (ChanlabError, OSError) as error:
            marks = failed(step, error)
        yield marks


def mark(assignment: Assignment, found: Found) -> Marks:
    return Marks(found, tuple(each_step(assignment, found)))
