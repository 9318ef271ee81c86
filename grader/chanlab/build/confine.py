"""Running the tools and the runner so that a solution can reach nothing but its own memory.

harness/confine/ does the work. docs/instructors/confinement.md says what is in force.
"""

import os
import subprocess
import threading
from collections.abc import Iterable, Sequence
from functools import cache as once
from pathlib import Path

from chanlab.build import toolchain
from chanlab.system import cache, processes, resources
from chanlab.system.errors import ChanlabError
from chanlab.system.kit import HARNESS

SOURCE = HARNESS / "confine"

# For one run of the compiler or the linker. A lab's file takes a hundredth of the time.
TOOL_CPU_SECONDS = 10
TOOL_MEMORY = 640 << 20  # of address space, a third of which is clang's own code
TOOL_FILE_SIZE = 32 << 20
TOOL_STACK = 8 << 20

_CONFINED = "confined\n"
_EXIT_UNCONFINED = 71  # as in harness/confine/confine.h
_MEASURES = {"landlock": "Landlock", "nobody": "the user nobody", "chroot": "chroot"}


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
    measures = ["seccomp", "resource limits", "the compiler's list of files", *found]
    lacking = "" if "Landlock" in measures else " (this kernel has no Landlock)"
    return f"confined by {', '.join(measures)}{lacking}"


def run_tool(
    command: Sequence[str | Path], scratch: Path, readable: Iterable[Path]
) -> subprocess.CompletedProcess[str]:
    """Runs the compiler or the like, which may read `readable` and write in `scratch`."""
    if problem():
        return processes.run(command, scratch, environment())
    return _run_tool(command, scratch, readable)


def runner_options(sources: Iterable[Path]) -> list[str]:
    """`sources` are the files that the runner may read, for the names of channels."""
    if problem():
        return []
    return [f"--confine={built()}", *(f"--source={path}" for path in sources)]


def environment() -> dict[str, str]:
    """All that a solution gets to see of the grader's, which may hold passwords."""
    wanted = ("PATH", "LD_LIBRARY_PATH", "LC_ALL", "TZ")
    return {name: value for name, value in processes.environment().items() if name in wanted}


def built() -> Path:
    """The folder with the seccomp filters and the preloaded library."""
    return cache.made_once("confine", toolchain.identity().build_key, _build)


_real_path = once(os.path.realpath)


def _run_tool(
    command: Sequence[str | Path], scratch: Path, readable: Iterable[Path]
) -> subprocess.CompletedProcess[str]:
    own = [*toolchain.compiler().folders, *toolchain.compiler().configuration]
    folder = built()
    paths = [*map(_real_path, own), *map(os.path.realpath, [*readable, scratch])]
    settings = {f"CHANLAB_READ_{index}": path for index, path in enumerate(paths)} | {
        "CHANLAB_WRITE": paths[-1],
        "CHANLAB_FILTERS": str(folder),
        "CHANLAB_CPU": str(TOOL_CPU_SECONDS),
        "CHANLAB_MEMORY": str(TOOL_MEMORY),
        "CHANLAB_STACK": str(TOOL_STACK),
        "CHANLAB_FILE_SIZE": str(TOOL_FILE_SIZE),
    }
    # The library is passed as a descriptor, since LD_PRELOAD cannot hold a path with a space.
    with (folder / "tool.so").open("rb") as library:
        settings["LD_PRELOAD"] = f"/proc/self/fd/{library.fileno()}"
        done = processes.run(command, scratch, environment() | settings, [library.fileno()])
    if not done.stdout.startswith(_CONFINED):
        resources.check_tool(Path(command[0]).name, done.returncode, done.stderr)
        raise toolchain.broken(f"`{command[0]}` could not be confined.", done.stderr)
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
            if subprocess.run([into / "filters", name], stdout=file, check=False).returncode != 0:
                raise resources.fault("The seccomp filters could not be written.", into)


def _can_confine_compiler() -> bool:
    """It must compile, and must be refused a file that is not on its list."""
    with resources.scratch_folder() as scratch:
        (scratch / "probe.c").write_text('#include <stdio.h>\n#include "confine.h"\n')
        flags = toolchain.flags("LANGUAGE", "ONE_PROCESS")
        command = [toolchain.clang(), *flags, f"-I{SOURCE}", "-c", "probe.c"]
        toolchain.tool_output([*command], scratch)  # If this fails, confinement is not why.
        allowed, refused = (_run_tool(command, scratch, readable) for readable in ([SOURCE], []))
    for done in (allowed, refused):
        resources.check_tool("clang", done.returncode, done.stderr)
        if done.returncode < 0:
            raise toolchain.broken("The compiler crashed.", done.stderr)
    return allowed.returncode == 0 and "Permission denied" in refused.stderr


def _compiler_problem() -> str | None:
    """chanlab's own compiler is known to be a plain program, so only another one is tried."""
    key = toolchain.identity().build_key
    if not os.environ.get("CHANLAB_CLANG") or cache.load("confine", key):
        return None
    if _can_confine_compiler():
        cache.store("confine", key, True)
        return None
    return (
        f"The compiler {toolchain.clang()} cannot be confined. It may be a script, a cache or "
        "a static program.\nUnset CHANLAB_CLANG, or set it to the real compiler, as in "
        "CHANLAB_CLANG=/usr/bin/clang-22."
    )


_deciding = threading.Lock()


def _availability() -> tuple[str, ...] | str:
    """The measures in force beyond seccomp, or why there is no confinement. It is decided once: if
    confinement fails later, that is an error, and nothing runs without it."""
    with _deciding:
        return _probe()


@once
def _probe() -> tuple[str, ...] | str:
    """Only the probe's own answer counts. A full disk or the like raises, and decides nothing."""
    done = processes.run([built() / "probe", built()])
    resources.check_tool("probe", done.returncode, done.stderr)
    if done.returncode == _EXIT_UNCONFINED:
        return (
            f"This system cannot confine a program ({done.stderr.strip()}).\n"
            "It takes Linux with seccomp filters, which an emulator such as qemu-user or Rosetta "
            "lacks. Use a container or a virtual machine that is made for this processor."
        )
    if done.returncode != 0:
        raise resources.fault(f"Confinement could not be tried. {done.stderr}".strip())
    return _compiler_problem() or tuple(_MEASURES[word] for word in done.stdout.split())
