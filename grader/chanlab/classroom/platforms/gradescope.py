"""Gradescope. Its contract is docs/specs.md of github.com/gradescope/autograder_samples."""

import json
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any

from chanlab.classroom.assign.assignment import Assignment
from chanlab.classroom.assign.lateness import LatePolicy, Penalty
from chanlab.classroom.grading import feedback, redaction
from chanlab.classroom.grading.marks import Marks, StepMarks, earned, number
from chanlab.classroom.intake.submission import Found, find
from chanlab.classroom.platforms import bundle, marking
from chanlab.classroom.platforms.bundle import Files, Limits, Settings
from chanlab.course.lab import Step
from chanlab.system import files
from chanlab.system.errors import ChanlabError

LIMITS = Limits(seconds=600, megabytes=768)
_ROOM = 400_000
_VISIBILITIES = {"after_due": "after_due_date", "always": "visible", "never": "hidden"}
_WHEN_SHOWN = {
    "after_due_date": "Students see hidden tests and their total after its last due date.",
    "after_published": "Students see hidden tests and their total when you publish the grades.",
    "visible": "Students see hidden tests at every submission.",
    "hidden": "Students never see hidden tests or their total there.",
}
_NOTICE = "Your mark also depends on hidden tests, which Gradescope does not show at first."


def contents(assignment: Assignment, settings: Settings) -> Files:
    if assignment.late.slip_days:
        raise ChanlabError(
            "Slip days need `chanlab grade`, which sees every assignment. Take them out of [late] "
            "to export, and grade Gradescope's download for the final marks."
        )
    return {
        "setup.sh": bundle.script("gradescope-setup.sh"),
        "run_autograder": bundle.script("gradescope-run.sh", limits=settings.limits.arguments),
        **bundle.under("kit", bundle.kit()),
        **bundle.under("course", bundle.course(assignment)),
    }


def directions(assignment: Assignment, settings: Settings, out: Path) -> Iterator[str]:
    yield f"Make a programming assignment with {number(assignment.test_points)} autograder points."
    yield f"Upload {out} as its autograder, on Ubuntu 22.04 or later."
    minutes = number(settings.limits.seconds / 60)
    yield f"It needs a timeout of {minutes} minutes, and {settings.limits.megabytes} MB."
    if assignment.due:
        yield assignment.late.describe()
        yield "The bundle applies that policy and your extensions, so deduct nothing yourself."
    if any(map(redaction.has_hidden, assignment.steps)):
        yield _WHEN_SHOWN[_visibility(assignment)]


def _extended(late: LatePolicy, user: dict[str, Any], usual: str | None) -> LatePolicy:
    """An extension that was granted in Gradescope gives the user a due date of their own."""
    own = (user.get("assignment") or {}).get("due_date")
    if not (own and usual and late.due) or _moment(own) <= _moment(usual):
        return late
    deadline = _moment(own).astimezone(late.due.tzinfo)
    return replace(late, extensions={**late.extensions, _alias(user): deadline})


def _moment(text: str) -> datetime:
    return datetime.fromisoformat(text.replace("Z", "+00:00"))


def _alias(user: dict[str, Any]) -> str:
    return f"Gradescope user {user['id']}"


def _penalty(late: LatePolicy, root: Path) -> Penalty:
    """A group has the latest deadline of any member."""
    if late.due is None:
        return Penalty()
    metadata = json.loads((root / "submission_metadata.json").read_bytes())
    names = []
    for user in metadata["users"]:
        late = _extended(late, user, metadata["assignment"]["due_date"])
        names += [_alias(user), *(str(user[k]) for k in ("email", "name", "sid") if user.get(k))]
    return late.penalty(names, _moment(metadata["created_at"]))


def _visibility(assignment: Assignment) -> str:
    """Of hidden tests. Gradescope decides when it is, so a date means when grades are published."""
    show = assignment.visibility.show
    return "after_published" if isinstance(show, datetime) else _VISIBILITIES[show]


def _test(marks: Marks, step: StepMarks, visibility: str) -> dict[str, Any]:
    points = {} if step.score is None else {"score": step.score, "max_score": step.step.points}
    return points | {
        "name": marking.title(step),
        "name_format": "text",
        "status": "passed" if step.passed else "failed",
        "output": marking.shortened(feedback.step_text(step), marks, _ROOM),
        "output_format": "text",
        "visibility": visibility,
    }


def _whole(step: Step, public: StepMarks, hidden: StepMarks) -> StepMarks:
    for part in (public, hidden):
        if not part.tests:
            return replace(part, step=step)
    outcomes = {test.name: test for test in (*public.tests, *hidden.tests)}
    tests = tuple(outcomes[test.name] for test in step.tests)
    return StepMarks(step, earned(step, tests), tests)


def _marks(assignment: Assignment, found: Found, limits: Limits) -> Iterator[tuple[Marks, Marks]]:
    """The public marks so far, and the whole. Hidden tests run last and apart, so that even one
    that uses up the time or the memory changes nothing that is visible."""
    steps = assignment.steps
    public = [redaction.only(step, hidden=False) for step in steps]
    hidden = [redaction.only(step, hidden=True) for step in steps if redaction.has_hidden(step)]
    for parts in marking.as_they_come(replace(assignment, steps=(*public, *hidden)), found, limits):
        marking.exit_if_faulty(parts)
        visible, rest = parts.steps[: len(steps)], iter(parts.steps[len(steps) :])
        whole = tuple(
            _whole(step, one, next(rest)) if redaction.has_hidden(step) else one
            for step, one in zip(steps, visible, strict=True)
        )
        if not assignment.visibility.explain:
            whole = tuple(map(redaction.unexplained, whole))
        yield Marks(found, visible), Marks(found, whole)


def _tests(public: Marks, whole: Marks, visibility: str) -> Iterator[dict[str, Any]]:
    """Gradescope hides the total for as long as it hides any test."""
    for visible, step in zip(public.steps, whole.steps, strict=True):
        if visibility != "visible" and redaction.has_hidden(step.step):
            preview = _test(public, replace(visible, score=None), "visible")
            yield preview | {"name": f"{marking.title(step)} (public tests)"}
            yield _test(whole, step, visibility)
        else:
            yield _test(whole, step, "visible")


def grade(assignment: Assignment, root: Path, limits: Limits) -> None:
    penalty, visibility = _penalty(assignment.late, root), _visibility(assignment)
    is_withheld = visibility != "visible" and any(map(redaction.has_hidden, assignment.steps))
    for public, whole in _marks(assignment, find(root / "submission", assignment), limits):
        shown = redaction.provisional(public, _NOTICE) if is_withheld else whole
        results = {
            "score": penalty.applied_to(marking.earned(whole)),  # overrides the sum of the tests
            "output": marking.shortened(marking.summary(shown, penalty), shown, _ROOM),
            "output_format": "text",
            "stdout_visibility": "hidden",
            "tests": list(_tests(public, whole, visibility)),
        }
        files.write_whole(root / "results" / "results.json", json.dumps(results).encode())
