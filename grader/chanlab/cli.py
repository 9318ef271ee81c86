"""The `chanlab` command. Exit status: 0 pass, 1 any other verdict, 2 usage or environment."""

import signal
import sys
from types import FrameType

import typer

from chanlab import processes, toolchain
from chanlab.commands import check, explore, replay, verify
from chanlab.errors import ChanlabError, Quit
from chanlab.report.terminal import show
from chanlab.report.text import Line, short_paths

app = typer.Typer(
    help="Labs in C for Go's concurrency patterns, graded over thousands of schedules.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (check.check, explore.explore, replay.replay, verify.verify):
    app.command()(command)

# Habits from the compiler's command line. These libraries are always there.
_ALWAYS_LINKED = ("-pthread", "-lpthread", "-lm", "-lrt")


def _dump_goroutines(number: int, frame: FrameType | None) -> None:
    processes.signal_running(signal.SIGQUIT, toolchain.RUNNER_NAME)


def main() -> None:
    signal.signal(signal.SIGQUIT, _dump_goroutines)
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    arguments = sys.argv[1:]
    split = arguments.index("--") if "--" in arguments else len(arguments)
    ours = [argument for argument in arguments[:split] if argument not in _ALWAYS_LINKED]
    try:
        app(ours, prog_name="chanlab", obj=arguments[split + 1 :])
    except (ChanlabError, OSError) as error:
        message = short_paths(str(error) if isinstance(error, Quit) else f"chanlab: {error}")
        show(map(Line, message.split("\n")), err=True)
        sys.exit(2)
    finally:
        processes.stop_all()
