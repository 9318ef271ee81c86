"""chanlab run"""

import os
import signal
import sys
from pathlib import Path

import click

from chanlab.build import live
from chanlab.cli.commands import options
from chanlab.course.course import Course
from chanlab.report.terminal import show
from chanlab.report.text import Line, short_paths
from chanlab.search import explore, runner
from chanlab.system import cache
from chanlab.system.errors import ChanlabError
from chanlab.system.files import check_replaceable


def _program(targets: tuple[str, ...], source: Path | None) -> tuple[str, list[Path], list[str]]:
    """Its name, its files, and the options that it needs."""
    if any("." in Path(target).name for target in targets):
        if source:
            raise ChanlabError("--from is for a lab's demo. Files are run as they are.")
        files = list(dict.fromkeys(Path(os.path.abspath(target)) for target in targets))
        return files[0].stem, files, []
    if len(targets) > 1:
        raise ChanlabError("Name one lab, or .c files. The program's own arguments go after `--`.")
    lab = Course.find().select(targets)[0].lab
    return lab.short_name, *live.demo(lab, source)


def _say(text: str) -> None:
    show(map(Line, short_paths(text).splitlines()), err=True)


@click.command()
@click.argument("targets", nargs=-1, required=True, metavar="FILE.c...|LAB [-- ARGUMENT...]")
@click.option("--race", is_flag=True, help="Report data races as the program runs.")
@options.source
@options.include
@options.define
@options.std
@click.option(
    "-o",
    "output",
    metavar="FILE",
    type=click.Path(path_type=Path),
    help="Write the program to FILE, and do not run it.",
)
@click.pass_obj
def run(
    arguments: list[str],
    targets: tuple[str, ...],
    race: bool,
    source: Path | None,
    include: tuple[str, ...],
    define: tuple[str, ...],
    std: str | None,
    output: Path | None,
) -> None:
    """Run a program, or a lab's demo, for real on all cores.

    Ctrl-\\ ends it with a dump of all goroutines. GOMAXPROCS=N limits the cores. The exit status
    is the program's own, or 1 if it does not compile.

    \b
    Examples:
      chanlab run pubsub
      chanlab run --race bank.c queue.c -I include -- --rounds 2
    """
    name, files, flags = _program(targets, source)
    explore.check_c_files([str(file) for file in files])
    flags += [f"-I{os.path.abspath(folder)}" for folder in include]
    flags += [f"-D{definition}" for definition in define]
    flags += [f"-std={std}"] if std else []
    if output:
        check_replaceable(output, "a program", b"\x7fELF")
    key = cache.digest([*map(str, files), *flags, str(race)])
    program = output.absolute() if output else cache.folder(f"programs/{key}") / name
    try:
        _say(live.build(files, program, flags, race))
    except live.DoesNotCompile as error:
        _say(str(error))
        sys.exit(1)
    if output:
        return

    if race:
        runner.fix_addresses()
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    os.execv(program, [name, *arguments])
