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

from chanlab.system import cache, kit, processes, resources
from chanlab.system.errors import ChanlabError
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


@dataclass(frozen=True)
class Compiler:
    version: str
    stamp: str  # changes whenever this machine's compiler does
    folders: tuple[str, ...]  # where it keeps its own files and looks for <headers>
    configuration: tuple[str, ...]  # the files that give it flags of its own


@dataclass(frozen=True)
class Identity:
    """Machines that agree on this turn the same files into the same results, byte for byte."""

    compiler: str
    harness: str
    grader: str

    def __str__(self) -> str:
        return f"clang {self.compiler}, harness {self.harness}, grader {self.grader}"

    @property
    def build_key(self) -> str:
        """For what is compiled from the harness on this machine, which Python cannot change."""
        return cache.digest([compiler().stamp, self.harness])


def broken(problem: str, output: str = "") -> ChanlabError:
    """The error for a tool that has failed, with the likeliest cure."""
    detail = "".join(f"  {line}\n" for line in output.strip().splitlines()[:8])
    detail += "".join(f"{cure}\n" for cure in resources.shortages(cache.root()))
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
    done = processes.run(["bash", _INSTALLER, "path"])
    if done.returncode != 0:
        raise resources.fault(f"{_INSTALLER} failed. {done.stderr}".strip())
    return Path(done.stdout.removesuffix("\n"))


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


def _ask_compiler() -> tuple[str, tuple[str, ...], tuple[str, ...]]:
    done = processes.run([clang(), "-E", "-v", "-xc", os.devnull])
    _check(done)
    own = tool_output([clang(), "-print-resource-dir"]).strip()
    folders = (*re.findall(r"^ (/.*)$", done.stderr.partition("search starts here")[2], re.M), own)
    configuration = tuple(re.findall(r"^Configuration file: (.*)$", done.stderr, re.M))
    return re.findall(r"clang version (\S+)", done.stderr)[0], folders, configuration


@once
def compiler() -> Compiler:
    """The answers are stored, so that a result that is known needs no run of the compiler."""
    files = [clang(), *([] if os.environ.get("CHANLAB_CLANG") else [f"{prefix()}/installed"])]
    facts = [(os.path.realpath(f), os.path.getsize(f), os.stat(f).st_mtime_ns) for f in files]
    key = cache.digest([clang(), ascii(facts)])
    answers, settings = cache.load("compilers", key) or (None, None)
    if not answers or settings != list(map(cache.file_digest, answers[2])):
        answers = _ask_compiler()
        settings = list(map(cache.file_digest, answers[2]))
        cache.store("compilers", key, (answers, settings))
    version, folders, configuration = answers
    return Compiler(version, cache.digest([key, ascii(settings)]), folders, configuration)


@once
def _system_folders() -> tuple[str, ...]:
    spellings = (os.path.normpath, os.path.realpath)
    return tuple({spell(f) + os.sep for f in compiler().folders for spell in spellings})


@once
def is_system_file(path: str) -> bool:
    """Whether it is a header of the compiler or of the C library."""
    return os.path.normpath(path).startswith(_system_folders())


@once
def identity() -> Identity:
    """Of this kit and its compiler. Every stored result records it."""
    harness, grader = map(cache.digest, (kit.harness_source(), kit.grader_source()))
    return Identity(compiler().version, harness[:12], grader[:12])


def _check(done: subprocess.CompletedProcess[str]) -> None:
    name = Path(done.args[0]).name
    resources.check_tool(name, done.returncode, done.stderr)
    if done.returncode != 0:
        raise broken(f"The toolchain does not work: `{name}` failed.", done.stderr)


def tool_output(command: list[str | Path], cwd: Path | None = None) -> str:
    """Runs a tool that has no reason to fail."""
    done = processes.run(command, cwd)
    _check(done)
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


def runner(sanitizer: Sanitizer) -> Runner:
    """Its files are checked at each call, so one that runs for long also mends its cache."""
    key = f"{identity().build_key}-{sanitizer}"
    return _runner_in(cache.made_once("runners", key, lambda into: _build_runner(sanitizer, into)))


@once
def _runner_in(built: Path) -> Runner:
    symbols = frozenset((built / "symbols").read_text().split())
    wrapped = frozenset(name[len("__wrap_") :] for name in symbols if name.startswith("__wrap_"))
    libraries = tuple((built / "libraries").read_text().splitlines())
    own = frozenset((built / "own").read_text().split()) - wrapped
    return Runner(built / RUNNER_NAME, wrapped, symbols | wrapped, libraries, own)
