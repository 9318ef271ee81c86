"""The compiler, its flags, and the runners that are built with it."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache as once
from pathlib import Path
from typing import Literal

from chanlab.model.errors import ChanlabError
from chanlab.system import cache, processes
from chanlab.system.kit import HARNESS, KIT

_INSTALLER = KIT / "scripts" / "toolchain"
RUNNER_NAME = "chanlab-runner"

Sanitizer = Literal["tsan", "asan", "none"]
CHECKED_BUILDS: tuple[Sanitizer, ...] = ("tsan", "asan")

OLDEST_CLANG = 22

# What a program may call. Before glibc 2.34, the last three held parts of the C library.
_LIBRARIES = "libc.so.6 libm.so.6 libgcc_s.so.1 libpthread.so.0 librt.so.1 libdl.so.2".split()


@dataclass(frozen=True)
class Runner:
    path: Path
    wrapped: frozenset[str]  # library functions that it simulates
    symbols: frozenset[str]  # all that a program can be linked to
    libraries: tuple[str, ...]
    own: frozenset[str]  # the symbols that come from no library


def broken(problem: str, output: str = "") -> ChanlabError:
    detail = "".join(f"  {line}\n" for line in output.strip().splitlines()[:8])
    if os.environ.get("CHANLAB_CLANG"):
        cure = "Unset CHANLAB_CLANG, and chanlab uses a toolchain of its own, which needs no root."
    else:
        cure = f"If the toolchain is damaged, remove {prefix()}, and it is installed again."
    return ChanlabError(f"{problem}\n{detail}{cure}")


@once
def prefix() -> Path:
    """The directory of chanlab's own toolchain. Under `make`, this Python is part of it."""
    own = Path(sys.base_prefix)
    if own.name.startswith("toolchain-") and (own / "installed").exists():
        return own
    return Path(processes.run(["bash", _INSTALLER, "path"]).stdout.removesuffix("\n"))


def _installed_clang() -> str:
    if not (prefix() / "installed").exists():
        settings = os.environ | {"PYTHON": sys.executable}
        if subprocess.run(["bash", _INSTALLER, "install"], env=settings, check=False).returncode:
            raise ChanlabError("There is no compiler, so nothing was built.")
    return str(prefix() / "bin" / "clang")


@once
def clang() -> str:
    """The compiler that CHANLAB_CLANG names, or else the toolchain's, installed if need be."""
    name = os.environ.get("CHANLAB_CLANG")
    if not name:
        return _installed_clang()
    path = shutil.which(name)
    if not path:
        raise broken(f"The compiler `{name}` is not installed.")
    version = tool_output([path, "-dumpversion"]).strip()
    major = version.partition(".")[0]
    if not major.isdecimal() or int(major) < OLDEST_CLANG:
        raise broken(f"chanlab needs clang {OLDEST_CLANG} or later, and {name} is {version}.")
    return os.path.abspath(path)


def search_path() -> str:
    """A PATH on which the tools that came with the compiler are found first."""
    return os.pathsep.join([os.path.dirname(clang()), *os.get_exec_path()])


@once
def tool(name: str) -> str:
    """The path of ld, make or the like."""
    path = shutil.which(name, path=search_path())
    if not path:
        raise broken(f"`{name}` is not installed.")
    return path


def nm() -> list[str]:
    return [tool("nm"), "--target=elf64-little"]  # or it loads LLVM, to see if a file is bitcode


@once
def _variables() -> dict[str, str]:
    values: dict[str, str] = {}
    for name, text in re.findall(r"^(\w+) =(.*)$", (HARNESS / "flags.mk").read_text(), re.M):
        values[name] = re.sub(r"\$\((\w+)\)", lambda use: values[use[1]], text)
    return values


def flags(*names: str) -> list[str]:
    """The words of these variables of harness/flags.mk."""
    return [word for name in names for word in _variables()[name].split()]


def harness_files() -> list[Path]:
    files: list[Path] = []
    for folder, below, names in os.walk(HARNESS):
        below[:] = sorted(set(below) - {"tests", "build", "live", "profile"})
        files += [Path(folder, name) for name in sorted(names)]
    return files


@once
def identity() -> str:
    """Changes whenever the compiler or the harness does, leaving the live scheduler aside."""
    compiler = os.stat(clang())
    parts = [os.path.realpath(clang()), f"{compiler.st_size} {compiler.st_mtime_ns}"]
    return cache.digest([*parts, *(path.read_bytes() for path in harness_files())])


def tool_output(command: list[str | Path], cwd: Path | None = None) -> str:
    """Runs a tool that has no reason to fail."""
    done = processes.run(command, cwd)
    if done.returncode != 0:
        raise broken(f"The toolchain does not work: `{Path(command[0]).name}` failed.", done.stderr)
    return done.stdout


def make(product: str, arguments: Sequence[str], into: Path, with_tests: bool = False) -> None:
    """Has one of the harness's Makefiles build the file `product`, and leaves that in `into`."""
    # make cannot take paths with spaces, so it works on a copy, with relative paths.
    source, objects = into / "harness", into / "objects"
    left_out = ["build"] if with_tests else ["build", "tests"]
    shutil.copytree(HARNESS, source, ignore=shutil.ignore_patterns(*left_out))
    settings = [f"-j{processes.PROCESSORS}", f'CC="{clang()}"', "OUT=../objects", *arguments]
    settings += [f"PATH={search_path().replace('$', '$$')}"]
    tool_output([tool("make"), "-s", *settings, f"../objects/{product}"], cwd=source)
    (objects / product).rename(into / product)
    shutil.rmtree(objects)
    shutil.rmtree(source)


def _build_runner(sanitizer: Sanitizer, into: Path) -> None:
    sys.stderr.write(f"Building the harness ({sanitizer}). This happens once.\n")
    make(RUNNER_NAME, [f"SANITIZER={sanitizer}"], into)

    libraries = [tool_output([clang(), f"-print-file-name={name}"]).strip() for name in _LIBRARIES]
    (into / "libraries").write_text("\n".join(libraries))
    exported, common = _exported([into / RUNNER_NAME]), _exported(libraries)
    (into / "symbols").write_text("\n".join(sorted(exported | common)))
    (into / "own").write_text("\n".join(sorted(exported - common)))


def _exported(files: Sequence[str | Path]) -> set[str]:
    table = tool_output([*nm(), "-D", "--defined-only", "-j", *files])
    return set(re.sub(r"@.*", "", table).split())


@once
def runner(sanitizer: Sanitizer) -> Runner:
    built = cache.made_once(
        "runners", f"{identity()}-{sanitizer}", lambda into: _build_runner(sanitizer, into)
    )
    symbols = frozenset((built / "symbols").read_text().split())
    wrapped = frozenset(name[len("__wrap_") :] for name in symbols if name.startswith("__wrap_"))
    libraries = tuple((built / "libraries").read_text().splitlines())
    own = frozenset((built / "own").read_text().split()) - wrapped
    return Runner(built / RUNNER_NAME, wrapped, symbols | wrapped, libraries, own)
