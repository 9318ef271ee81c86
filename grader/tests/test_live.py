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
RUNTIME = ("live/scheduler.c", "live/stress.c", "live/tcp.c")


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    @cache
    def build(file: Path, *options: str, race: bool = False) -> Path:
        program = tmp_path_factory.mktemp("live") / file.stem
        files = [file, stated.TESTS / "live" / "gotest.c"]
        assert not live.build(files, program, ["-rdynamic", *options], race)
        return program

    return build


def verdict_of(done):
    """In the simulator's words."""
    first = done.stderr.partition("\n")[0]
    if done.returncode == 2 and "deadlock" in first:
        return "deadlock"
    if done.returncode == 2 and any(word in first for word in ("overflow", "release", "tcp_free")):
        return "memory"
    if done.returncode == 2 and first.startswith(("panic: ", "fatal error: ", "SIGQUIT")):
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


def passing(*patterns):
    return [test for test in stated.under(*patterns) if test.verdict == "pass"]


@pytest.mark.parametrize("test", stated.under("core/*.c"), ids=str)
def test_go_h(built, test: Stated) -> None:
    for procs in (1, 2, 4):
        run(built(test.file), test, procs)


@pytest.mark.parametrize("test", stated.under(*RUNTIME, "live/failures.c"), ids=str)
def test_runtime(built, test: Stated) -> None:
    for procs in (1, 4):
        run(built(test.file), test, procs)


@pytest.mark.parametrize("kernel", ["-DTHIS_KERNEL", "-DOLD_KERNEL"])
@pytest.mark.parametrize("test", stated.under("live/stacks.c"), ids=str)
def test_stacks(built, test: Stated, kernel: str) -> None:
    run(built(test.file, kernel), test, 2)


@pytest.mark.parametrize("test", stated.under("live/scheduler.c"), ids=str)
def test_native_thread_locals(built, test: Stated) -> None:
    run(built(test.file, "-fno-emulated-tls", "-DNATIVE_THREAD_LOCALS"), test, 2)


@pytest.mark.parametrize(
    "test", [*passing("core/*.c", *RUNTIME), *stated.under("live/races.c")], ids=str
)
def test_race_detector(built, test: Stated) -> None:
    runner.fix_addresses()
    run(built(test.file, "-DROUNDS=400", race=True), test, 2)
