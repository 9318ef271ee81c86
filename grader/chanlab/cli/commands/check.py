"""chanlab check"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

import click

from chanlab.cli.commands import options
from chanlab.course.course import Course
from chanlab.course.lab import Step
from chanlab.learner import guidance
from chanlab.learner.progress import Progress
from chanlab.model.result import StepResult
from chanlab.report import as_json, failure, summary, text
from chanlab.report.terminal import show
from chanlab.report.text import Line
from chanlab.search import step_grader
from chanlab.search.search import Budget
from chanlab.system.errors import ChanlabError


def _recorded(course: Course, results: Iterator[StepResult], many: bool) -> Iterator[StepResult]:
    """Notes each in the learner's progress. If that cannot be done, the verdict still stands."""
    for result in results:
        try:
            Progress(course).checked(course.select([result.id])[0], result, on_its_own=not many)
        except (ChanlabError, OSError) as error:
            show([Line(f"Your progress is not being saved: {error}", "advice", True)], err=True)
            yield result
            yield from results
        else:
            yield result


def _what_next(step: Step, source: Path | None) -> list[Line]:
    folder = step_grader.solution_folder(step, source)
    files = " and ".join(text.short_paths(str(folder / name)) for name in step.files)
    lesson = text.short_paths(str(step.lab.folder / "README.md"))
    watch, hint = guidance.command("watch"), guidance.command("hint")
    return [
        Line(),
        Line(f"Next: read step {step.number} of {lesson}, and edit {files}.", "heading", True),
        Line(f"`{watch}` checks it at each save, and `{hint}` gives a hint."),
    ]


@click.command()
@options.targets
@click.option("--all", "everything", is_flag=True, help="Check every step.")
@options.source
@options.seed
@options.schedules
@options.prove
@click.option("--afresh", is_flag=True, help="Run the tests even if the result is known.")
@options.as_json
def check(
    targets: tuple[str, ...],
    everything: bool,
    source: Path | None,
    seed: int,
    schedules: int | None,
    prove: bool,
    afresh: bool,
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
    budget = Budget(seed, schedules, prove=prove)
    steps = course.select(targets) if targets else course.steps if everything else []
    is_own_work = source is None and schedules is None
    if steps:
        pending = step_grader.check(steps, source, budget, afresh)
    else:
        left = (
            Progress(course).unsolved() if is_own_work and seed == 0 and not prove else course.steps
        )
        pending = step_grader.check_until_failure(left or course.steps[-1:], source, budget, afresh)
    if is_own_work:
        pending = _recorded(course, pending, many=len(steps) > 1)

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
        if prove and not failed and not all(t.exhausted for step in results for t in step.tests):
            show([Line(), Line(summary.TOO_LARGE_TO_PROVE, "advice", prose=True)])
        if len(steps) > 1:
            show([Line(), summary.total_line(results)])
        if failed:
            (step,) = course.select([failed.id])
            show(guidance.first_failure(step, failed) + _what_next(step, source))
        elif not steps:
            show([Line(), Line("Every step is solved.", "good")])
        elif len(steps) == 1:
            show(failure.diagnostics(results[0].tests[0].warnings))
            show(
                [
                    Line(),
                    Line(
                        f"Solved. `{guidance.command('check')}` goes on to the next step.", "good"
                    ),
                ]
            )
    sys.exit(1 if failed else 0)
