"""Taking out of a submission's marks what the student may not see.

That is the grading seed, always, and the hidden tests until the assignment shows them. Whatever
goes to a student is made from the result, so no score, name or verdict can give them away.
"""

from dataclasses import replace
from datetime import datetime

from chanlab.classroom.assign.assignment import Assignment
from chanlab.classroom.assign.lateness import stated
from chanlab.classroom.grading.marks import Marks, StepMarks, earned
from chanlab.classroom.grading.outcome import TestOutcome
from chanlab.course.lab import Step
from chanlab.search import tokens


def only(step: Step, hidden: bool) -> Step:
    """The step with only its hidden tests, or only its public ones."""
    return replace(step, tests=tuple(test for test in step.tests if test.hidden == hidden))


def has_hidden(step: Step) -> bool:
    return any(test.hidden for test in step.tests)


def _public(marks: StepMarks) -> StepMarks:
    step = only(marks.step, hidden=False)
    waived = marks.waived.intersection(test.name for test in step.tests)
    tests = tuple(test for test in marks.tests if not test.hidden)
    score = earned(step, tests, waived) if tests and marks.score is not None else marks.score
    return replace(marks, step=step, score=score, tests=tests, waived=waived)


def provisional(marks: Marks, notice: str) -> Marks:
    """Marks that come from the public tests alone, labelled as such."""
    found = replace(marks.found, notes=(*marks.found.notes, notice))
    return replace(marks, found=found, is_public_only=True)


def unexplained(step: StepMarks) -> StepMarks:
    """A hidden test keeps its name and verdict, and any report that a public test has too."""
    public = {test.report for test in step.tests if not test.hidden}

    def bare(test: TestOutcome) -> TestOutcome:
        if test.passed or test.report in public:
            return test
        report = f"The hidden test {test.name} fails. Its report is not shown."
        return TestOutcome(test.name, test.verdict, hidden=True, report=report)

    return replace(step, tests=tuple(map(bare, step.tests)))


def _without_seed(test: TestOutcome) -> TestOutcome:
    """A stored result may have a token that holds the seed."""
    if not test.replay or tokens.parse(test.replay).is_public:
        return test
    lines = [line for line in test.report.split("\n") if test.replay not in line]
    return replace(test, replay="", report="\n".join(lines).rstrip())


def for_student(marks: Marks, assignment: Assignment, now: datetime) -> Marks:
    """For `grade`. An assignment with no date at all is taken to be over, but since that is not
    certain, its hidden tests give only their verdicts."""
    visibility, late, steps = assignment.visibility, assignment.late, marks.steps
    if assignment.seed:
        steps = tuple(replace(one, tests=tuple(map(_without_seed, one.tests))) for one in steps)
    if _is_withheld(assignment, now):
        public = replace(marks, steps=tuple(map(_public, steps)))
        return provisional(public, visibility.notice(late))
    if not (visibility.explain and visibility.is_shown(late, now)):
        steps = tuple(map(unexplained, steps))
    return replace(marks, steps=steps)


def remarks(assignment: Assignment, now: datetime) -> list[str]:
    """For the instructor, who might otherwise hand out scores that the feedback withholds."""
    if not _is_withheld(assignment, now):
        return []
    moment = assignment.visibility.moment(assignment.late)
    again = f"Grade again after {stated(moment)}, or set" if moment else "To show them, change"
    return [
        "The gradebooks count the hidden tests, but feedback/ has the public tests only. "
        f"{again} `show_hidden` in the assignment file."
    ]


def _is_withheld(assignment: Assignment, now: datetime) -> bool:
    """Whether the feedback of `grade` leaves hidden tests out."""
    visibility, late = assignment.visibility, assignment.late
    is_undated = visibility.show == "after_due" and late.due is None
    is_shown = is_undated or visibility.is_shown(late, now)
    return not is_shown and any(map(has_hidden, assignment.steps))
