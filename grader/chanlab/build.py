"""From C files to a program that the runner can load, once for each sanitizer."""

import re
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from chanlab import cache, diagnostics, processes, rules, toolchain
from chanlab.errors import ChanlabError
from chanlab.lab import Ban, Lab, Step
from chanlab.result import Diagnostic, Failure, Place, Verdict
from chanlab.sources import Sources
from chanlab.toolchain import CHECKED_BUILDS, INCLUDE, Sanitizer


class Rejected(Exception):  # noqa: N818 (it is a verdict, not an error)
    """The program is not going to run."""

    def __init__(self, verdict: Verdict, kind: str, problems: Sequence[Diagnostic]) -> None:
        self.verdict = verdict
        self.failure = Failure(kind, problems[0].message, diagnostics=tuple(problems))


@dataclass(frozen=True)
class Program:
    libraries: Mapping[Sanitizer, Path]
    sources: Sources
    fingerprint: str  # of all the source that went into it
    warnings: tuple[Diagnostic, ...]
    uses_files: bool
    copies: Mapping[str, str] = field(default_factory=dict)  # folder compiled from: real folder


@dataclass(frozen=True)
class _Unit:
    """Object files for one sanitizer."""

    objects: tuple[Path, ...]
    symbols: rules.Symbols
    output: str = ""
    failed: bool = False


def _compile(files: Sequence[Path], options: list[str], sanitizer: Sanitizer, into: Path) -> _Unit:
    common = [toolchain.clang(), *toolchain.flags("PROGRAM", f"PROGRAM_{sanitizer}")]
    objects = tuple(into / f"{sanitizer}-{index}.o" for index in range(len(files)))
    runs = list(
        processes.each(
            lambda pair: processes.run([*common, *options, "-c", pair[0], "-o", pair[1]]),
            zip(files, objects, strict=True),
        )
    )
    output = "".join(run.stderr for run in runs)
    if any(run.returncode != 0 for run in runs):
        return _Unit((), rules.NO_SYMBOLS, output, failed=True)
    return _Unit(objects, rules.parse_symbols(rules.list_symbols(objects)), output)


def _warnings_unless_failed(unit: _Unit, output: str, sources: Sources) -> tuple[Diagnostic, ...]:
    found = diagnostics.parse(output, sources)
    errors = [one for one in found if one.severity == "error"]
    if unit.failed and not errors:
        raise toolchain.broken("The compiler failed without naming an error.", unit.output)
    if unit.failed:
        raise Rejected("compile-error", "compiler", errors)
    return tuple(found)


def _lab_options(lab: Lab) -> list[str]:
    return [*toolchain.flags("LAB_WARNINGS"), f"-I{INCLUDE}", f"-iquote{lab.folder}"]


def _fixed_unit(lab: Lab, file: Path, sanitizer: Sanitizer) -> _Unit:
    """A test or a provided file. These seldom change, so their objects are kept."""

    def make(into: Path) -> None:
        unit = _compile([file], [*_lab_options(lab), f"-iquote{lab.folder}/tests"], sanitizer, into)
        if unit.failed:
            raise ChanlabError(
                f"{file} does not compile. It is part of the lab, not of a solution: if you "
                f"changed it or a header, put that back.\n{unit.output.strip()}"
            )
        (into / "symbols").write_text(rules.list_symbols(unit.objects))

    contents = [path.read_bytes() for path in (file, *lab.headers)]
    key = cache.digest([toolchain.identity(), sanitizer, str(file), *contents])
    built = cache.made_once("objects", key, make)
    return _Unit(
        (built / f"{sanitizer}-0.o",), rules.parse_symbols((built / "symbols").read_text())
    )


def _link(units: Sequence[_Unit], sanitizer: Sanitizer, into: Path) -> Path:
    runner = toolchain.runner(sanitizer)
    symbols = _all_symbols(units)
    library = into / f"{sanitizer}.so"
    done = processes.run(
        [
            "ld",
            *toolchain.flags("PROGRAM_LINK"),
            f"--script={toolchain.HARNESS / 'program.ld'}",
            *(f"--wrap={name}" for name in sorted(runner.wrapped & symbols.used - symbols.defined)),
            *(path for unit in units for path in unit.objects),
            "--as-needed",
            *runner.libraries,
            f"--output={library}",
        ]
    )
    twice = sorted(set(re.findall(r"multiple definition of `([^']+)'", done.stderr)))
    if twice:
        advice = "Make yours `static`, or give it another name."
        problems = [Diagnostic("error", f"`{n}` is defined twice", None, advice) for n in twice]
        raise Rejected("compile-error", "duplicate", problems)
    if done.returncode != 0:
        raise toolchain.broken("The linker failed.", done.stderr)
    return library


def _all_symbols(units: Sequence[_Unit]) -> rules.Symbols:
    total = rules.NO_SYMBOLS
    for unit in units:
        total |= unit.symbols
    return total


def _find(name: str, files: Sequence[Path], sources: Sources) -> Place | None:
    """A line that uses the name, to point at. The symbols have already shown that there is one."""
    for file in files:
        lines = sources.lines[sources.place(str(file), 1).file]
        for number, line in enumerate(lines, 1):
            if found := re.search(rf"\b{re.escape(name)}\b", line.partition("//")[0]):
                return sources.place(str(file), number, found.start() + 1)
    return None


def _check_complete(
    units: Sequence[_Unit], files: Sequence[Path], sources: Sources, runner: toolchain.Runner
) -> None:
    advice = "Write it, or check its spelling. If another file calls it, it must not be `static`."
    problems = [
        Diagnostic(
            "error", f"`{name}` is used but never defined", _find(name, files, sources), advice
        )
        for name in rules.missing(_all_symbols(units), runner)
    ]
    if problems:
        raise Rejected("compile-error", "missing", problems)


def _check_solution(
    own: rules.Symbols, bans: Sequence[Ban], files: Sequence[Path], sources: Sources
) -> None:
    if "main" in own.defined:
        advice = "The tests call your functions, so this file needs none. Remove it."
        place = _find("main", files, sources)
        problem = Diagnostic("error", "a solution must not have a `main`", place, advice)
        raise Rejected("compile-error", "main", [problem])
    refused = [
        (name, f"The harness cannot run it: {why}.")
        for name, why in rules.unsimulated(own, toolchain.runner("tsan"))
    ]
    problems = [
        Diagnostic("error", f"`{name}` may not be used here", _find(name, files, sources), why)
        for name, why in rules.banned(own, bans) + refused
    ]
    if problems:
        raise Rejected("forbidden", "banned", problems)


def _fixed_files(step: Step) -> list[Path]:
    return list(dict.fromkeys([*(test.source for test in step.tests), *step.lab.support]))


def read_solution(step: Step, folder: Path) -> dict[str, bytes]:
    missing = [folder / name for name in step.files if not (folder / name).is_file()]
    if missing:
        problems = [Diagnostic("error", f"{path} is missing") for path in missing]
        raise Rejected("compile-error", "no-file", problems)
    return {name: (folder / name).read_bytes() for name in step.files}


def step_fingerprint(step: Step, solution: Mapping[str, bytes]) -> str:
    """Leaves hidden tests out, so that a token from grading also replays in a handout."""
    public = [*_fixed_files(step), *step.lab.headers]
    fixed = [path.read_bytes() for path in public if path.is_relative_to(step.lab.folder)]
    return cache.digest([*solution.values(), *fixed])


@contextmanager
def build_step(step: Step, folder: Path, solution: Mapping[str, bytes]) -> Iterator[Program]:
    """Builds `solution` with the step's tests. Reports speak of it as if it were in `folder`."""
    files = [folder / name for name in step.files]
    sources = Sources({str(folder / name): text for name, text in solution.items()})
    with tempfile.TemporaryDirectory(prefix="chanlab-") as scratch:
        # From a copy, so that a save cannot change it midway, and a header beside it is not used.
        work = Path(scratch)
        for name, text in solution.items():
            (work / name).write_bytes(text)

        def units_for(sanitizer: Sanitizer) -> list[_Unit]:
            toolchain.runner(sanitizer)
            fixed = processes.each(
                lambda f: _fixed_unit(step.lab, f, sanitizer), _fixed_files(step)
            )
            copies = [work / name for name in step.files]
            return [*fixed, _compile(copies, _lab_options(step.lab), sanitizer, work)]

        units = dict(zip(CHECKED_BUILDS, processes.each(units_for, CHECKED_BUILDS), strict=True))
        own = max((built[-1] for built in units.values()), key=lambda unit: unit.failed)
        warnings = _warnings_unless_failed(own, own.output.replace(scratch, str(folder)), sources)
        _check_solution(own.symbols, step.bans, files, sources)
        _check_complete(
            units["tsan"], [*files, *step.lab.headers], sources, toolchain.runner("tsan")
        )
        yield Program(
            _link_all(units, work),
            sources,
            step_fingerprint(step, solution),
            warnings,
            rules.uses_files(_all_symbols(units["tsan"])),
            {scratch: str(folder)},
        )


def _link_all(units: Mapping[Sanitizer, list[_Unit]], work: Path) -> dict[Sanitizer, Path]:
    linked = processes.each(lambda sanitizer: _link(units[sanitizer], sanitizer, work), units)
    return dict(zip(units, linked, strict=True))


def _included_files(work: Path, sanitizer: Sanitizer) -> list[bytes]:
    """The contents of all that clang listed as read, other than system headers and the kit's."""
    rules_text = "".join(path.read_text() for path in sorted(work.glob(f"{sanitizer}-*.d")))
    words = re.findall(r"(?:\\[ #]|\S)+", rules_text)
    paths = [Path(re.sub(r"\\([ #])", r"\1", word).replace("$$", "$")) for word in words]
    return [p.read_bytes() for p in paths if p.is_file() and not p.is_relative_to(INCLUDE)]


@contextmanager
def build_files(
    files: Sequence[Path],
    options: Sequence[str] = (),
    sanitizers: Sequence[Sanitizer] = CHECKED_BUILDS,
    needs_main: bool = True,
) -> Iterator[Program]:
    """Builds any program. `files` and the paths in `options` are absolute."""
    sources = Sources()
    with tempfile.TemporaryDirectory(prefix="chanlab-") as scratch:
        work = Path(scratch)

        def units_for(sanitizer: Sanitizer) -> list[_Unit]:
            toolchain.runner(sanitizer)
            return [_compile(files, [*options, f"-I{INCLUDE}", "-MMD"], sanitizer, work)]

        units = dict(zip(sanitizers, processes.each(units_for, sanitizers), strict=True))
        own = max((built[0] for built in units.values()), key=lambda unit: unit.failed)
        warnings = _warnings_unless_failed(own, own.output, sources)
        runner = toolchain.runner(sanitizers[0])
        if refused := rules.unsimulated(own.symbols, runner):
            reasons = "".join(f"\n  {name}: {why}" for name, why in refused)
            raise ChanlabError(f"This program cannot be explored. It uses:{reasons}")
        if needs_main and "main" not in own.symbols.defined:
            advice = "Name every .c file of the program."
            problem = Diagnostic("error", "the program has no `main`", None, advice)
            raise Rejected("compile-error", "missing", [problem])
        _check_complete([own], files, sources, runner)
        fingerprint = cache.digest(_included_files(work, sanitizers[0]))
        yield Program(
            _link_all(units, work), sources, fingerprint, warnings, rules.uses_files(own.symbols)
        )
