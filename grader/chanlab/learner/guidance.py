"""Where a learner stands, and what to do next."""

import re
import shutil

from chanlab.course.lab import Step
from chanlab.learner.progress import Progress, State
from chanlab.model.codes import Kind
from chanlab.model.result import StepResult
from chanlab.report import failure, summary, text
from chanlab.report.text import Line

_ROLES: dict[State, text.Role] = {
    "new": "plain",
    "tried": "advice",
    "solved": "good",
    "edited": "good",
    "broken": "problem",
}
_BAR = 30  # columns


def command(name: str) -> str:
    """As the learner can type it. If chanlab is not on the PATH, only `make` knows where it is."""
    return f"{'chanlab' if shutil.which('chanlab') else 'make'} {name}"


def title(step: Step) -> Line:
    return Line(f"{step.id}: {step.title}", "heading")


def paragraphs(words: str) -> list[Line]:
    """Text from lab.toml. Indented lines are code or a list, and keep their shape."""
    parts = re.findall(r"^[ \t].*|^$|(?:^\S.*\n)*^\S.*", words, re.MULTILINE)
    return [
        Line(" ".join(part.split()), prose=True) if part[:1].strip() else Line(part)
        for part in parts
    ]


def first_failure(step: Step, result: StepResult, with_task: bool = True) -> list[Line]:
    test = result.first_failure
    assert test and test.failure
    lines = summary.failure_heading(result, test)
    if test.failure.kind == Kind.TODO and step.task and with_task:
        lines += [*paragraphs(step.task), Line()]
    return lines + failure.explain(test, step.verdict_hints.get(test.verdict, ""))


def step_row(progress: Progress, step: Step, marked: bool) -> Line:
    state, verdict = progress.state(step), progress[step].verdict
    words = {"new": "", "tried": verdict, "edited": "solved, edited", "broken": "broken"}
    status = words.get(state, state)
    row = f"{'>' if marked else ' '} {step.short_id:<13} {status:<14} {step.title}"
    return Line(row, _ROLES[state])


def bar(progress: Progress) -> Line:
    steps = progress.course.steps
    done = sum(progress.state(step) in ("solved", "edited") for step in steps)
    filled = "#" * -(-_BAR * done // len(steps))
    return Line(f"[{filled:-<{_BAR}}] {done} of {len(steps)} steps solved")
