"""Reads the command line, and runs the command that it names."""

import difflib
import importlib
import signal
import sys
from types import FrameType

import click

from chanlab.build import toolchain
from chanlab.report.terminal import show
from chanlab.report.text import Line, harmless, short_paths
from chanlab.system import exits, processes
from chanlab.system.errors import ChanlabError, Quit

# Each is the one command in the module of that name in chanlab.cli.commands.
COMMANDS = """
    init watch check list hint solution reset submit
    explore replay run profile
    new verify assign grade export
    doctor
""".split()


class _Commands(click.Group):
    """Imports only the command that is asked for, since start-up is much of a check's time."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = importlib.import_module(f"chanlab.cli.commands.{cmd_name}")
        return next(one for one in vars(module).values() if isinstance(one, click.Command))

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        close = difflib.get_close_matches(args[0].lower(), COMMANDS, n=1)
        if close and close[0] != args[0] and not ctx.resilient_parsing:
            ctx.fail(f"There is no command `{harmless(args[0])}`. Did you mean `{close[0]}`?")
        return super().resolve_command(ctx, args)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="chanlab")
def app() -> None:
    """Labs in C for Go's concurrency patterns, graded over thousands of schedules.

    \b
    Examples:
      chanlab init ~/concurrency    make a course
      chanlab watch                 work through it
      chanlab explore queue.c       search your own program for bugs
      chanlab check --help          more on one command
    """


# Habits from the compiler's command line. These libraries are always there.
_ALWAYS_LINKED = ("-pthread", "-lpthread", "-lm", "-lrt")


def _dump_goroutines(number: int, frame: FrameType | None) -> None:
    processes.pass_on_quit(toolchain.RUNNER_NAME)


def main() -> None:
    signal.signal(signal.SIGQUIT, _dump_goroutines)
    arguments = sys.argv[1:]
    split = arguments.index("--") if "--" in arguments else len(arguments)
    ours = [argument for argument in arguments[:split] if argument not in _ALWAYS_LINKED]
    try:
        # Left to itself, click would end some errors with status 1, which means a verdict.
        sys.exit(app(ours, prog_name="chanlab", obj=arguments[split + 1 :], standalone_mode=False))
    except click.ClickException as error:
        error.show()
        sys.exit(exits.NO_VERDICT)
    except (ChanlabError, OSError) as error:
        exits.leave_if_interrupted()
        message = short_paths(str(error) if isinstance(error, Quit) else f"chanlab: {error}")
        show(map(Line, message.split("\n")), err=True)
        sys.exit(exits.NO_VERDICT)
