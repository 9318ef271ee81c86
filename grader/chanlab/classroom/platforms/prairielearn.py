"""PrairieLearn. Its contract is docs/externalGrading.md of github.com/PrairieLearn/PrairieLearn."""

import json
import uuid
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from chanlab.classroom.assign import submit
from chanlab.classroom.assign.assignment import Assignment
from chanlab.classroom.assign.lateness import LatePolicy
from chanlab.classroom.grading import feedback
from chanlab.classroom.grading.marks import Marks, StepMarks, number
from chanlab.classroom.intake.submission import find
from chanlab.classroom.platforms import bundle, marking
from chanlab.classroom.platforms.bundle import Files, Limits, Settings
from chanlab.system import files
from chanlab.system.errors import ChanlabError

LIMITS = Limits(seconds=300)
_LONGEST_TIMEOUT = 600
_ROOM = 400_000  # JSON can double it, and the file must stay within 1 MB
_NOT_GRADED = "This submission could not be graded, and costs no attempt. The message says why."


def _image(settings: Settings) -> str:
    return settings.image or f"chanlab-grader:{bundle.kit_version()}"


def _info(assignment: Assignment, settings: Settings) -> dict[str, Any]:
    entrypoint = "/opt/chanlab/run.sh grade prairielearn /grade/tests /grade"
    return {
        # A question keeps its id when it is exported again.
        "uuid": str(uuid.uuid5(uuid.NAMESPACE_URL, f"chanlab:{assignment.title}")),
        "title": assignment.title,
        "topic": "Concurrency",
        "type": "v3",
        "singleVariant": True,
        "gradingMethod": "External",
        "externalGradingOptions": {
            "image": _image(settings),
            "entrypoint": f"{entrypoint} {settings.limits.arguments}",
            "timeout": settings.limits.seconds,
        },
    }


def _as_bundled(assignment: Assignment) -> Assignment:
    """A submission is scored once, and the student sees that score at once."""
    if assignment.visibility.show != "always":
        assignment = bundle.without_hidden(assignment)
    return replace(assignment, late=LatePolicy())


def contents(assignment: Assignment, settings: Settings) -> Files:
    """The image may be public, so the tests are not in it."""
    if settings.limits.seconds > _LONGEST_TIMEOUT:
        raise ChanlabError(f"PrairieLearn allows a --timeout of {_LONGEST_TIMEOUT} at most.")
    return {
        "image/Dockerfile": bundle.script("prairielearn.Dockerfile"),
        **bundle.under("image/kit", bundle.kit()),
        "question/info.json": json.dumps(_info(assignment, settings), indent=2).encode() + b"\n",
        "question/question.html": bundle.script("question.html", archive=submit.ARCHIVE),
        **bundle.under("question/tests", bundle.course(_as_bundled(assignment))),
    }


def directions(assignment: Assignment, settings: Settings, out: Path) -> Iterator[str]:
    yield f"Build the image: docker build -t {_image(settings)} {out / 'image'}"
    if "/" in settings.image:
        yield f"Push it: docker push {settings.image}"
    else:
        yield "Push it under your account's name, and put that in info.json, or give it as --image."
    yield f"Copy {out / 'question'} into your course's questions/, under any name."
    yield f"Add it to an assessment, for {number(assignment.test_points)} points."
    if assignment.due:
        yield "The bundle deducts nothing for lateness: set that in the assessment's access rules."
    if _as_bundled(assignment).visibility.show == "never":
        yield bundle.WITHOUT_HIDDEN


def _test(marks: Marks, step: StepMarks) -> dict[str, Any]:
    return {
        "name": marking.title(step),
        "points": step.score or 0,
        "max_points": step.step.points,
        "message": step.verdict,
        "output": marking.shortened(feedback.step_text(step), marks, _ROOM),
    }


def results(marks: Marks) -> bytes:
    """PrairieLearn escapes each of these texts itself."""
    verdict: dict[str, Any]
    if marks.score is None or marks.status != "graded":
        verdict = {"gradable": False, "format_errors": [_NOT_GRADED]}
    elif marks.max_score:
        verdict = {"gradable": True, "score": marks.score / marks.max_score}
    else:
        verdict = {"gradable": True, "score": float(all(step.passed for step in marks.steps))}
    message = marking.shortened(marking.summary(marks), marks, _ROOM)
    tests = [_test(marks, step) for step in marks.steps]
    return json.dumps(verdict | {"message": message, "tests": tests}, ensure_ascii=False).encode()


def grade(assignment: Assignment, root: Path, limits: Limits) -> None:
    """It exits with 0 even if the grader failed, or PrairieLearn would discard the explanation."""
    found = find(root / "student", assignment)
    for marks in marking.as_shown(assignment, found, limits):
        files.write_whole(root / "results" / "results.json", results(marks))
    marking.log_faults(marks)
