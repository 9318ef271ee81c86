"""What a bundle's scripts run."""

from pathlib import Path

import click

from chanlab.build import confine, toolchain
from chanlab.classroom.assign import assignment as assignments
from chanlab.classroom.assign.assignment import Assignment
from chanlab.classroom.grading import marks
from chanlab.classroom.intake.submission import Found, skeleton
from chanlab.classroom.platforms import NAMES, bundle, marking
from chanlab.system import exits, processes

_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


@click.group()
def app() -> None:
    processes.one_at_a_time()  # a container sees all of its host's cores, with memory for one


def _compile_tests(assignment: Assignment) -> None:
    """Grading the skeletons does that, and shows that grading works here."""
    files = {
        (lab.name, name): skeleton(lab, name)
        for lab in assignment.labs
        for name in assignment.files(lab)
    }
    marking.exit_if_faulty(marks.mark(assignment, Found(files)))


@app.command()
@click.argument("course", type=_FOLDER, required=False)
def prepare(course: Path | None) -> None:
    """Builds all that does not depend on a submission."""
    for sanitizer in toolchain.CHECKED_BUILDS:
        toolchain.runner(sanitizer)
    if course:
        _compile_tests(assignments.load(course / bundle.ASSIGNMENT))
    # Without a course this is an image, which need not be built where it is to run.
    print(f"chanlab is ready. Here, a submission is {confine.describe()}.")


@app.command()
@click.argument("platform", type=click.Choice(NAMES))
@click.argument("course", type=_FOLDER)
@click.argument("root", type=_FOLDER)
@click.argument("limits", type=int, nargs=2)
def grade(platform: str, course: Path, root: Path, limits: tuple[int, int]) -> None:
    """Grades one submission."""
    assignment = assignments.load(course / bundle.ASSIGNMENT)
    bundle.platform(platform).grade(assignment, root, bundle.Limits(*limits))


if __name__ == "__main__":
    exits.run(app)
