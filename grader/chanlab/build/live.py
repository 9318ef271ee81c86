"""Building a program for the live scheduler."""

import os
import sys
import tempfile
from collections.abc import Sequence
from functools import cache as once
from pathlib import Path

from chanlab.build import toolchain
from chanlab.build.compiler import OLDER_DIALECT, is_older_c
from chanlab.build.toolchain import Sanitizer
from chanlab.course.lab import Lab
from chanlab.system import cache, processes
from chanlab.system.errors import ChanlabError
from chanlab.system.kit import HARNESS, INCLUDE

_LIVE = HARNESS / "live"
_PROFILE = HARNESS / "profile"
RUNTIME = "libchanlab.a"
PROFILER = "libchanlab-pprof.a"
_IF_OLDER_C = (
    f"Older C allows this, but C23 does not. Change the line, or add `--std {OLDER_DIALECT}`.\n"
)


class DoesNotCompile(Exception):  # noqa: N818 (it is the program's fault, not an error of ours)
    """The message is the compiler's."""


def _build_library(name: str, settings: Sequence[str], into: Path) -> None:
    what = "the profiler" if name == PROFILER else "the live runtime"
    sys.stderr.write(f"Building {what}. This happens once.\n")
    toolchain.make(name, ["-f", "live/Makefile", *settings], into)


@once
def library(name: str, *settings: str) -> Path:
    """`settings` are for harness/live/Makefile."""
    folders = [_LIVE, _PROFILE] if name == PROFILER else [_LIVE]
    paths = sorted(path for folder in folders for path in folder.rglob("*") if path.is_file())
    contents = (part for path in paths for part in (path.name, path.read_bytes()))
    key = cache.digest([toolchain.identity().build_key, name, *settings, *contents])
    return cache.made_once("live", key, lambda into: _build_library(name, settings, into)) / name


def wraps() -> str:
    """The option that sends a program's calls of some library functions to the runtime."""
    return ",".join(["-Wl", *(_LIVE / "wraps").read_text().split()])


def _libraries(compile_command: Sequence[str | Path], sanitizer: Sanitizer) -> list[str | Path]:
    """The profiler watches every malloc, so only a program that includes its header gets it."""
    setting = f"SANITIZER={sanitizer}"
    runtime: list[str | Path] = [library(RUNTIME, setting), *toolchain.flags("LIVE_LINK"), wraps()]
    if sanitizer == "tsan":
        runtime += ["-T", _LIVE / "race.ld"]
    if "/gopprof.h" not in processes.run([*compile_command, "-MM"]).stdout:
        return runtime
    return [library(PROFILER, setting), *runtime, *toolchain.flags("PROFILE_LIBS")]


def build(
    files: Sequence[Path], output: Path, options: Sequence[str] = (), race: bool = False
) -> str:
    """Writes the executable, whole or not at all, and returns the compiler's warnings."""
    sanitizer: Sanitizer = "tsan" if race else "none"
    compiler = [
        toolchain.clang(),
        *toolchain.flags("LIVE_PROGRAM", "SYSTEM_HEADERS", f"LIVE_PROGRAM_{sanitizer}"),
        *options,
        f"-I{INCLUDE}",
        f"-I{_LIVE / 'include'}",
    ]
    with tempfile.TemporaryDirectory(prefix=".chanlab-", dir=output.parent) as scratch:
        built = Path(scratch, "program")
        libraries = _libraries([*compiler, *files], sanitizer)
        done = processes.run([*compiler, *files, *libraries, "-o", built])
        if done.returncode != 0:
            compiled = "linker command failed" in done.stderr
            is_older = not compiled and is_older_c([*compiler, *files], Path(scratch))
            raise DoesNotCompile(done.stderr + (_IF_OLDER_C if is_older else ""))
        os.replace(built, output)
    return done.stderr


def demo(lab: Lab, source: Path | None) -> tuple[list[Path], list[str]]:
    """The files and options of a lab's demo, with the solution from `source` or the lab itself."""
    files = lab.demo_files(source.absolute() / lab.name if source else lab.folder)
    if not files[0].is_file():
        raise ChanlabError(f"{lab.name} has no demo.")
    return files, [f"-std={lab.std}", f"-iquote{lab.folder}"]
