"""What one command costs, with all that it starts."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Usage:
    wall: float  # seconds
    cpu: float
    megabytes: float  # the most that any one process held
    output: str


def measure(command: Sequence[str | Path], status: int = 0, **environment: str) -> Usage:
    """Ends the benchmark if the command ends with another status."""
    with tempfile.TemporaryFile("w+") as output:
        began = time.monotonic()
        process = subprocess.Popen(command, stdout=output, env=os.environ | environment)
        _, ending, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(ending)
        wall = time.monotonic() - began
        output.seek(0)
        if process.returncode != status:
            sys.exit(f"{command[0]} failed:\n{output.read()}")
        return Usage(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, output.read())
