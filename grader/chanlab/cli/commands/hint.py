"""chanlab hint"""

import click

from chanlab.cli.commands import options
from chanlab.course.course import Course
from chanlab.learner import actions
from chanlab.learner.progress import Progress
from chanlab.report.terminal import show


@click.command()
@options.target
def hint(target: str | None) -> None:
    """Give the next hint.

    Advice on your last verdict comes first. With no TARGET, it is for the step that you are on.

    \b
    Examples:
      chanlab hint
      chanlab hint pubsub/3
    """
    progress = Progress(Course.find())
    show(actions.hint(progress, actions.step_meant(progress, target)))
