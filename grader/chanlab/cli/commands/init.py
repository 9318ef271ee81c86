"""chanlab init"""

import shlex
from pathlib import Path

import click

from chanlab.learner import guidance, scaffold
from chanlab.report import text
from chanlab.report.terminal import show
from chanlab.report.text import Line


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
def init(folder: Path) -> None:
    """Make a course in DIR, or bring one up to date.

    A file that you have changed is never overwritten.

    \b
    Examples:
      chanlab init ~/concurrency
      chanlab init .
    """
    changes = scaffold.write_course(folder)
    done = {"added": changes.added, "updated": changes.updated, "removed": changes.removed}
    counts = [f"{text.count(len(names), 'file')} {verb}" for verb, names in done.items() if names]
    show([Line(f"{folder}: {', '.join(counts) or 'already up to date'}.", "good")])
    if changes.kept:
        show([Line("These differ from this version's, and were kept as you have them:", "advice")])
        show(Line(f"  {name}") for name in changes.kept)
    enter = f"cd {shlex.quote(str(folder))} && " * (folder.resolve() != Path.cwd())
    show([Line(f"Next: {enter}{guidance.command('watch')}", "heading")])
