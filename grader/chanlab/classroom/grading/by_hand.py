"""Applying the instructor's decisions to what the tests gave. No code is run again for it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from chanlab.classroom.assign.assignment import Assignment
from chanlab.classroom.grading.marks import HandMark, Marks, StepMarks, earned
from chanlab.classroom.intake.hand_marks import Decision

_UNDECIDED = "Another file that was sent could be the work, so your instructor will choose."


def _waived(step: StepMarks, names: frozenset[str]) -> StepMarks:
    """The other tests carry the step's points, unless that would lower the score."""
    if not names or step.score is None or not step.tests:
        return step
    return replace(step, score=max(step.score, earned(step.step, step.tests, names)), waived=names)


def _hand_marks(assignment: Assignment, decisions: Sequence[Decision]) -> Iterator[HandMark]:
    given = {item: points for one in decisions for item, points in one.rubric.items()}
    for item, most in assignment.rubric.items():
        yield HandMark("rubric", given.get(item), item=item, most=most)
    last = next((one for one in reversed(decisions) if one.score is not None), None)
    for one in decisions:
        if one is last:
            yield HandMark("score", one.score, one.comment)
        elif one.adjust is not None and last is None:
            yield HandMark("adjust", one.adjust, one.comment)
        elif one.comment and one.score is None and one.adjust is None:
            yield HandMark("comment", comment=one.comment)


def applied(marks: Marks, assignment: Assignment, decisions: Sequence[Decision]) -> Marks:
    """A step that fails gets no score while another file could be the work. One that passes
    keeps its score, since the other file could do no better."""
    waivers = {waiver for one in decisions for waiver in one.waived}
    found, steps = marks.found, []
    for step in marks.steps:
        step = _waived(step, frozenset(name for of, name in waivers if of is step.step))
        has_rival = any((step.step.lab.name, name) in found.contested for name in step.step.files)
        if has_rival and step.tests and not step.passed:
            step, found = (
                replace(step, score=None, why=_UNDECIDED),
                replace(found, status="ambiguous"),
            )
        steps.append(step)
    return Marks(found, tuple(steps), tuple(_hand_marks(assignment, decisions)))
