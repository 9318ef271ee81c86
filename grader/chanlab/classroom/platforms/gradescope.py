"""Gradescope. Its contract is docs/specs.md of github.com/gradescope/autograder_samples."""

import json
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any

from chanlab.classroom.assign.assignment import Assignment
from chanlab.classroom.assign.lateness import LatePolicy, Penalty
from chanlab.classroom.grading import feedback
from chanlab.classroom.grading.marks import Marks, StepMarks, number
from chanlab.classroom.intake.submission import find
from chanlab.classroom.platforms import bundle, marking
from chanlab.classroom.platforms.bundle import Files, Limits, Settings
from chanlab.system import files

LIMITS = Limits(seconds=600, megabytes=768)
_ROOM = 400_000


def contents(assignment: Assignment, settings: Settings) -> Files:
    return {
        "setup.sh": bundle.script("gradescope-setup.sh"),
        "run_autograder": bundle.script("gradescope-run.sh", limits=settings.limits.arguments),
        **bundle.under("kit", bundle.kit()),
        **bundle.under("course", bundle.course(assignment)),
    }


def directions(assignment: Assignment, settings: Settings, out: Path) -> Iterator[str]:
    yield f"Make a programming assignment with {number(assignment.max_score)} autograder points."
    yield f"Upload {out} as its autograder, on Ubuntu 22.04 or later."
    minutes = number(settings.limits.seconds / 60)
    yield f"It needs a timeout of {minutes} minutes, and {settings.limits.megabytes} MB."
    if assignment.due:
        yield assignment.late.describe()
        yield "The bundle applies that policy and your extensions, so deduct nothing yourself."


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


def _test(marks: Marks, step: StepMarks) -> dict[str, Any]:
    points = {} if step.score is None else {"score": step.score, "max_score": step.step.points}
    return points | {
        "name": marking.title(step),
        "name_format": "text",
        "status": "passed" if step.passed else "failed",
        "output": marking.shortened(feedback.step_text(step), marks, _ROOM),
        "output_format": "text",
        "visibility": "visible",
    }


def grade(assignment: Assignment, root: Path, limits: Limits) -> None:
    penalty = _penalty(assignment.late, root)
    found = find(root / "submission", assignment)
    for marks in marking.as_they_come(assignment, found, limits):
        marking.exit_if_faulty(marks)
        results = {
            "score": penalty.applied_to(marking.earned(marks)),  # overrides the sum of the tests
            "output": marking.shortened(marking.summary(marks, penalty), marks, _ROOM),
            "output_format": "text",
            "stdout_visibility": "hidden",
            "tests": [_test(marks, step) for step in marks.steps],
        }
        files.write_whole(root / "results" / "results.json", json.dumps(results).encode())
