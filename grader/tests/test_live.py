"""The core's conformance tests, and the live scheduler's own, as real programs."""

import os
import re
import subprocess
from functools import cache
from pathlib import Path

import pytest
import stated
from stated import Stated
from test_aarch64 import EMULATOR, STAND_IN, TARGET, TOOL_PREFIX
from waiting import HUNG

from chanlab.build import live, toolchain
from chanlab.search import runner
from chanlab.system.kit import HARNESS, INCLUDE

RACE_STATUS = 66
RUNTIME = ("live/scheduler.c", "live/stress.c", "live/tcp.c", "live/pthreads.c", "live/handlers.c")
UNWINDING = "live/unwinding.c"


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


def run(program, test, procs, emulator=()):
    done = subprocess.run(
        [*emulator, program, test.name],
        env=os.environ | {"GOMAXPROCS": str(procs)},
        capture_output=True,
        text=True,
        timeout=HUNG,
        check=False,
    )
    test.check(verdict_of(done), stated.report_of_live(done.stderr) + done.stdout)


def passing(*patterns):
    return [test for test in stated.under(*patterns) if test.verdict == "pass"]


@pytest.mark.parametrize("test", stated.under("core/*.c"), ids=str)
def test_go_h(built, test: Stated) -> None:
    for procs in (1, 2, 4):
        run(built(test.file), test, procs)


@pytest.mark.parametrize("test", stated.under(*RUNTIME, "live/failures.c", UNWINDING), ids=str)
def test_runtime(built, test: Stated) -> None:
    for procs in (1, 4):
        run(built(test.file), test, procs)


@pytest.mark.parametrize("kernel", ["-DTHIS_KERNEL", "-DOLD_KERNEL"])
@pytest.mark.parametrize("test", stated.under("live/stacks.c"), ids=str)
def test_stacks(built, test: Stated, kernel: str) -> None:
    run(built(test.file, kernel), test, 2)


@pytest.mark.parametrize("test", stated.under("live/scheduler.c", "live/handlers.c"), ids=str)
def test_native_thread_locals(built, test: Stated) -> None:
    run(built(test.file, "-fno-emulated-tls", "-DNATIVE_THREAD_LOCALS"), test, 2)


@pytest.mark.parametrize(
    "test", [*passing("core/*.c", *RUNTIME), *stated.under("live/races.c")], ids=str
)
def test_race_detector(built, test: Stated) -> None:
    runner.fix_addresses()
    run(built(test.file, "-DROUNDS=400", race=True), test, 2)


def test_each_stand_in_is_wrapped() -> None:
    sources = "".join(path.read_text() for path in (HARNESS / "live").glob("*.c"))
    defined = re.findall(r"^WRAP(?:\([^,]+, |_\w+\()(\w+)", sources, re.MULTILINE)
    assert sorted(defined) == sorted(re.findall(r"--wrap=(\w+)", live.wraps()))


@pytest.fixture(scope="module")
def built_for_aarch64(tmp_path_factory):
    tools = [f"{tool.upper()}={TOOL_PREFIX}{tool}" for tool in ("ar", "nm", "objcopy")]
    library = live.library(live.RUNTIME, f"EXTRA={' '.join(TARGET)}", "SYMBOLS=", *tools)
    headers = [f"-I{INCLUDE}", f"-I{HARNESS / 'live' / 'include'}"]
    flags = [*TARGET, *toolchain.flags("LIVE_PROGRAM", "LIVE_PROGRAM_none"), *headers]
    flags += ["-rdynamic", live.wraps(), "-lm"]

    @cache
    def build(file: Path) -> Path:
        program = tmp_path_factory.mktemp("aarch64") / file.stem
        files = [file, stated.TESTS / "live" / "gotest.c", library, HARNESS / STAND_IN]
        options = [*flags, f"-I{HARNESS}", "-DROUNDS=400", "-o", program]
        toolchain.tool_output([toolchain.clang(), *files, *options])
        return program

    return build


@pytest.mark.parametrize("test", stated.under(*RUNTIME, UNWINDING), ids=str)
def test_on_aarch64(built_for_aarch64, test: Stated) -> None:
    run(built_for_aarch64(test.file), test, 2, EMULATOR)
