"""chanlab hint"""

import click

from chanlab import learning
from chanlab.commands import options
from chanlab.course import Course
from chanlab.progress import Progress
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
    show(learning.hint(progress, learning.step_meant(progress, target)))
