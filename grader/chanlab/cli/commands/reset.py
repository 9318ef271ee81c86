"""chanlab reset"""

import click

from chanlab.cli.commands import options
from chanlab.course.course import Course
from chanlab.learner import actions
from chanlab.learner.progress import Progress
from chanlab.report.terminal import show


@click.command()
@options.targets
def reset(targets: tuple[str, ...]) -> None:
    """Start a step or a lab again, keeping a backup.

    With no TARGET, it is the step that you checked last.

    \b
    Examples:
      chanlab reset pubsub/3
      chanlab reset pubsub
    """
    course = Course.find()
    steps = course.select(targets) or [
        actions.step_meant(Progress(course), None, even_if_solved=True)
    ]
    show(actions.reset(course, steps))
