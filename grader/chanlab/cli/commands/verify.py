"""chanlab verify"""

import sys
from collections.abc import Sequence

import click

from chanlab.authoring import mutate as mutating
from chanlab.authoring import verify as verifying
from chanlab.cli.commands import options
from chanlab.course.course import Course
from chanlab.report.terminal import show
from chanlab.report.text import Line, count


def _show_row(
    state: str, name: str, counts: str, faults: Sequence[str], notes: Sequence[str]
) -> None:
    show([Line(f"{state:<7} {name:<16} {counts}", "good" if state == "ok" else "problem")])
    show(Line(f"  {line}") for fault in faults for line in fault.split("\n"))
    show(Line(f"  {note}", "advice") for note in notes)


def _show_step(report: verifying.StepReport) -> None:
    counts = f"{count(report.right, 'right solution')}, {count(report.mistakes, 'mistake')}"
    advice = [f"advice: {one}" for one in report.advice]
    _show_row("FAULTY" if report.faults else "ok", report.step.id, counts, report.faults, advice)


def _show_tally(tally: mutating.Tally) -> None:
    counts = (
        f"{count(tally.made, 'mutant')}: {tally.killed} killed, {tally.explained} still right, "
        f"{tally.made - tally.killed - tally.explained} unexplained"
    )
    state = "FAULTY" if tally.faults else "ok" if tally.made else "SKIPPED"
    notes = [
        f"{file} was not checked: it has no synchronisation that --mutate knows how to break"
        for file in tally.unchecked
    ]
    _show_row(state, tally.lab.name, counts if tally.made else "no mutant ran", tally.faults, notes)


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
    faults = skipped = 0
    for report in verifying.verify(steps, seeds, schedules):
        faults += len(report.faults)
        _show_step(report)
    for tally in mutating.mutate(steps) if mutate else []:
        faults += len(tally.faults)
        skipped += not tally.made
        _show_tally(tally)
    summary = f"{count(len(steps), 'step')} verified, {count(faults, 'fault')}."
    if skipped:
        summary += f" Mutation checked nothing in {count(skipped, 'lab')}."
    show([Line(summary, "heading")])
    sys.exit(1 if faults or skipped else 0)
