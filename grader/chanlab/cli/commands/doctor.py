"""chanlab doctor"""

import sys

import click

from chanlab.cli import health_checks
from chanlab.report.terminal import show
from chanlab.report.text import Line


@click.command()
def doctor() -> None:
    """Try what chanlab needs of this machine, and give each cure.

    \b
    Examples:
      chanlab doctor
      CHANLAB_CLANG=clang-22 chanlab doctor
    """
    is_fine = True
    for finding in health_checks.examine():
        is_fine &= finding.is_fine
        if finding.is_fine:
            show([Line(f"ok       {finding.subject}: {finding.words}", prose=True)])
        else:
            show([Line(f"PROBLEM  {finding.subject}", "problem")])
            show(Line(f"  {line}") for line in finding.words.split("\n"))
    sys.exit(0 if is_fine else 2)
