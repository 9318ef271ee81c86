"""Runs a failing schedule under gdb."""

import shutil
import signal
import subprocess

from chanlab.model.result import TestResult
from chanlab.search import runner
from chanlab.search.search import Subject
from chanlab.search.tokens import Token
from chanlab.system import processes
from chanlab.system.errors import ChanlabError
from chanlab.system.kit import HARNESS


def debug(subject: Subject, token: Token, result: TestResult) -> None:
    """Returns when the user leaves gdb. `result` is the token's, from search.repeat."""
    if not shutil.which("gdb"):
        raise ChanlabError("gdb is not installed. --html FILE shows the schedule without it.")
    if not result.failure or not result.failure.plan:
        raise ChanlabError("This schedule does not stop at a failure that gdb could show.")
    options = [*subject.options, "--in-process", f"--plan={result.failure.plan}"]
    names = subject.argv or [token.test]
    dump = subject.program.libraries[token.sanitizer].with_name("dump.txt")
    dump.write_text(result.failure.dump)
    settings = [f"set substitute-path '{a}' '{b}'" for a, b in subject.program.copies.items()]
    command = [
        "gdb",
        "--quiet",
        *(f"--eval-command={setting}" for setting in settings),
        f"--command={HARNESS / 'debug' / 'gdb_commands.py'}",
        "--args",
        *runner.command(subject.program, token.sanitizer, options, names),
    ]
    environment = processes.environment() | {"CHANLAB_DUMP": str(dump)}
    # Ctrl-C is for gdb.
    before = signal.signal(signal.SIGINT, lambda *_: None)
    try:
        subprocess.run(command, cwd=subject.cwd, env=environment, check=False)
    finally:
        signal.signal(signal.SIGINT, before)
