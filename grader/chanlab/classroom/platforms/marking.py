"""Grading one submission within a platform's limits. Each platform only restates the marks."""

import multiprocessing
import sys
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime

import psutil

from chanlab.classroom.assign.assignment import Assignment
from chanlab.classroom.assign.lateness import Penalty
from chanlab.classroom.grading import feedback, marks, redaction
from chanlab.classroom.grading.marks import Marks, StepMarks, number
from chanlab.classroom.intake.submission import Found
from chanlab.classroom.platforms.bundle import Limits
from chanlab.course.lab import Step
from chanlab.report.text import harmless, listed
from chanlab.system import processes
from chanlab.system.errors import ChanlabError

# A platform that ends a run may lose all of its results, so grading stops short of its limits.
_USABLE_TIME = 0.9
_SPARE_MEGABYTES = 176  # for the grader itself, and for what a test takes between two looks
_LOOK_EVERY = 0.05

_WAITING = "The run ended before this step was graded."
_STOPPED = (
    "This step was stopped, since it needs more {} than grading has here. Run `chanlab check` on "
    "it. If that passes, ask your instructor to grade it again."
)
_CUT = "\n\n[The rest is cut. `chanlab check` shows more.]"


def _excess(allowed: Limits, began: float) -> str:
    if time.monotonic() - began > allowed.seconds:
        return "time"
    resident = 0
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):  # it has just ended
            resident += process.memory_info().rss
    return "memory" if resident >> 20 > allowed.megabytes else ""


def _only_step(assignment: Assignment, found: Found, allowed: Limits) -> StepMarks:
    """In a process of its own, since nothing can run in it once it has been stopped."""
    (step,) = assignment.steps
    began, done = time.monotonic(), threading.Event()

    def watch() -> str:
        while not done.wait(_LOOK_EVERY):
            if excess := _excess(allowed, began):
                processes.stop_all()
                return excess
        return ""

    with ThreadPoolExecutor(1) as pool:
        watching = pool.submit(watch)
        try:
            (result,) = marks.each_step(assignment, found)
        except (Exception, KeyboardInterrupt) as error:
            result = marks.failed(step, error)
        finally:
            done.set()
    excess = watching.result()
    return StepMarks(step, None, why=_STOPPED.format(excess)) if excess else result


def _step(assignment: Assignment, step: Step, found: Found, allowed: Limits) -> StepMarks:
    if found.solution(step) is None:
        return marks.without_files(step, found)
    # Not a pool, whose locks need a /dev/shm to write in.
    context, alone = multiprocessing.get_context("fork"), replace(assignment, steps=(step,))
    ours, theirs = context.Pipe(duplex=False)
    context.Process(target=lambda: theirs.send(_only_step(alone, found, allowed))).start()
    theirs.close()
    try:
        result: StepMarks = ours.recv()
    except EOFError:
        return marks.failed(step, ChanlabError("The process that was grading this step died."))
    return result


def as_they_come(assignment: Assignment, found: Found, limits: Limits) -> Iterator[Marks]:
    """The marks so far, after each step. A slow step leaves each later one half an equal share."""
    steps = [StepMarks(step, None, why=_WAITING) for step in assignment.steps]
    end = time.monotonic() + _USABLE_TIME * limits.seconds
    reserve = _USABLE_TIME * limits.seconds / len(steps) / 2
    for index, step in enumerate(assignment.steps):
        seconds = end - time.monotonic() - reserve * (len(steps) - index - 1)
        allowed = Limits(int(seconds), limits.megabytes - _SPARE_MEGABYTES)
        steps[index] = _step(assignment, step, found, allowed)
        yield Marks(found, tuple(steps))


def as_shown(assignment: Assignment, found: Found, limits: Limits) -> Iterator[Marks]:
    """As as_they_come, where students read all of the output. Hidden tests that may not be shown
    do not even run, so that the time and memory that they take give nothing away."""
    visibility, late = assignment.visibility, assignment.late
    is_shown = visibility.is_shown(late, datetime.now(UTC))
    steps = tuple(one if is_shown else redaction.only(one, False) for one in assignment.steps)
    for so_far in as_they_come(replace(assignment, steps=steps), found, limits):
        if not is_shown:
            yield redaction.provisional(so_far, visibility.notice(late))
        elif visibility.explain:
            yield so_far
        else:
            yield replace(so_far, steps=tuple(map(redaction.unexplained, so_far.steps)))


def earned(so_far: Marks) -> float:
    """By the steps that have a score."""
    return round(sum(step.score or 0 for step in so_far.steps), 2)


def faults(so_far: Marks) -> list[str]:
    """The grader's own. After its first line, one may quote a hidden test."""
    return list(dict.fromkeys(step.error for step in so_far.steps if step.error))


def log_faults(so_far: Marks) -> None:
    for fault in faults(so_far):
        for line in fault.split("\n"):
            print(f"chanlab: {harmless(line)}", file=sys.stderr)


def exit_if_faulty(so_far: Marks) -> None:
    if faults(so_far):
        log_faults(so_far)
        sys.exit(2)


def title(step: StepMarks) -> str:
    return f"{step.step.id}: {step.step.title}"


def summary(so_far: Marks, penalty: Penalty = feedback.ON_TIME) -> str:
    if so_far.score is not None:
        lines = [feedback.score_line(so_far, penalty)]
    else:
        lacking = listed([step.step.id for step in so_far.steps if step.score is None])
        lines = [f"Not graded: {lacking}. The rest earns {number(earned(so_far))} points."]
    lines += feedback.remarks(so_far, penalty)
    if so_far.found.status != "graded":
        lines += ["Run `make submit`, and hand in the files that it packs."]
    return "\n".join(lines)


def shortened(text: str, so_far: Marks, room: int) -> str:
    """The summary and each step get an equal part of `room`, which is in bytes of UTF-8."""
    most, whole = room // (len(so_far.steps) + 1), text.encode()
    if len(whole) <= most:
        return text
    return whole[: most - len(_CUT)].decode(errors="ignore") + _CUT
