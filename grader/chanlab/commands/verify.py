"""chanlab verify"""

from typing import Annotated

import typer

from chanlab import mutate as mutating
from chanlab import verify as verifying
from chanlab.commands.options import Schedules, Targets
from chanlab.course import Course
from chanlab.report.terminal import show
from chanlab.report.text import Line, count


def verify(
    targets: Targets = None,
    everything: Annotated[bool, typer.Option("--all", help="Every lab; the default.")] = False,
    seeds: Annotated[int, typer.Option(metavar="N", min=1, help="Try seeds 0 to N - 1.")] = 1,
    schedules: Schedules = None,
    mutate: Annotated[
        bool, typer.Option("--mutate", help="Also break each reference mechanically.")
    ] = False,
) -> None:
    """Prove labs: skeletons score 0, right solutions pass, and each mistake gets its verdict.

    Example: chanlab verify pubsub --seeds 20 --mutate
    """
    course = Course.find()
    steps = course.select(targets) if targets and not everything else course.steps
    faults = 0
    for report in verifying.verify(steps, seeds, schedules):
        faults += len(report.faults)
        counts = f"{count(report.right, 'right solution')}, {count(report.mistakes, 'mistake')}"
        state = "FAULTY" if report.faults else "ok"
        show(
            [
                Line(
                    f"{state:<7} {report.step.id:<16} {counts}",
                    "problem" if report.faults else "good",
                )
            ]
        )
        show(Line(f"  {line}") for fault in report.faults for line in fault.split("\n"))
    for tally in mutating.mutate(steps) if mutate else []:
        faults += len(tally.faults)
        counts = (
            f"{count(tally.made, 'mutant')}: {tally.killed} killed, {tally.explained} still right, "
            f"{tally.made - tally.killed - tally.explained} unexplained"
        )
        state = "FAULTY" if tally.faults else "ok"
        show(
            [
                Line(
                    f"{state:<7} {tally.lab.name:<16} {counts}",
                    "problem" if tally.faults else "good",
                )
            ]
        )
        show(Line(f"  {fault}") for fault in tally.faults)
    show([Line(f"{count(len(steps), 'step')} verified, {count(faults, 'fault')}.", "heading")])
    raise typer.Exit(1 if faults else 0)
