"""Builds of the harness that only tests need: another main, or another processor."""

from collections.abc import Sequence
from pathlib import Path

from chanlab.build import toolchain
from chanlab.system import cache
from chanlab.system.kit import HARNESS


def runner(settings: Sequence[str], sources: Sequence[str]) -> Path:
    """A runner with no sanitizer. `settings` are for harness/Makefile, and `sources` are the files
    of harness/tests that they bring in."""

    def make(into: Path) -> None:
        toolchain.make(toolchain.RUNNER_NAME, ["SANITIZER=none", *settings], into, with_tests=True)

    contents = [(HARNESS / source).read_bytes() for source in sources]
    key = cache.digest([toolchain.identity().build_key, *settings, *contents])
    return cache.made_once("variants", key, make) / toolchain.RUNNER_NAME
