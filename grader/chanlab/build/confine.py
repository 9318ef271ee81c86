"""Running the tools and the runner so that a solution can reach nothing but its own memory.

harness/confine/ does the work. docs/instructors/confinement.md says what is in force.
"""

import os
import re
import subprocess
import tempfile
import threading
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache as once
from pathlib import Path

from chanlab.build import toolchain
from chanlab.model.errors import ChanlabError
from chanlab.system import cache, processes
from chanlab.system.kit import HARNESS

SOURCE = HARNESS / "confine"

# For one run of the compiler or the linker. A lab's file takes a hundredth of the time.
TOOL_CPU_SECONDS = 10
TOOL_MEMORY = 640 << 20  # of address space, a third of which is clang's own code
TOOL_FILE_SIZE = 32 << 20

_CONFINED = "confined\n"
_MEASURES = {"landlock": "Landlock", "nobody": "the user nobody", "chroot": "chroot"}


@dataclass(frozen=True)
class _Parts:
    folder: Path
    preload: int  # a descriptor, since LD_PRELOAD cannot hold a path with a space
    measures: tuple[str, ...] = ()


def problem() -> str | None:
    """Tries confinement. If it does not work here, says why, and the cure."""
    found = _availability()
    return found if isinstance(found, str) else None


def require() -> None:
    """For code that is not the user's own, which runs confined or not at all."""
    if found := problem():
        raise ChanlabError(f"Students' code cannot be confined, so none is run. {found}")


def describe() -> str:
    """One line on what is in force."""
    found = _availability()
    if isinstance(found, str):
        return "not confined: only the rules on compiled code apply"
    measures = ["seccomp", "resource limits", "the compiler's list of files", *found.measures]
    lacking = "" if "Landlock" in measures else " (this kernel has no Landlock)"
    return f"confined by {', '.join(measures)}{lacking}"


def run_tool(
    command: Sequence[str | Path], scratch: Path, readable: Iterable[Path]
) -> subprocess.CompletedProcess[str]:
    """Runs the compiler or the like, which may read `readable` and write in `scratch`."""
    found = _availability()
    if isinstance(found, str):
        return processes.run(command, scratch, environment())
    return _run_tool(found, command, scratch, readable)


def runner_options(sources: Iterable[Path]) -> list[str]:
    """`sources` are the files that the runner may read, for the names of channels."""
    found = _availability()
    if isinstance(found, str):
        return []
    return [f"--confine={found.folder}", *(f"--source={path}" for path in sources)]


def environment() -> dict[str, str]:
    """All that a solution gets to see of the grader's, which may hold passwords."""
    wanted = ("PATH", "LD_LIBRARY_PATH", "LC_ALL", "TZ")
    return {name: value for name, value in processes.environment().items() if name in wanted}


@once
def system_folders() -> tuple[Path, ...]:
    """Where the compiler keeps its own files, and looks for <headers>."""

    return _compiler_paths("folders")


@once
def _compiler_paths(kind: str) -> tuple[Path, ...]:
    """`kind` is "folders", or "configuration" for the files that give clang its own flags."""

    def make(into: Path) -> None:
        search = [toolchain.clang(), "-E", "-v", "-xc", os.devnull]
        said = processes.run(search, None, environment()).stderr
        own = toolchain.tool_output([toolchain.clang(), "-print-resource-dir"]).strip()
        folders = filter(os.path.isdir, [*re.findall(r"^ (/.*)$", said, re.M), own])
        (into / "folders").write_text("\n".join(folders))
        configuration = re.findall(r"^Configuration file: (.*)$", said, re.M)
        (into / "configuration").write_text("\n".join(configuration))

    made = cache.made_once("headers", toolchain.identity(), make)
    return tuple(Path(os.path.normpath(f)) for f in (made / kind).read_text().splitlines())


_real_path = once(os.path.realpath)


def _run_tool(
    parts: _Parts, command: Sequence[str | Path], scratch: Path, readable: Iterable[Path]
) -> subprocess.CompletedProcess[str]:
    own = [*system_folders(), *_compiler_paths("configuration")]
    paths = [*map(_real_path, own), *map(os.path.realpath, [*readable, scratch])]
    settings = {f"CHANLAB_READ_{index}": path for index, path in enumerate(paths)} | {
        "CHANLAB_WRITE": paths[-1],
        "CHANLAB_FILTERS": str(parts.folder),
        "CHANLAB_CPU": str(TOOL_CPU_SECONDS),
        "CHANLAB_MEMORY": str(TOOL_MEMORY),
        "CHANLAB_FILE_SIZE": str(TOOL_FILE_SIZE),
        "LD_PRELOAD": f"/proc/self/fd/{parts.preload}",
    }
    done = processes.run(command, scratch, environment() | settings, [parts.preload])
    if not done.stdout.startswith(_CONFINED):
        raise ChanlabError(f"`{command[0]}` could not be confined.\n{done.stderr.strip()}".strip())
    done.stdout = done.stdout.removeprefix(_CONFINED)
    return done


def _build(into: Path) -> None:
    compiler = [toolchain.clang(), *toolchain.flags("CONFINE"), f"-I{HARNESS}"]
    kernel = SOURCE / "kernel.c"
    products: dict[str, list[str | Path]] = {
        "filters": [SOURCE / "filters.c", *toolchain.flags("CONFINE_FILTERS")],
        "tool.so": [SOURCE / "tool.c", kernel, *toolchain.flags("CONFINE_TOOL")],
        "probe": [SOURCE / "probe.c", SOURCE / "runner.c", kernel],
    }
    for name, inputs in products.items():
        toolchain.tool_output([*compiler, *inputs, "-o", into / name])
    for name in ("tool", "supervisor", "worker"):
        with (into / f"{name}.bpf").open("wb") as file:
            subprocess.run([into / "filters", name], stdout=file, check=True)


def _probe_kernel(folder: Path) -> tuple[str, ...]:
    done = processes.run([folder / "probe", folder])
    if done.returncode != 0:
        raise ChanlabError(
            f"This system cannot confine a program ({done.stderr.strip()}).\n"
            "It takes Linux with seccomp filters, which an emulator such as qemu-user or Rosetta "
            "lacks. Use a container or a virtual machine that is made for this processor."
        )
    return tuple(_MEASURES[word] for word in done.stdout.split())


def _probe_compiler(parts: _Parts) -> None:
    """It must compile, and must be refused a file that is not on its list."""
    with tempfile.TemporaryDirectory(prefix="chanlab-") as scratch:
        source = Path(scratch, "probe.c")
        source.write_text('#include <stdio.h>\n#include "confine.h"\n')
        options = [*toolchain.flags("LANGUAGE", "SOLUTION"), f"-I{SOURCE}"]
        command = [toolchain.clang(), *options, "-c", "probe.c"]
        allowed, refused = (_run_tool(parts, command, source.parent, r) for r in ([SOURCE], []))
    if allowed.returncode != 0 or "Permission denied" not in refused.stderr:
        raise ChanlabError(
            f"The compiler {toolchain.clang()} cannot be confined. It may be a script, a cache or "
            "a static program.\nUnset CHANLAB_CLANG, or set it to the real compiler, as in "
            "CHANLAB_CLANG=/usr/bin/clang-22."
        )


_deciding = threading.Lock()


def _availability() -> _Parts | str:
    """Decided once: if confinement fails later, that is an error and nothing runs without it."""
    with _deciding:
        return _try_it()


@once
def _try_it() -> _Parts | str:
    try:
        folder = cache.made_once("confine", toolchain.identity(), _build)
        measures = _probe_kernel(folder)
        parts = _Parts(folder, os.open(folder / "tool.so", os.O_RDONLY), measures)
        cache.made_once("confine", f"{folder.name}-compiler", lambda _: _probe_compiler(parts))
    except ChanlabError as error:
        return str(error)
    return parts
