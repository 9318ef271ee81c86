"""chanlab explore"""

import json
import os
from typing import Annotated

import typer

from chanlab import explore as exploring
from chanlab.commands.options import AsJson, Schedules, Seed
from chanlab.report import as_json, failure, summary
from chanlab.report.terminal import show
from chanlab.report.text import Line
from chanlab.result import TestResult
from chanlab.search import Budget


def _lines(result: TestResult) -> list[Line]:
    if result.passed:
        return [
            Line(f"pass: {summary.searched(result)}", "good"),
            *failure.diagnostics(result.warnings),
            *failure.output(result, "Printed in the last schedule"),
        ]
    found = f": {summary.searched(result)}" if result.schedules else ""
    return [Line(f"{result.verdict}{found}", "heading"), Line(), *failure.explain(result)]


def explore(
    context: typer.Context,
    files: Annotated[list[str], typer.Argument(metavar="FILE.c... [-- ARGUMENT...]")],
    include: Annotated[
        list[str] | None, typer.Option("-I", metavar="DIR", help="Look for headers here.")
    ] = None,
    define: Annotated[
        list[str] | None, typer.Option("-D", metavar="NAME[=VALUE]", help="Define a macro.")
    ] = None,
    seed: Seed = 0,
    schedules: Schedules = None,
    no_race: Annotated[
        bool, typer.Option("--no-race", help="Go on past races, to see the values they give.")
    ] = False,
    stdin: Annotated[
        str | None, typer.Option(metavar="FILE", help="What the program reads as its input.")
    ] = None,
    steps: Annotated[
        int, typer.Option(metavar="N", min=1, max=4 * 10**9, help="Steps that make a livelock.")
    ] = exploring.STEPS,
    strategy: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only walk, pct, pos, sites or surw.")
    ] = None,
    json_wanted: AsJson = False,
) -> None:
    """Search the schedules of any C program with a main, on go.h or on pthreads.

    Example: chanlab explore bank.c queue.c -I include -D WORKERS=3 -- --rounds 2
    """
    recipe = exploring.Recipe(
        files=list(dict.fromkeys(os.path.abspath(file) for file in files)),
        cwd=os.getcwd(),
        include_folders=[os.path.abspath(folder) for folder in include or []],
        definitions=define or [],
        arguments=context.obj or [],
        stdin=os.path.abspath(stdin) if stdin else None,
        no_race=no_race,
        steps=steps,
        strategy=strategy,
    )
    result = exploring.explore(recipe, Budget(seed, schedules))
    if json_wanted:
        typer.echo(json.dumps(as_json.test_object(result), indent=2))
    else:
        show(_lines(result))
    raise typer.Exit(0 if result.passed else 1)
