"""Options that several commands share."""

from pathlib import Path

import click

from chanlab.course.course import Course
from chanlab.model import dialects
from chanlab.system.errors import ChanlabError


def _complete(context: click.Context, parameter: click.Parameter, typed: str) -> list[str]:
    try:
        course = Course.find()
        names = [name for lab in course.labs for name in (lab.short_name, lab.name)]
        if "/" in typed:
            names = [name for step in course.steps for name in (step.short_id, step.id)]
    except ChanlabError:
        return []
    return [name for name in names if name.startswith(typed)]


FILE = click.Path(exists=True, dir_okay=False, path_type=Path)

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
prove = click.option("--prove", is_flag=True, help="Go on until every schedule has run.")
as_json = click.option("--json", "json_wanted", is_flag=True, help="Print the result as JSON.")
include = click.option("-I", "include", multiple=True, metavar="DIR", help="Look for headers here.")
define = click.option("-D", "define", multiple=True, metavar="NAME[=VALUE]", help="Define a macro.")
std = click.option(
    "--std",
    metavar="NAME",
    type=click.Choice(dialects.NAMES, case_sensitive=False),
    help=f"The dialect of C, such as gnu11 or c99. It is {dialects.DEFAULT} by default.",
)
assignment = click.option("--assignment", "file", metavar="FILE", type=FILE, help="What is set.")
labs = click.option(
    "--lab", "labs", metavar="LAB", multiple=True, help="Or a lab, or a step. Repeatable."
)
