"""Compiling and linking, for one sanitizer."""

import re
import signal
import subprocess
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from chanlab.build import diagnostics, ir, symbol_rules, toolchain
from chanlab.build.sources import Sources
from chanlab.build.toolchain import Sanitizer
from chanlab.model.errors import ChanlabError
from chanlab.model.result import Diagnostic, Failure, Verdict
from chanlab.system import processes
from chanlab.system.kit import HARNESS

# Runs a tool: as it is, or confined.
Run = Callable[[Sequence[str | Path]], "subprocess.CompletedProcess[str]"]

# A tool that ends by one of these was stopped from outside, which says nothing about the source.
_STOPPED = (-signal.SIGKILL, -signal.SIGTERM, -signal.SIGINT, -signal.SIGQUIT, -signal.SIGHUP)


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
    overwhelmed: bool = False  # the compiler met a limit, or crashed
    modules: tuple[ir.Module, ...] = ()  # if the options ask for IR


def is_overwhelmed(done: subprocess.CompletedProcess[str]) -> bool:
    said = done.stderr[-1000:]
    if done.returncode in _STOPPED or re.search(r"^(fatal )?error: .*No space left", said, re.M):
        raise ChanlabError(f"`{done.args[0]}` was stopped, or the disk is full.\n{said}".strip())
    crashed = done.returncode == 1 and "PLEASE submit a bug report" in done.stderr
    return crashed or done.returncode not in (0, 1)


def compiler(sanitizer: Sanitizer) -> list[str]:
    return [toolchain.clang(), *toolchain.flags("PROGRAM", f"PROGRAM_{sanitizer}")]


def compile_files(
    files: Sequence[Path],
    options: Sequence[str],
    sanitizer: Sanitizer,
    into: Path,
    run: Run = processes.run,
) -> Unit:
    objects = tuple(into / f"{sanitizer}-{index}.o" for index in range(len(files)))
    runs = list(
        processes.each(
            lambda pair: run([*compiler(sanitizer), *options, "-c", pair[0], "-o", pair[1]]),
            zip(files, objects, strict=True),
        )
    )
    if any(is_overwhelmed(done) for done in runs):
        return Unit((), symbol_rules.NO_SYMBOLS, failed=True, overwhelmed=True)
    parts = [ir.split(done.stderr) for done in runs]
    output = "".join(said for said, _ in parts)
    modules = tuple(module for _, module in parts if module)
    if any(done.returncode != 0 for done in runs):
        return Unit((), symbol_rules.NO_SYMBOLS, output, failed=True, modules=modules)
    return Unit(
        objects,
        symbol_rules.parse_symbols(symbol_rules.list_symbols(objects)),
        output,
        modules=modules,
    )


def too_much(what: str) -> Rejected:
    advice = (
        "Look for a huge global array, a macro that expands without end, or a file that includes "
        "itself."
    )
    return Rejected("limit", "build", [Diagnostic("error", what, None, advice)])


def warnings_unless_failed(unit: Unit, output: str, sources: Sources) -> tuple[Diagnostic, ...]:
    if unit.overwhelmed:
        raise too_much("the compiler crashed on this, or ran out of time, memory or room")
    found = diagnostics.parse(output, sources)
    errors = [one for one in found if one.severity == "error"]
    if unit.failed and not errors:
        # The code generator names no line.
        unplaced = re.findall(r"^(?:fatal )?error: (.*)", output, re.MULTILINE)
        errors = [Diagnostic("error", message) for message in unplaced[:1]]
    if unit.failed and not errors:
        raise toolchain.broken("The compiler failed without naming an error.", output)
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
    run: Run = processes.run,
) -> Path:
    runner = toolchain.runner(sanitizer)
    symbols = all_symbols(units)
    library = into / f"{sanitizer}.so"
    done = run(
        [
            toolchain.tool("ld"),
            *toolchain.flags("PROGRAM_LINK"),
            f"--script={HARNESS / 'program.ld'}",
            *(f"--wrap={name}" for name in sorted(runner.wrapped & symbols.used - symbols.defined)),
            *(path for unit in units for path in unit.objects),
            *options,
            "--as-needed",
            *runner.libraries,
            f"--output={library}",
        ]
    )
    if twice := sorted(set(re.findall(r"multiple definition of `([^']+)'", done.stderr))):
        raise defined_twice(twice)
    if is_overwhelmed(done) or re.search("too large|truncated to fit|exhausted", done.stderr):
        raise too_much("the program is too large")
    if done.returncode != 0:
        said = [line.rpartition(": ")[2] for line in done.stderr.splitlines()]
        if not re.search(r"undefined|hidden symbol|relocation|mismatch", done.stderr):
            raise toolchain.broken("The linker failed.", done.stderr)
        problem = Diagnostic("error", f"the program cannot be linked: {'; '.join(said[:3])}")
        raise Rejected("compile-error", "linker", [problem])
    return library
