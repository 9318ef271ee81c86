"""Classroom 50. Its contract is the page Advanced-Autograding of foundation50/classroom50's wiki.

Anyone can fetch a bundle, and the log obeys commands that are printed in it.
"""

import json
import os
import textwrap
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from chanlab.classroom.assign.assignment import Assignment
from chanlab.classroom.assign.lateness import LatePolicy
from chanlab.classroom.grading import feedback
from chanlab.classroom.grading.marks import Marks, number
from chanlab.classroom.intake.submission import find
from chanlab.classroom.platforms import bundle, marking
from chanlab.classroom.platforms.bundle import Files, Limits, Settings
from chanlab.system import files
from chanlab.system.errors import ChanlabError

LIMITS = Limits(seconds=600)  # of the job's 15 minutes, which include setting up
_ROOM = 100_000  # GitHub takes 125,000 characters for a release


def _public(assignment: Assignment) -> Assignment:
    return replace(bundle.without_hidden(assignment), seed=0, late=LatePolicy())


def contents(assignment: Assignment, settings: Settings) -> Files:
    for step in assignment.steps:
        if step.points % 1:
            raise ChanlabError(
                f"Classroom 50 takes only whole points, and {step.short_id} has "
                f"{number(step.points)}. Change that under [points] in an assignment file."
            )
    return {
        "autograder.py": bundle.script("autograder.py", limits=settings.limits.arguments),
        **bundle.under("kit", bundle.kit()),
        **bundle.under("course", bundle.course(_public(assignment))),
    }


def directions(assignment: Assignment, settings: Settings, out: Path) -> Iterator[str]:
    yield "Make the assignment's template repository from the handout of `chanlab assign`."
    yield f"In your classroom50 repository, commit {out} as CLASSROOM/autograders/ASSIGNMENT."
    yield (
        "Anyone can fetch that, so it has no hidden tests, seed or extensions, and deducts nothing "
        "for lateness. For those, run `chanlab grade` on the collected repositories."
    )


def _result(marks: Marks) -> dict[str, Any]:
    """Scores are rounded down, so that only a step that passes gets all of its points."""
    tests = [
        {
            "test-name": marking.title(step),
            "passed": step.passed,
            "score": int(step.score or 0),
            "max-score": int(step.step.points),
        }
        for step in marks.steps
    ]
    return {
        "schema": "classroom50/result/v1",
        "classroom": os.environ["CLASSROOM"],
        "assignment": os.environ["ASSIGNMENT"],
        "submission": os.environ["SUBMISSION_TAG"],
        "commit": os.environ["COMMIT_URL"],
        "release": os.environ["RELEASE_URL"],
        "review": os.environ.get("REVIEW_URL") or os.environ["COMMIT_URL"],
        # The runner puts the commit's time in place of this, and adds the owner.
        "datetime": f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}",
        "score": sum(int(step.score or 0) for step in marks.steps),
        "max-score": int(marks.max_score),
        "tests": tests,
    }


def release_body(marks: Marks) -> bytes:
    """Markdown, in which nothing can end a block that is indented."""
    steps = [replace(step, score=step.score and int(step.score)) for step in marks.steps]
    marks = replace(marks, steps=tuple(steps))
    texts = ["\n".join([marking.summary(marks), "", *map(feedback.step_line, steps)])]
    texts += [f"{marking.title(s)}\n\n{feedback.step_text(s)}" for s in steps if not s.passed]
    blocks = [marking.shortened(textwrap.indent(text, "    "), marks, _ROOM) for text in texts]
    return "\n\n---\n\n".join(["### chanlab", *blocks]).encode() + b"\n"


def grade(assignment: Assignment, root: Path, limits: Limits) -> None:
    found = find(root, assignment)
    for index, marks in enumerate(marking.as_they_come(assignment, found, limits)):
        marking.exit_if_faulty(marks)
        print(feedback.step_line(marks.steps[index]), flush=True)
    outputs = {
        "result.json": json.dumps(_result(marks), indent=2).encode(),
        "release-body.md": release_body(marks),
    }
    for name, content in outputs.items():
        (root / name).unlink(missing_ok=True)  # the student's, which may be a link
        files.write_whole(root / name, content)
