"""chanlab replay"""

import json
from typing import Annotated

import typer

from chanlab import debugger, search, tokens
from chanlab.commands.options import AsJson, Source
from chanlab.replay import token_subject
from chanlab.report import as_json, failure
from chanlab.report.terminal import show
from chanlab.report.text import Line


def replay(
    token: Annotated[str, typer.Argument(help="From the last line of a failure.")],
    gdb: Annotated[bool, typer.Option("--gdb", help="Stop in gdb at the failure.")] = False,
    source: Source = None,
    json_wanted: AsJson = False,
) -> None:
    """Run one failing schedule again, and tell all of it."""
    parsed = tokens.parse(token)
    with token_subject(parsed, source) as subject:
        result = search.repeat(subject, parsed)
        if json_wanted:
            typer.echo(json.dumps(as_json.test_object(result), indent=2))
        elif result.passed:
            show([Line("pass: this schedule does not fail with this compiler and harness", "good")])
        else:
            heading = f"{result.verdict}: {result.about or 'replayed'}"
            show([Line(heading, "heading"), Line(), *failure.explain(result, whole=not gdb)])
        if gdb:
            debugger.debug(subject, parsed, result)
    raise typer.Exit(0 if result.passed else 1)
