"""chanlab list"""

import itertools

import click

from chanlab.cli.commands import options
from chanlab.course.course import Course
from chanlab.learner import guidance
from chanlab.learner.progress import Progress
from chanlab.report.terminal import show
from chanlab.report.text import Line


@click.command("list")
@options.targets
def list_steps(targets: tuple[str, ...]) -> None:
    """Show the steps, and which are solved.

    \b
    Examples:
      chanlab list
      chanlab list pubsub
    """
    course = Course.find()
    progress = Progress(course)
    current = progress.current()
    steps = course.select(targets) if targets else course.steps
    for lab, own in itertools.groupby(steps, lambda step: step.lab):
        rows = [guidance.step_row(progress, step, step is current) for step in own]
        show([Line(f"{lab.name}: {lab.title}", "heading"), *rows, Line()])
    show([guidance.bar(progress)])
