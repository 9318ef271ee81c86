"""chanlab check"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

import click

from chanlab import engine, progress
from chanlab.commands import options
from chanlab.course import Course
from chanlab.errors import ChanlabError
from chanlab.lab import Step
from chanlab.report import as_json, failure, summary, text
from chanlab.report.terminal import show
from chanlab.report.text import Line
from chanlab.result import StepResult
from chanlab.search import Budget


def _until_unsolved(course: Course, source: Path | None, budget: Budget) -> Iterator[StepResult]:
    """Skips steps that have passed as they are, except the last, and stops at a failure."""
    steps = course.steps
    for step in steps:
        marker = progress.marker(step, engine.solution_folder(step, source))
        if marker and marker.exists() and budget == Budget() and step is not steps[-1]:
            continue
        (result,) = engine.check([step], source, budget)
        if marker and result.passed and budget == Budget():
            marker.touch()
        yield result
        if not result.passed:
            return


def _what_next(step: Step, source: Path | None) -> list[Line]:
    folder = engine.solution_folder(step, source)
    files = " and ".join(text.short_paths(str(folder / name)) for name in step.files)
    lesson = text.short_paths(str(step.lab.folder / "README.md"))
    return [
        Line(),
        Line(f"Next: read step {step.number} of {lesson}, and edit {files}.", "heading", True),
        Line(f"Then run `make check LAB={step.short_id}`, or `chanlab check {step.short_id}`."),
    ]


def _explain(step: Step, result: StepResult, source: Path | None) -> list[Line]:
    test = result.first_failure
    assert test and test.failure
    lines = summary.failure_heading(result, test)
    if test.failure.kind == "todo" and step.task:
        lines += [Line(" ".join(step.task.split()), prose=True), Line()]
    lines += failure.explain(test, " ".join(step.verdict_hints.get(test.verdict, "").split()))
    return lines + _what_next(step, source)


@click.command()
@options.targets
@click.option("--all", "everything", is_flag=True, help="Check every step.")
@options.source
@options.seed
@options.schedules
@options.as_json
def check(
    targets: tuple[str, ...],
    everything: bool,
    source: Path | None,
    seed: int,
    schedules: int | None,
    json_wanted: bool,
) -> None:
    """Grade labs or steps.

    A TARGET is 09-pubsub, pubsub, 9 or pubsub/3. With none, go on to the first unsolved step.

    \b
    Examples:
      chanlab check pubsub/3
      chanlab check --all --from solutions --json
    """
    if everything and targets:
        raise ChanlabError("Give either targets or --all, not both.")
    course = Course.find()
    budget = Budget(seed, schedules)
    steps = course.select(targets) if targets else course.steps if everything else []
    pending = (
        engine.check(steps, source, budget) if steps else _until_unsolved(course, source, budget)
    )

    results = []
    for result in pending:
        results.append(result)
        if not json_wanted:
            detailed = len(steps) == 1 or (not steps and not result.passed)
            show([summary.step_line(result), *(summary.test_lines(result) if detailed else [])])
    failed = next((result for result in results if not result.passed), None)

    if json_wanted:
        click.echo(json.dumps(as_json.check_object(results), indent=2))
    else:
        if len(steps) > 1:
            show([Line(), summary.total_line(results)])
        if failed:
            show(_explain(course.select([failed.id])[0], failed, source))
        elif not steps:
            show([Line(), Line("Every step is solved.", "good")])
        elif len(steps) == 1:
            show(failure.diagnostics(results[0].tests[0].warnings))
            show([Line(), Line("Solved. `chanlab check` goes on to the next step.", "good")])
    sys.exit(1 if failed else 0)
