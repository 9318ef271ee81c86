"""chanlab solution"""

import click

from chanlab.cli.commands import options
from chanlab.course.course import Course
from chanlab.learner import actions
from chanlab.learner.progress import Progress
from chanlab.report.terminal import show


@click.command()
@options.target
def solution(target: str | None) -> None:
    """Show how the reference differs from your file.

    Before the step has passed, you have to ask twice. Your file is not changed. With no TARGET, it
    is for the step that you checked last.

    \b
    Examples:
      chanlab solution
      chanlab solution pubsub/3
    """
    progress = Progress(Course.find())
    show(actions.solution(progress, actions.step_meant(progress, target, even_if_solved=True)))
