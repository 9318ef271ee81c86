"""Autolab. Its contract is docs/lab.md of github.com/autolab/Autolab.

Students see all that is printed. Autolab gives zeros unless the last line names a problem, so a
step without a score is there as null.
"""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from chanlab.classroom.assign import submit
from chanlab.classroom.assign.assignment import Assignment
from chanlab.classroom.assign.lateness import LatePolicy, stated
from chanlab.classroom.grading import feedback, redaction
from chanlab.classroom.grading.marks import Marks, StepMarks, number
from chanlab.classroom.intake import archives
from chanlab.classroom.intake.submission import among
from chanlab.classroom.platforms import bundle, marking
from chanlab.classroom.platforms.bundle import Files, Limits, Settings
from chanlab.course.lab import Step
from chanlab.report.text import harmless
from chanlab.system import packing
from chanlab.system.errors import ChanlabError

LIMITS = Limits(seconds=300)
_ROOM = 400_000  # Autolab keeps 1,000 KB
_TAR = "autograde.tar"
_LONGEST_TIMEOUT = 900


def _problem(step: Step) -> str:
    """Autolab rewrites the last line wherever a colon follows a word."""
    return re.sub(r"[^A-Za-z0-9]+", "-", step.id)


def _last_line(steps: Iterable[StepMarks]) -> str:
    return json.dumps({"scores": {_problem(step.step): step.score for step in steps}})


def _image(settings: Settings) -> str:
    """Tango also reads an image's name back from between hyphens, so the default has none."""
    return settings.image or f"chanlab_grader_{bundle.kit_version()}"


def _check(settings: Settings) -> None:
    if settings.limits.seconds > _LONGEST_TIMEOUT:
        raise ChanlabError(f"Autolab allows a --timeout of {_LONGEST_TIMEOUT} at most.")
    if not re.fullmatch(r"(?=.{1,64}$)[a-z0-9]+([._-][a-z0-9]+)*", _image(settings)):
        raise ChanlabError(
            f"Autolab would not find the image `{settings.image}`: Tango lists images without "
            "their tags and accounts. Give --image a plain lower-case name of at most 64 "
            "characters, such as chanlab_2027."
        )


def _as_bundled(assignment: Assignment) -> Assignment:
    """It has no late policy, so the time from which hidden tests are shown is written out."""
    visibility = assignment.visibility
    moment = visibility.moment(assignment.late)
    if moment and any(map(redaction.has_hidden, assignment.steps)):
        assignment = replace(assignment, visibility=replace(visibility, show=moment))
    elif visibility.show != "always":
        assignment = bundle.without_hidden(assignment)
    return replace(assignment, late=LatePolicy())


def contents(assignment: Assignment, settings: Settings) -> Files:
    """Other courses may share the image, so the tests are not in it."""
    _check(settings)
    course = bundle.course(_as_bundled(assignment))
    unscored = _last_line(StepMarks(step, None) for step in assignment.steps)
    makefile = bundle.script("autolab.mk", limits=settings.limits.arguments, unscored=unscored)
    return {
        "autograde-Makefile": makefile,
        _TAR: packing.tarred(bundle.under(".course", course)),  # no search enters a dot folder
        "image/Dockerfile": bundle.script("autolab.Dockerfile"),
        **bundle.under("image/kit", bundle.kit()),
    }


def directions(assignment: Assignment, settings: Settings, out: Path) -> Iterator[str]:
    yield f"On Tango's host, build the image: docker build -t {_image(settings)} {out / 'image'}"
    yield f"Make an assessment whose handin file is {submit.ARCHIVE}."
    yield (
        f"Add an autograder with the image {_image(settings)}, and a timeout of "
        f"{settings.limits.seconds} seconds."
    )
    yield f"Upload autograde-Makefile and {_TAR} from {out}."
    for step in assignment.steps:
        yield f"Add the problem {_problem(step)}, for {number(step.points)} points."
    if assignment.due:
        yield "The bundle deducts nothing for lateness: set that in the assessment's penalties."
    show = _as_bundled(assignment).visibility.show
    if isinstance(show, datetime):
        yield f"Steps with hidden tests get no score until after {stated(show)}. Regrade all then."
    elif show == "never":
        yield bundle.WITHOUT_HIDDEN


def _handed_in(root: Path) -> Iterator[archives.Entry]:
    return (entry for entry in archives.on_disk(root) if entry.path not in ("Makefile", _TAR))


def _final(marks: Marks, assignment: Assignment) -> Iterator[StepMarks]:
    """A step whose hidden tests have not run has no score yet."""
    for one, step in zip(marks.steps, assignment.steps, strict=True):
        yield StepMarks(step, None) if marks.is_public_only and redaction.has_hidden(step) else one


def grade(assignment: Assignment, root: Path, limits: Limits) -> None:
    found = among(_handed_in(root), assignment)
    for index, marks in enumerate(marking.as_shown(assignment, found, limits)):
        step = marks.steps[index]
        told = [feedback.step_text(step), harmless(step.error.partition("\n")[0])]
        if index == len(marks.steps) - 1:
            told += [marking.summary(marks)]
        parts = [marking.shortened(part, marks, _ROOM) for part in told if part]
        # Autolab reads the last two lines, so neither is ever the student's.
        ending = f"The scores so far:\n{_last_line(_final(marks, assignment))}"
        print(f"\n==== {marking.title(step)} ====", *parts, ending, sep="\n\n", flush=True)
