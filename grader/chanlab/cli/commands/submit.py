"""chanlab submit"""

import click

from chanlab.classroom.assign import submit as submitting
from chanlab.cli.commands import options
from chanlab.course.course import Course
from chanlab.report import summary, text
from chanlab.report.terminal import show
from chanlab.report.text import Line
from chanlab.search import step_grader
from chanlab.search.search import Budget
from chanlab.system import files, packing


@click.command()
@options.targets
def submit(targets: tuple[str, ...]) -> None:
    """Pack your files into submission.zip, and show their score.

    Nothing is sent anywhere. With no TARGET, it packs every step.

    \b
    Examples:
      chanlab submit
      chanlab submit pubsub
    """
    course = Course.find()
    steps = course.select(targets) or course.steps
    work, archive = submitting.work(steps), course.root / submitting.ARCHIVE
    name = text.short_paths(str(archive))
    # First, so that there is something to hand in even if the check cannot run.
    files.write_whole(archive, packing.zipped(work))
    show([Line(f"Wrote {name}, which holds:", "heading")])
    for path, content in work.items():
        show([Line(f"  {path} ({text.count(len(content.splitlines()), 'line')})")])
    if others := submitting.not_counted(course):
        words = "You changed or added these. They are not in it, and grading will not use them:"
        show([Line(), Line(words, "problem"), *(Line(f"  {path}") for path in others)])

    is_public = not any(test.hidden for step in steps for test in step.tests)
    show([Line(), Line(f"On the {'public ' * is_public}tests:", "heading")])
    results = []
    for result in step_grader.check(steps, None, Budget()):
        results.append(result)
        show([summary.step_line(result)])
    show([summary.total_line(results), Line()])
    show([Line(f"Nothing has been sent. Hand in {name} as your instructor asks.", "advice")])
