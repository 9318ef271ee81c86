"""chanlab verify"""

import sys

import click

from chanlab.authoring import mutate as mutating
from chanlab.authoring import verify as verifying
from chanlab.cli.commands import options
from chanlab.course.course import Course
from chanlab.report.terminal import show
from chanlab.report.text import Line, count


def _show_row(name: str, counts: str, faults: tuple[str, ...]) -> None:
    state = "FAULTY" if faults else "ok"
    show([Line(f"{state:<7} {name:<16} {counts}", "problem" if faults else "good")])
    show(Line(f"  {line}") for fault in faults for line in fault.split("\n"))


@click.command()
@options.targets
@click.option("--all", "everything", is_flag=True, help="Verify every lab; the default.")
@click.option(
    "--seeds", metavar="N", type=click.IntRange(1, 1000), default=1, help="Try seeds 0 to N - 1."
)
@options.schedules
@click.option("--mutate", is_flag=True, help="Also break each reference mechanically.")
def verify(
    targets: tuple[str, ...], everything: bool, seeds: int, schedules: int | None, mutate: bool
) -> None:
    """Prove that labs tell right from wrong.

    Skeletons must score 0, right solutions pass, and each mistake get its verdict.

    \b
    Example:
      chanlab verify pubsub --seeds 20 --mutate
    """
    course = Course.find()
    steps = course.select(targets) if targets and not everything else course.steps
    faults = 0
    for report in verifying.verify(steps, seeds, schedules):
        faults += len(report.faults)
        counts = f"{count(report.right, 'right solution')}, {count(report.mistakes, 'mistake')}"
        _show_row(report.step.id, counts, report.faults)
    for tally in mutating.mutate(steps) if mutate else []:
        faults += len(tally.faults)
        counts = (
            f"{count(tally.made, 'mutant')}: {tally.killed} killed, {tally.explained} still right, "
            f"{tally.made - tally.killed - tally.explained} unexplained"
        )
        _show_row(tally.lab.name, counts, tally.faults)
    show([Line(f"{count(len(steps), 'step')} verified, {count(faults, 'fault')}.", "heading")])
    sys.exit(1 if faults else 0)
