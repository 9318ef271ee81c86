"""Autolab. Its contract is docs/lab.md of github.com/autolab/Autolab.

Students see all that is printed. Autolab gives zeros unless the last line names a problem, so a
step without a score is there as null.
"""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from chanlab.classroom.assign import submit
from chanlab.classroom.assign.assignment import Assignment
from chanlab.classroom.assign.lateness import LatePolicy
from chanlab.classroom.grading import feedback
from chanlab.classroom.grading.marks import StepMarks, number
from chanlab.classroom.intake import archives
from chanlab.classroom.intake.submission import among
from chanlab.classroom.platforms import bundle, marking
from chanlab.classroom.platforms.bundle import Files, Limits, Settings
from chanlab.course.lab import Step
from chanlab.report.text import harmless
from chanlab.system import packing

LIMITS = Limits(seconds=300)
_ROOM = 400_000  # Autolab keeps 1,000 KB
_TAR = "autograde.tar"


def _problem(step: Step) -> str:
    """Autolab rewrites the last line wherever a colon follows a word."""
    return re.sub(r"[^A-Za-z0-9]+", "-", step.id)


def _last_line(steps: Iterable[StepMarks]) -> str:
    return json.dumps({"scores": {_problem(step.step): step.score for step in steps}})


def contents(assignment: Assignment, settings: Settings) -> Files:
    """Other courses may share the image, so the tests are not in it."""
    course = bundle.course(replace(assignment, late=LatePolicy()))
    unscored = _last_line(StepMarks(step, None) for step in assignment.steps)
    makefile = bundle.script("autolab.mk", limits=settings.limits.arguments, unscored=unscored)
    return {
        "autograde-Makefile": makefile,
        _TAR: packing.tarred(bundle.under(".course", course)),  # no search enters a dot folder
        "image/Dockerfile": bundle.script("autolab.Dockerfile"),
        **bundle.under("image/kit", bundle.kit()),
    }


def directions(assignment: Assignment, settings: Settings, out: Path) -> Iterator[str]:
    yield f"On Tango's host, build the image: docker build -t {settings.image} {out / 'image'}"
    yield f"Make an assessment whose handin file is {submit.ARCHIVE}."
    yield f"Add an autograder with that image, and a timeout of {settings.limits.seconds} seconds."
    yield f"Upload autograde-Makefile and {_TAR} from {out}."
    for step in assignment.steps:
        yield f"Add the problem {_problem(step)}, for {number(step.points)} points."
    if assignment.due:
        yield "The bundle deducts nothing for lateness: set that in the assessment's penalties."


def _handed_in(root: Path) -> Iterator[archives.Entry]:
    return (entry for entry in archives.on_disk(root) if entry.path not in ("Makefile", _TAR))


def grade(assignment: Assignment, root: Path, limits: Limits) -> None:
    found = among(_handed_in(root), assignment)
    for index, marks in enumerate(marking.as_they_come(assignment, found, limits)):
        step = marks.steps[index]
        told = [feedback.step_text(step), harmless(step.error.partition("\n")[0])]
        if index == len(marks.steps) - 1:
            told += [marking.summary(marks)]
        parts = [marking.shortened(part, marks, _ROOM) for part in told if part]
        # Autolab reads the last two lines, so neither is ever the student's.
        ending = f"The scores so far:\n{_last_line(marks.steps)}"
        print(f"\n==== {marking.title(step)} ====", *parts, ending, sep="\n\n", flush=True)
