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


def measure(command: Sequence[str | Path], **environment: str) -> Usage:
    """Ends the benchmark if the command fails."""
    with tempfile.TemporaryFile("w+") as output:
        began = time.monotonic()
        process = subprocess.Popen(command, stdout=output, env=os.environ | environment)
        _, process.returncode, usage = os.wait4(process.pid, 0)
        wall = time.monotonic() - began
        output.seek(0)
        if process.returncode != 0:
            sys.exit(f"{command[0]} failed:\n{output.read()}")
        return Usage(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, output.read())
