"""From C files to a program that the runner can load, once for each sanitizer."""

import re
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from chanlab.build import compiler, confine, symbol_rules, toolchain
from chanlab.build.compiler import Rejected as Rejected
from chanlab.build.compiler import Unit
from chanlab.build.solution import Solution, find, lab_options
from chanlab.build.sources import Sources
from chanlab.build.toolchain import CHECKED_BUILDS, Sanitizer
from chanlab.course.lab import Lab, Step
from chanlab.model.errors import ChanlabError
from chanlab.model.result import Diagnostic
from chanlab.system import cache, processes
from chanlab.system.kit import INCLUDE


@dataclass(frozen=True)
class Program:
    libraries: Mapping[Sanitizer, Path]
    sources: Sources
    fingerprint: str  # of all the source that went into it
    warnings: tuple[Diagnostic, ...]
    uses_files: bool
    copies: Mapping[str, str] = field(default_factory=dict)  # folder compiled from: real folder
    confinement: tuple[str, ...] | None = None  # the runner's options, unless it is the user's own
    has_threads: bool = False  # it uses pthreads and not go.h, so reports speak of threads


def _fixed_unit(lab: Lab, file: Path, sanitizer: Sanitizer) -> Unit:
    """A test or a provided file. These seldom change, so their objects are kept."""

    def make(into: Path) -> None:
        unit = compiler.compile_files(
            [file], [*lab_options(lab), f"-iquote{lab.folder}/tests"], sanitizer, into
        )
        if unit.failed:
            raise ChanlabError(
                f"{file} does not compile. It is part of the lab, not of a solution: if you "
                f"changed it or a header, put that back.\n{unit.output.strip()}"
            )
        (into / "symbols").write_text(symbol_rules.list_symbols(unit.objects))

    contents = [path.read_bytes() for path in (file, *lab.headers)]
    key = cache.digest([toolchain.identity(), sanitizer, lab.std, str(file), *contents])
    built = cache.made_once("objects", key, make)
    return Unit(
        (built / f"{sanitizer}-0.o",), symbol_rules.parse_symbols((built / "symbols").read_text())
    )


def _check_complete(
    built: Sequence[Unit], files: Sequence[Path], sources: Sources, runner: toolchain.Runner
) -> None:
    advice = "Write it, or check its spelling. If another file calls it, it must not be `static`."
    problems = [
        Diagnostic(
            "error", f"`{name}` is used but never defined", find(name, files, sources), advice
        )
        for name in symbol_rules.missing(compiler.all_symbols(built), runner)
    ]
    if problems:
        raise Rejected("compile-error", "missing", problems)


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
    files = _fixed_files(step)
    with tempfile.TemporaryDirectory(prefix="chanlab-") as scratch:
        submitted = Solution(step, folder, solution, Path(scratch))

        def build(sanitizer: Sanitizer) -> tuple[list[Unit], Unit]:
            toolchain.runner(sanitizer)
            built = processes.each(lambda file: _fixed_unit(step.lab, file, sanitizer), files)
            return list(built), submitted.compile(sanitizer)

        built = dict(zip(CHECKED_BUILDS, processes.each(build, CHECKED_BUILDS), strict=True))
        warnings = submitted.warnings_unless_refused({s: own for s, (_, own) in built.items()})
        shown = [*submitted.files, *submitted.headers]
        for sanitizer, (fixed, own) in built.items():
            tests = [u for f, u in zip(files, fixed, strict=True) if f not in step.lab.provided]
            submitted.check_symbols(own.symbols, compiler.all_symbols(tests))
            _check_complete([*fixed, own], shown, submitted.sources, toolchain.runner(sanitizer))
        linked = processes.each(lambda s: submitted.link(built[s][1], built[s][0], s), built)
        public = [f for f in (*files, *step.lab.headers) if f.is_relative_to(step.lab.folder)]
        yield Program(
            dict(zip(built, linked, strict=True)),
            Sources(submitted.sources.own),
            step_fingerprint(step, solution),
            warnings,
            uses_files=False,
            has_threads=symbol_rules.uses_threads(compiler.all_symbols([*fixed, own]))
            and not symbol_rules.uses_goroutines(own.symbols),
            copies={scratch: str(folder)},
            confinement=tuple(confine.runner_options([*submitted.copies, *public])),
        )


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

        def build(sanitizer: Sanitizer) -> Unit:
            toolchain.runner(sanitizer)
            return compiler.compile_files(
                files, [*options, f"-I{INCLUDE}", "-MMD"], sanitizer, work
            )

        built = dict(zip(sanitizers, processes.each(build, sanitizers), strict=True))
        own = max(built.values(), key=lambda unit: unit.failed)
        warnings = compiler.warnings_unless_failed(own, own.output, sources)
        runner = toolchain.runner(sanitizers[0])
        if refused := symbol_rules.unsimulated(own.symbols, runner):
            reasons = "".join(f"\n  {name}: {why}" for name, why in refused)
            raise ChanlabError(f"This program cannot be explored. It uses:{reasons}")
        if needs_main and "main" not in own.symbols.defined:
            advice = "Name every .c file of the program."
            problem = Diagnostic("error", "the program has no `main`", None, advice)
            raise Rejected("compile-error", "missing", [problem])
        _check_complete([own], files, sources, runner)
        fingerprint = cache.digest(_included_files(work, sanitizers[0]))
        linked = processes.each(lambda s: compiler.link([built[s]], s, work), built)
        libraries = dict(zip(built, linked, strict=True))
        yield Program(
            libraries,
            sources,
            fingerprint,
            warnings,
            symbol_rules.uses_files(own.symbols),
            has_threads=not symbol_rules.uses_goroutines(own.symbols),
        )
