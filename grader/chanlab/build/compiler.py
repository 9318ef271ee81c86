"""Compiling and linking, for one sanitizer."""

import re
import resource
import signal
import subprocess
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from chanlab.build import (
    confine,
    diagnostics,
    inputs,
    ir,
    symbol_rules,
    toolchain,
    toolchain_checksums,
)
from chanlab.build.inputs import Inputs
from chanlab.build.sources import Sources
from chanlab.build.toolchain import Sanitizer
from chanlab.model.result import Diagnostic, Failure, Verdict
from chanlab.system import processes, resources
from chanlab.system.kit import HARNESS, INCLUDE

type Done = subprocess.CompletedProcess[str]
# Runs a tool that writes in the given folder: as it is, or confined.
type Run = Callable[[Sequence[str | Path], Path], Done]

OLDER_DIALECT = "gnu17"

# A message with a line number may be the source's own words, as with #error.
_ABOUT_SOURCE = re.compile(
    r"^.*:\d+:\d+: (?!(fatal )?error: (cannot open|error opening|error reading) ).*", re.MULTILINE
)
_OUT_OF_ROOM = re.compile(
    "PLEASE submit a bug report|: (Cannot allocate memory|[Ff]ile too large|memory exhausted)"
)


class Rejected(Exception):  # noqa: N818 (it is a verdict, not an error)
    """The program is not going to run."""

    def __init__(self, verdict: Verdict, kind: str, problems: Sequence[Diagnostic]) -> None:
        self.verdict = verdict
        self.failure = Failure(kind, problems[0].message, diagnostics=tuple(problems))


@dataclass(frozen=True)
class Unit:
    """Object files for one sanitizer."""

    objects: tuple[Path, ...]
    symbols: symbol_rules.Symbols
    output: str = ""
    failed: bool = False
    hit_limit: bool = False  # or the compiler crashed
    modules: tuple[ir.Module, ...] = ()  # if the options ask for IR
    inputs: Inputs = field(default_factory=Inputs)
    is_older_c: bool = False  # it failed, but would compile in OLDER_DIALECT


def unconfined(command: Sequence[str | Path], folder: Path) -> Done:
    return processes.run(command)


def hit_resource_limit(done: Done) -> bool:
    """Whether a tool met a limit or crashed. Raises if the machine is plainly the cause."""
    errors = _ABOUT_SOURCE.sub("", done.stderr[-(1 << 14) :]) if done.returncode else ""
    resources.check_tool(Path(done.args[0]).name, done.returncode, errors)
    return done.returncode not in (0, 1) or _OUT_OF_ROOM.search(errors) is not None


def _empty(folder: Path) -> None:
    """For another try. clang writes over its IR without truncating the file."""
    for path in folder.iterdir():
        path.unlink()


def run_tool(
    run: Run, command: Sequence[str | Path], control: Sequence[str | Path], folder: Path
) -> Done:
    """Runs a tool. If the result shows that it hit a limit, the source is the cause.

    That is so only if it happens twice, no limit of the machine is lower than chanlab's own, and
    `control`, a like command on input that is known to be good, succeeds.
    """
    done = run(command, folder)
    if hit_resource_limit(done) and done.returncode != -signal.SIGXCPU:  # too slow to repeat
        _empty(folder)
        done = run(command, folder)
    if not hit_resource_limit(done):
        return done
    ours = {
        resource.RLIMIT_FSIZE: confine.TOOL_FILE_SIZE,
        resource.RLIMIT_AS: confine.TOOL_MEMORY,
        resource.RLIMIT_DATA: confine.TOOL_MEMORY,
        resource.RLIMIT_STACK: confine.TOOL_STACK,
    }
    name = Path(command[0]).name
    if any(resources.is_below(limit, value) for limit, value in ours.items()):
        raise resources.fault(f"`{name}` was stopped by a limit that is lower than chanlab's own.")
    if (trial := run(control, folder)).returncode != 0:
        raise toolchain.broken(f"`{name}` fails even on input that is good.", trial.stderr)
    return done


def command(sanitizer: Sanitizer) -> list[str]:
    return [toolchain.clang(), *toolchain.flags("PROGRAM", f"PROGRAM_{sanitizer}")]


def good_input(folder: Path) -> list[str | Path]:
    """The end of a compiler's command that has no reason to fail."""
    return ["-c", "-xc", INCLUDE / "gotest.h", "-o", folder / "control.o"]


def is_older_c(compiling: Sequence[str | Path], into: Path, run: Run = unconfined) -> bool:
    """For a command with its source files, which has failed: whether C23 is the only reason, as
    with `typedef int bool` or a K&R definition."""
    dialects = [word for word in map(str, compiling) if word.startswith("-std=")]
    if not dialects[-1].endswith("23"):
        return False
    trial = [*compiling, f"-std={OLDER_DIALECT}", "-fsyntax-only"]
    return run_tool(run, trial, [compiling[0], "--version"], into).returncode == 0


def compile_file(
    file: Path, options: Sequence[str], sanitizer: Sanitizer, into: Path, run: Run = unconfined
) -> Unit:
    """`into` is a folder that does not exist yet. It gets object.o, files.d and any IR."""
    into.mkdir(parents=True)
    start, product, depfile = [*command(sanitizer), *options], into / "object.o", into / "files.d"
    rest = ["-mllvm", f"-ir-dump-directory={into}", "-MD", *inputs.depfile_options(depfile)]
    whole, control = [*start, *rest, "-c", file, "-o", product], [*start, *good_input(into)]
    began = time.time_ns()
    done = run_tool(run, whole, control, into)
    if done.returncode == 0 and not depfile.exists():
        # When asked for a depfile, clang 22 skips an #embed that it cannot open, and says nothing.
        _empty(into)
        done = run_tool(run, [*start, "-fsyntax-only", file], control, into)
        if done.returncode == 0:  # A confined `run` may have just allowed that file.
            done = run_tool(run, whole, control, into)
    if hit_resource_limit(done):
        return Unit((), symbol_rules.NO_SYMBOLS, failed=True, hit_limit=True)
    read = inputs.from_depfile(depfile, [*start, str(file)], began)
    modules = tuple(ir.Module(path.read_text(errors="replace")) for path in into.glob("*.ll"))
    if done.returncode != 0:
        toolchain_checksums.check_after_failure(read.read, done.stderr)
        unit = Unit((), symbol_rules.NO_SYMBOLS, done.stderr, True, modules=modules, inputs=read)
        return replace(unit, is_older_c=not modules and is_older_c([*start, file], into, run))
    symbols = symbol_rules.parse_symbols(symbol_rules.list_symbols([product]))
    return Unit((product,), symbols, done.stderr, modules=modules, inputs=read)


def joined(units: Sequence[Unit]) -> Unit:
    return Unit(
        tuple(path for unit in units for path in unit.objects),
        all_symbols(units),
        "".join(unit.output for unit in units),
        any(unit.failed for unit in units),
        any(unit.hit_limit for unit in units),
        tuple(module for unit in units for module in unit.modules),
        inputs.combined(unit.inputs for unit in units),
        all(unit.is_older_c for unit in units if unit.failed),
    )


def too_large(what: str) -> Rejected:
    advice = (
        "Look for a huge global array, a macro that expands without end, or a file that includes "
        "itself."
    )
    return Rejected("limit", "build", [Diagnostic("error", what, None, advice)])


def warnings_unless_failed(
    unit: Unit, output: str, sources: Sources, if_older_c: str
) -> tuple[Diagnostic, ...]:
    """`if_older_c` says what to do about code that only an older dialect allows."""
    if unit.hit_limit:
        raise too_large("the compiler crashed on this, or ran out of time, memory or room")
    found = diagnostics.parse(output, sources)
    errors = [one for one in found if one.severity == "error"]
    if unit.failed and not errors:
        # The code generator names no line.
        unplaced = re.findall(r"^(?:fatal )?error: (.*)", output, re.MULTILINE)
        errors = [Diagnostic("error", message) for message in unplaced[:1]]
    if unit.failed and not errors:
        raise toolchain.broken("The compiler failed without naming an error.", output)
    if unit.failed and unit.is_older_c:
        advice = f"{errors[0].advice} Older C allows this, but C23 does not. {if_older_c}"
        errors[0] = replace(errors[0], advice=advice.strip())
    if unit.failed:
        raise Rejected("compile-error", "compiler", errors)
    return tuple(found)


def all_symbols(units: Sequence[Unit]) -> symbol_rules.Symbols:
    total = symbol_rules.NO_SYMBOLS
    for unit in units:
        total |= unit.symbols
    return total


def defined_twice(names: Sequence[str]) -> Rejected:
    advice = "Make yours `static`, or give it another name."
    problems = [Diagnostic("error", f"`{name}` is defined twice", None, advice) for name in names]
    return Rejected("compile-error", "duplicate", problems)


def link(
    units: Sequence[Unit],
    sanitizer: Sanitizer,
    into: Path,
    options: Sequence[str | Path] = (),
    run: Run = unconfined,
) -> Path:
    """`into` is a folder that does not exist yet."""
    into.mkdir(parents=True)
    runner = toolchain.runner(sanitizer)
    symbols = all_symbols(units)
    library = into / f"{sanitizer}.so"
    start = [toolchain.tool("ld"), *toolchain.flags("PROGRAM_LINK"), f"--output={library}"]
    rest = [
        f"--script={HARNESS / 'program.ld'}",
        *(f"--wrap={name}" for name in sorted(runner.wrapped & symbols.used - symbols.defined)),
        *(path for unit in units for path in unit.objects),
        *options,
        "--as-needed",
    ]
    done = run_tool(run, [*start, *rest, *runner.libraries], [*start, *runner.libraries], into)
    if twice := sorted(set(re.findall(r"multiple definition of `([^']+)'", done.stderr))):
        raise defined_twice(twice)
    if hit_resource_limit(done) or re.search("too large|truncated to fit", done.stderr):
        raise too_large("the program is too large")
    if done.returncode != 0:
        said = [line.rpartition(": ")[2] for line in done.stderr.splitlines()]
        if not re.search(r"undefined|hidden symbol|relocation|mismatch", done.stderr):
            raise toolchain.broken("The linker failed.", done.stderr)
        problem = Diagnostic("error", f"the program cannot be linked: {'; '.join(said[:3])}")
        raise Rejected("compile-error", "linker", [problem])
    return library
