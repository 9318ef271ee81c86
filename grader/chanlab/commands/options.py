"""Options that several commands share."""

from pathlib import Path

import click

from chanlab.course import Course
from chanlab.errors import ChanlabError


def _complete(context: click.Context, parameter: click.Parameter, typed: str) -> list[str]:
    try:
        course = Course.find()
        names = [name for lab in course.labs for name in (lab.short_name, lab.name)]
        if "/" in typed:
            names = [name for step in course.steps for name in (step.short_id, step.id)]
    except ChanlabError:
        return []
    return [name for name in names if name.startswith(typed)]


target = click.argument("target", required=False, shell_complete=_complete)
targets = click.argument("targets", nargs=-1, metavar="[TARGET]...", shell_complete=_complete)
source = click.option(
    "--from",
    "source",
    metavar="DIR",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Take the solution from DIR/NN-name/, not from labs/.",
)
seed = click.option(
    "--seed", metavar="N", type=click.IntRange(0, 2**32 - 1), default=0, help="Try other schedules."
)
schedules = click.option(
    "--schedules", metavar="N", type=click.IntRange(1, 10**9), help="Schedules to try a test."
)
as_json = click.option("--json", "json_wanted", is_flag=True, help="Print the result as JSON.")
