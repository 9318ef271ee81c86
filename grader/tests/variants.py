"""Builds of the harness that only tests need: another main, or another processor."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from chanlab import cache, processes, toolchain


def runner(settings: Sequence[str], sources: Sequence[str]) -> Path:
    """A runner with no sanitizer. `settings` are for harness/Makefile, and `sources` are the files
    of harness/tests that they bring in."""

    def make(into: Path) -> None:
        # make cannot take paths with spaces, so it works on a copy, with relative paths.
        copy = into / "harness"
        shutil.copytree(toolchain.HARNESS, copy, ignore=shutil.ignore_patterns("bench", "build"))
        command = ["make", "-s", f"-j{processes.PROCESSORS}", f'CLANG="{toolchain.clang()}"']
        toolchain.tool_output([*command, "SANITIZER=none", "OUT=out", *settings], cwd=copy)
        (copy / "out" / toolchain.RUNNER_NAME).rename(into / toolchain.RUNNER_NAME)
        shutil.rmtree(copy)

    contents = [(toolchain.HARNESS / source).read_bytes() for source in sources]
    key = cache.digest([toolchain.identity(), *settings, *contents])
    return cache.made_once("variants", key, make) / toolchain.RUNNER_NAME
