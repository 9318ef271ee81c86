"""The core's tests on aarch64: under qemu-user, or natively on such a machine.

The sanitizers do not run under qemu, so this build has none.
"""

import json
import platform
from functools import cache
from pathlib import Path
from typing import Any

import pytest
import stated
import variants
from stated import Stated

from chanlab.build import symbol_rules, toolchain
from chanlab.system.kit import HARNESS, INCLUDE

NATIVE = platform.machine() == "aarch64"
# The toolchain has a C library only for its own processor, so Debian's cross packages give one.
TARGET = [] if NATIVE else ["--target=aarch64-linux-gnu", "--no-default-config", "--sysroot=/"]
TOOL_PREFIX = "" if NATIVE else "aarch64-linux-gnu-"
EMULATOR = [] if NATIVE else ["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu"]
STAND_IN = "tests/no_symbols.c"
NOT_RACES = [test for test in stated.under("core/**/*.c") if test.verdict != "race"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return tmp_path_factory.mktemp("aarch64")


@pytest.fixture(scope="module")
def runner() -> Path:
    settings = [f"EXTRA={' '.join(TARGET)}", f"SYMBOLS={STAND_IN}", "SYMBOL_LIBRARIES="]
    return variants.runner(settings, [STAND_IN])


def symbols_of(*arguments: str | Path) -> symbol_rules.Symbols:
    return symbol_rules.parse_symbols(
        toolchain.tool_output([f"{TOOL_PREFIX}nm", "-g", "-P", *arguments])
    )


def build(file: Path, runner: Path, folder: Path) -> Path:
    unit, library = folder / f"{file.stem}.o", folder / f"{file.stem}.so"
    flags = [*TARGET, *toolchain.flags("PROGRAM", "PROGRAM_none"), f"-I{INCLUDE}"]
    flags.append("-O0")  # as in a checked build, so that every call keeps its frame
    toolchain.tool_output([toolchain.clang(), *flags, "-c", file, "-o", unit])
    exported = symbols_of("-D", runner).defined
    wraps = [f"--wrap={name}" for name in symbols_of(unit).used if f"__wrap_{name}" in exported]
    libgcc = toolchain.tool_output([toolchain.clang(), *TARGET, "-print-libgcc-file-name"]).strip()
    link = [*toolchain.flags("PROGRAM_LINK"), f"--script={HARNESS / 'program.ld'}"]
    toolchain.tool_output([f"{TOOL_PREFIX}ld", *link, *wraps, unit, libgcc, "-o", library])
    return library


@cache
def results(file: Path, runner: Path, folder: Path) -> dict[str, dict[str, Any]]:
    names = [test.name for test in stated.read(file)]
    options = ["--quick", "--schedules=120", "--work=40000"]
    output = toolchain.tool_output(
        [*EMULATOR, runner, *options, build(file, runner, folder), *names]
    )
    return {result["name"]: result for result in map(json.loads, output.splitlines()[1:])}


@pytest.mark.parametrize("test", NOT_RACES, ids=str)
def test_go_h(test: Stated, runner: Path, folder: Path) -> None:
    result = results(test.file, runner, folder)[test.name]
    test.check(result["verdict"], stated.report_of_json(result))


def test_stacks_are_walked(runner: Path, folder: Path) -> None:
    found = results(stated.TESTS / "core" / "sync.c", runner, folder)
    failure = found["once_inside_itself"]["failure"]
    assert [len(goroutine["stack"]) for goroutine in failure["goroutines"]] == [2]
