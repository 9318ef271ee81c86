"""chanlab watch"""

import signal
import sys
import time
from contextlib import closing

import click

from chanlab.cli.commands import options
from chanlab.course.course import Course
from chanlab.learner.watch.session import Session
from chanlab.report import summary
from chanlab.report.terminal import show
from chanlab.report.text import Line


def _print_each_verdict(session: Session) -> None:
    shown = session.body
    while True:
        session.tick()
        if session.body is not shown and (shown := session.body):
            head = [summary.step_line(session.result)] if session.result else []
            show([*head, *shown, Line()])
        time.sleep(session.pause)


@click.command()
@options.target
def watch(target: str | None) -> None:
    """Check a step each time you save it.

    It starts at TARGET, or where you left off. Keys give hints, replay a failure, and move on. In a
    pipe there are no keys, and each verdict is printed as it comes.

    \b
    Examples:
      chanlab watch
      chanlab watch pubsub/3
    """
    signal.signal(signal.SIGHUP, signal.getsignal(signal.SIGTERM))
    with closing(Session(Course.find(), target)) as session:
        if sys.stdin.isatty() and sys.stdout.isatty():
            from chanlab.learner.watch.screen import (
                Screen,  # slow to import, and --help imports this file
            )

            Screen(session).run()
        else:
            _print_each_verdict(session)
