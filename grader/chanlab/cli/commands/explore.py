"""chanlab explore"""

import json
import os
import re
import sys
from decimal import Decimal

import click

from chanlab.cli.commands import options
from chanlab.model import dialects
from chanlab.model.result import TestResult
from chanlab.report import as_json, failure, summary
from chanlab.report.terminal import show
from chanlab.report.text import Line
from chanlab.search import explore as exploring
from chanlab.search.search import Budget
from chanlab.system.errors import ChanlabError

_NANOSECONDS = {"ns": 1, "us": 10**3, "µs": 10**3, "ms": 10**6, "s": 10**9, "m": 60 * 10**9}
_LONGEST_STALL = 3600 * 10**9


def _duration(text: str) -> int:
    if text == "0":
        return 0
    found = re.fullmatch(r"(\d+\.?\d*|\.\d+) ?(\w+)", text.strip().lower())
    if not found or found[2] not in _NANOSECONDS:
        raise ValueError(f"`{text}` is not a duration, such as 500us, 20ms, 1.5s or 0.")
    duration = int(Decimal(found[1]) * _NANOSECONDS[found[2]])
    if duration > _LONGEST_STALL:
        raise ValueError("A stall can be an hour at most.")
    return duration


def _lines(result: TestResult, prove: bool) -> list[Line]:
    if result.passed:
        return [
            *summary.pass_lines(result, prove),
            *failure.diagnostics(result.warnings),
            *failure.output(result, "Printed in the last schedule"),
        ]
    found = f": {summary.searched(result)}" if result.schedules else ""
    return [Line(f"{result.verdict}{found}", "heading"), Line(), *failure.explain(result)]


@click.command()
@click.argument("files", nargs=-1, required=True, metavar="FILE.c... [-- ARGUMENT...]")
@options.include
@options.define
@options.std
@options.seed
@options.schedules
@options.prove
@click.option(
    "--stall",
    metavar="DURATION",
    type=_duration,
    default="100ms",
    help="How long, in all, a schedule may hold up threads that could run. 0 is exact time.",
)
@click.option("--first-come", is_flag=True, help="Let nobody overtake at a lock or semaphore.")
@click.option("--no-race", is_flag=True, help="Go on past races, to see the values they give.")
@click.option("--stdin", metavar="FILE", help="What the program reads as its input.")
@click.option(
    "--steps",
    metavar="N",
    type=click.IntRange(1, 4 * 10**9),
    default=exploring.STEPS,
    help="Steps in one schedule that count as a livelock.",
)
@click.option(
    "--strategy",
    type=click.Choice(exploring.STRATEGIES, case_sensitive=False),
    help="Use only this one. See docs/reference/search.md.",
)
@options.as_json
@click.pass_obj
def explore(
    arguments: list[str],
    files: tuple[str, ...],
    include: tuple[str, ...],
    define: tuple[str, ...],
    std: str | None,
    seed: int,
    schedules: int | None,
    prove: bool,
    stall: int,
    first_come: bool,
    no_race: bool,
    stdin: str | None,
    steps: int,
    strategy: str | None,
    json_wanted: bool,
) -> None:
    """Search the schedules of any C program with a main.

    It may use go.h, pthreads or C11 threads.

    \b
    Examples:
      chanlab explore bank.c
      chanlab explore bank.c queue.c -I include -D WORKERS=3 -- --rounds 2
    """
    if prove and strategy:
        raise ChanlabError("Give either --prove or --strategy, not both: a sampler proves nothing.")
    recipe = exploring.Recipe(
        files=list(dict.fromkeys(os.path.abspath(file) for file in files)),
        cwd=os.getcwd(),
        include_folders=[os.path.abspath(folder) for folder in include],
        definitions=list(define),
        arguments=arguments,
        stdin=os.path.abspath(stdin) if stdin else None,
        no_race=no_race,
        steps=steps,
        strategy=strategy,
        stall=stall,
        first_come=first_come,
        std=std or dialects.DEFAULT,
    )
    result = exploring.explore(recipe, Budget(seed, schedules, prove=prove))
    if json_wanted:
        click.echo(json.dumps(as_json.test_object(result), indent=2))
    else:
        show(_lines(result, prove))
    sys.exit(0 if result.passed else 1)
