"""The core's conformance tests, and the live scheduler's own, as real programs."""

import os
import subprocess
from functools import cache
from pathlib import Path

import pytest
import stated
from stated import Stated

from chanlab import live, runner

HUNG = 120  # seconds; far beyond any run, so that it only ends a hang
RACE_STATUS = 66


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    @cache
    def build(file: Path, race: bool) -> Path:
        program = tmp_path_factory.mktemp("live") / file.stem
        files = [file, stated.TESTS / "live" / "gotest.c"]
        assert not live.build(files, program, ["-rdynamic"], race)
        return program

    return build


def verdict_of(done):
    """In the simulator's words."""
    first = done.stderr.partition("\n")[0]
    if done.returncode == 2 and "deadlock" in first:
        return "deadlock"
    if done.returncode == 2 and any(word in first for word in ("overflow", "release", "tcp_free")):
        return "memory"
    if done.returncode == 2 and first.startswith(("panic: ", "fatal error: ")):
        return "panic"
    return {0: "pass", 1: "wrong", RACE_STATUS: "race"}.get(done.returncode, "crash")


def run(program, test, procs):
    done = subprocess.run(
        [program, test.name],
        env=os.environ | {"GOMAXPROCS": str(procs)},
        capture_output=True,
        text=True,
        timeout=HUNG,
        check=False,
    )
    test.check(verdict_of(done), done.stderr.replace("fatal error: ", "fatal: ") + done.stdout)


@pytest.mark.parametrize("test", stated.under("core/*.c"), ids=str)
def test_go_h(built, test: Stated) -> None:
    for procs in (1, 2, 4):
        run(built(test.file, False), test, procs)


@pytest.mark.parametrize(
    "test", [test for test in stated.under("core/*.c") if test.verdict == "pass"], ids=str
)
def test_go_h_shows_no_race(built, test: Stated) -> None:
    runner.fix_addresses()
    run(built(test.file, True), test, 2)
