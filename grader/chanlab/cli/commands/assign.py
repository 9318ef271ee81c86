"""chanlab assign"""

from pathlib import Path

import click

from chanlab.authoring import readiness
from chanlab.classroom.assign import assignment as assignments
from chanlab.classroom.assign import handout, lateness
from chanlab.classroom.assign.assignment import Assignment
from chanlab.cli.commands import options
from chanlab.report.terminal import show
from chanlab.report.text import Line, count, short_paths
from chanlab.system import packing


def _terms(assignment: Assignment) -> list[Line]:
    """The file as it was understood, for its author to check."""
    lines = [Line(f"{assignment.title} ({assignment.max_score:g} points)", "heading")]
    for step in assignment.steps:
        hidden = sum(test.hidden for test in step.tests)
        tests = f"{len(step.tests) - hidden} public, {hidden} hidden"
        lines += [Line(f"  {step.id:<16} {step.points:>5g}  {step.title} ({tests})")]
    for item, points in assignment.rubric.items():
        lines += [Line(f"  {item:<16} {points:>5g}  (marked by hand)")]
    hints = f"Hints are {'on' if assignment.hints else 'off'}."
    lines += [Line(f"{hints} {assignment.late.describe() or 'There is no deadline.'}", prose=True)]
    for student in assignment.late.extensions:
        if deadline := assignment.late.deadline(student):
            lines += [Line(f"  {student} has until {lateness.stated(deadline)}")]
    return lines


@click.command()
@click.argument("file", type=options.FILE)
@click.option(
    "--out",
    required=True,
    metavar="DIR",
    type=click.Path(path_type=Path),
    help="A new folder for the handout, or a name that ends in .zip.",
)
def assign(file: Path, out: Path) -> None:
    """Write the handout for an assignment.

    It works by itself, and holds no solution or hidden test. docs/instructors/assignments.md
    describes FILE. The least that it needs is:

    \b
      title = "Homework 4"
      steps = ["races", "pubsub/3"]

    \b
    Examples:
      chanlab assign hw4.toml --out hw4
      chanlab assign hw4.toml --out hw4.zip
    """
    assignment = assignments.load(file)
    contents = handout.contents(assignment)
    cautions = readiness.require_ready(assignment.steps, assignment.seed)
    packing.pack(out, contents)
    show(_terms(assignment))
    for caution in (*cautions, *handout.cautions(assignment)):
        show([Line(), Line(short_paths(caution), "advice", prose=True)])
    done = f"Wrote {out} ({count(len(contents), 'file')}). Students run `make` in it."
    show([Line(), Line(done, "good"), Line(f"Keep {file} to yourself, for `chanlab grade`.")])
