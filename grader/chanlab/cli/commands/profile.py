"""chanlab profile"""

from pathlib import Path

import click

from chanlab.profile import flame, top
from chanlab.profile.fetch import fetch
from chanlab.profile.read import read
from chanlab.report.terminal import show
from chanlab.report.text import Line, harmless
from chanlab.system import files


@click.command()
@click.argument("source", metavar="URL|FILE")
@click.option(
    "--seconds",
    type=click.IntRange(1, 3600),
    metavar="N",
    help="Sample the CPU for N seconds, not 30. For the heap or goroutines: show what changes.",
)
@click.option("--cum", is_flag=True, help="Sort by cum: a function with all that it calls.")
@click.option("--lines", is_flag=True, help="Give each line a row, not each function.")
@click.option("--type", "kind", metavar="NAME", help="What to measure, such as alloc_space.")
@click.option(
    "--top", "limit", type=click.IntRange(1), default=20, metavar="N", help="Show N rows, not 20."
)
@click.option(
    "--html",
    "page",
    metavar="FILE",
    type=click.Path(path_type=Path),
    help="Also write a flame graph to FILE.",
)
def profile(
    source: str,
    seconds: int | None,
    cum: bool,
    lines: bool,
    kind: str | None,
    limit: int,
    page: Path | None,
) -> None:
    """Show where a program's time, memory or goroutines are.

    It reads the profiles of gopprof.h, and Go's.

    \b
    Examples:
      chanlab profile localhost:6060/debug/pprof/goroutine
      chanlab profile localhost:6060/debug/pprof/profile --seconds 5 --html flame.html
      chanlab profile heap.prof --type alloc_space --cum
    """
    if page:
        files.check_replaceable(page, "a flame graph", flame.SIGNATURE)
    found = read(fetch(source, seconds), source, kind)
    show(top.table(found, top.rows(found, cum, lines), limit))
    if page:
        files.write_whole(page, flame.page(found, harmless(source)).encode())
        show([Line(f"The flame graph is in {page}. Open it in a browser.")])
