"""chanlab export"""

from pathlib import Path

import click

from chanlab.authoring import readiness
from chanlab.classroom.assign import assignment as assignments
from chanlab.classroom.platforms import NAMES, bundle
from chanlab.cli.commands import options
from chanlab.report.terminal import show
from chanlab.report.text import Line, count, short_paths
from chanlab.system import packing
from chanlab.system.errors import ChanlabError


@click.command()
@click.argument("name", metavar="PLATFORM", type=click.Choice(NAMES, case_sensitive=False))
@options.assignment
@options.labs
@click.option(
    "--out",
    required=True,
    metavar="DIR",
    type=click.Path(path_type=Path),
    help="A new folder. For Gradescope, it may be a name that ends in .zip.",
)
@click.option(
    "--timeout",
    metavar="SECONDS",
    type=click.IntRange(10, 86400),
    help="The platform's limit, if you set another. Grading stops short of it.",
)
@click.option("--memory", metavar="MB", type=click.IntRange(min=512), help="The same, for memory.")
@click.option("--image", metavar="NAME", help="For PrairieLearn and Autolab: your Docker image.")
def export(
    name: str,
    file: Path | None,
    labs: tuple[str, ...],
    out: Path,
    timeout: int | None,
    memory: int | None,
    image: str | None,
) -> None:
    """Write an autograder for a course platform.

    PLATFORM is gradescope, prairielearn, autolab or classroom50. See docs/instructors/platforms.md.

    \b
    Examples:
      chanlab export gradescope --assignment hw4.toml --out autograder.zip
      chanlab export autolab --lab pubsub --out pubsub-autolab
    """
    assignment = assignments.chosen(file, labs, "export")
    if image and name not in ("prairielearn", "autolab"):
        raise ChanlabError(f"The {name} bundle sets itself up, so it takes no --image.")
    is_zip = out.suffix.lower() == ".zip"
    if is_zip and name != "gradescope":
        raise ChanlabError(f"The {name} bundle is a folder. Give --out a name without .zip.")
    if name == "gradescope" and not is_zip:
        out /= "autograder.zip"
    platform = bundle.platform(name)
    limits = bundle.Limits(timeout or platform.LIMITS.seconds, memory or platform.LIMITS.megabytes)
    settings = bundle.Settings(limits, image or "")
    contents = platform.contents(assignment, settings)
    for caution in readiness.require_ready(assignment.steps, assignment.seed):
        show([Line(short_paths(caution), "advice", prose=True), Line()])
    packing.pack(out, contents, wrapped=False)
    terms = f"{count(len(assignment.steps), 'step')}, {assignment.test_points:g} points"
    show([Line(f"Wrote {out}: {assignment.title} ({terms}).", "good"), Line()])
    show(Line(f"- {direction}") for direction in platform.directions(assignment, settings, out))
    if assignment.rubric:
        show([Line("- The rubric is not in the bundle: mark it on the platform.")])
