"""chanlab replay"""

import json
import sys
from pathlib import Path

import click

from chanlab.cli.commands import options
from chanlab.report import as_json, failure, picture
from chanlab.report.terminal import show
from chanlab.report.text import Line
from chanlab.search import debugger, search, tokens
from chanlab.search.replay import token_subject


@click.command()
@click.argument("token")
@click.option("--gdb", is_flag=True, help="Stop in gdb at the failure.")
@click.option(
    "--html",
    "page",
    metavar="FILE",
    type=click.Path(path_type=Path),
    help="Draw the schedule, as a page to open in a browser.",
)
@options.source
@options.as_json
def replay(
    token: str, gdb: bool, page: Path | None, source: Path | None, json_wanted: bool
) -> None:
    """Run one failing schedule again, and tell all of it.

    TOKEN is on the last line of a failure.

    \b
    Examples:
      chanlab replay TOKEN --html bug.html
      chanlab replay TOKEN --gdb
    """
    parsed = tokens.parse(token)
    if page:
        picture.check_destination(page)
    with token_subject(parsed, source) as subject:
        result = search.repeat(subject, parsed)
        if json_wanted:
            click.echo(json.dumps(as_json.test_object(result), indent=2))
        elif result.passed:
            show([Line("pass: this schedule does not fail with this compiler and harness", "good")])
        else:
            heading = f"{result.verdict}: {result.about or 'replayed'}"
            show(
                [
                    Line(heading, "heading"),
                    Line(),
                    *failure.explain(result, whole=not (gdb or page)),
                ]
            )
        if page and not result.passed:
            picture.save(result, page)
            click.echo(f"\nThe picture: {page.absolute().as_uri()}", err=json_wanted)
        if gdb:
            debugger.debug(subject, parsed, result)
    sys.exit(0 if result.passed else 1)
