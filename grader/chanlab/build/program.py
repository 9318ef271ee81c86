"""From C files to a program that the runner can load, once for each sanitizer."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from chanlab.build import compiler, confine, inputs, lab_files, symbol_rules, toolchain
from chanlab.build.compiler import Rejected as Rejected
from chanlab.build.compiler import Unit
from chanlab.build.inputs import Inputs
from chanlab.build.solution import Solution, find
from chanlab.build.sources import Sources
from chanlab.build.toolchain import CHECKED_BUILDS, Sanitizer
from chanlab.course.lab import Lab, Step
from chanlab.model.result import Diagnostic
from chanlab.system import cache, processes, resources
from chanlab.system.errors import ChanlabError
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
    inputs: Inputs = field(default_factory=Inputs)  # of a step, apart from the solution itself


def _fixed_unit(lab: Lab, file: Path, sanitizer: Sanitizer, into: Path) -> Unit:
    """A test or a provided file. These seldom change, so their objects are kept."""
    options = lab_files.options(lab, lab.folder, for_tests=True)

    def compute() -> tuple[tuple[bytes, set[str], set[str]], Inputs]:
        unit = compiler.compile_file(file, options, sanitizer, into)
        if unit.failed:
            cure = "if you changed it or a header, put that back."
            if unit.is_older_c:
                cure = f'it is older C, so lab.toml needs `std = "{compiler.OLDER_DIALECT}"`.'
            raise ChanlabError(
                f"{file} does not compile. It is part of the lab, not of a solution: {cure}\n"
                f"{unit.output.strip()}"
            )
        code = unit.objects[0].read_bytes()
        return (code, set(unit.symbols.defined), set(unit.symbols.used)), unit.inputs

    key = cache.digest([*compiler.command(sanitizer), *options, str(file)])
    (code, defined, used), read = inputs.cached("objects", key, compute)
    into.mkdir(parents=True, exist_ok=True)
    (into / "object.o").write_bytes(code)
    symbols = symbol_rules.Symbols(frozenset(defined), frozenset(used))
    return Unit((into / "object.o",), symbols, inputs=read)


def _for_each[T](
    sanitizers: Sequence[Sanitizer], function: Callable[[Sanitizer], T]
) -> dict[Sanitizer, T]:
    return dict(zip(sanitizers, processes.each(function, sanitizers), strict=True))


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


def read_solution(step: Step, folder: Path) -> dict[str, bytes]:
    """Any error but a file's absence is raised as it is, since it says nothing about the work."""
    texts, problems = {}, []
    for name in step.files:
        try:
            texts[name] = (folder / name).read_bytes()
        except FileNotFoundError, IsADirectoryError, NotADirectoryError:
            problems.append(Diagnostic("error", f"{folder / name} is missing"))
    if problems:
        raise Rejected("compile-error", "no-file", problems)
    return texts


def _public_files(step: Step) -> list[Path]:
    files = [*lab_files.fixed_sources(step), *step.lab.headers]
    return [path for path in files if path.is_relative_to(step.lab.folder)]


def step_fingerprint(
    step: Step, solution: Mapping[str, bytes], included: Iterable[str] = ()
) -> str:
    """Leaves hidden tests out, so that a token from grading also replays in a handout.

    `included` are the paths that the solution and the public files have read. Users keep tokens, so
    what goes in here, and its order, must not change.
    """
    public = _public_files(step)
    further = {os.path.normpath(p): Path(p) for p in included if inputs.is_course_file(p)}
    names = sorted(further.keys() - set(map(str, public)))
    files = [*public, *(further[name] for name in names)]
    return cache.digest(
        [*solution.values(), *(path.read_bytes() for path in files if path.is_file())]
    )


@contextmanager
def build_step(step: Step, folder: Path, solution: Mapping[str, bytes]) -> Iterator[Program]:
    """Builds `solution` with the step's tests. Reports speak of it as if it were in `folder`."""
    resources.check_limits()
    lab, files, public = step.lab, lab_files.fixed_sources(step), _public_files(step)
    with resources.scratch_folder() as scratch:

        def build_fixed(sanitizer: Sanitizer) -> dict[Path, Unit]:
            toolchain.runner(sanitizer)
            into = {file: scratch / "lab" / sanitizer / str(n) for n, file in enumerate(files)}
            units = processes.each(lambda f: _fixed_unit(lab, f, sanitizer, into[f]), files)
            return dict(zip(files, units, strict=True))

        fixed = _for_each(CHECKED_BUILDS, build_fixed)
        every = [(file, unit) for units in fixed.values() for file, unit in units.items()]
        public_inputs = inputs.combined(unit.inputs for file, unit in every if file in public)
        submitted = Solution(step, folder, solution, scratch, public_inputs)
        own = _for_each(CHECKED_BUILDS, submitted.compile)
        warnings = submitted.warnings_unless_refused(own)
        shown = [*submitted.files, *submitted.headers]
        for sanitizer, units in fixed.items():
            tests = [unit for file, unit in units.items() if file not in lab.provided]
            submitted.check_symbols(own[sanitizer].symbols, compiler.all_symbols(tests))
            runner = toolchain.runner(sanitizer)
            _check_complete([*units.values(), own[sanitizer]], shown, submitted.sources, runner)
        all_symbols = compiler.all_symbols([*fixed["tsan"].values(), own["tsan"]])
        own_inputs = inputs.combined(unit.inputs for unit in own.values()).without(scratch)
        lab_inputs = inputs.combined(unit.inputs for _, unit in every)
        yield Program(
            _for_each(CHECKED_BUILDS, lambda s: submitted.link(own[s], [*fixed[s].values()], s)),
            Sources(submitted.sources.own),
            step_fingerprint(step, solution, public_inputs.read | own_inputs.read),
            warnings,
            uses_files=False,
            has_threads=symbol_rules.uses_threads(all_symbols)
            and not symbol_rules.uses_goroutines(own["tsan"].symbols),
            copies={str(submitted.work): str(folder)},
            confinement=tuple(confine.runner_options([*submitted.copies, *public])),
            inputs=lab_inputs | own_inputs | submitted.interface_inputs,
        )


def _own_contents(files: Sequence[Path], options: Sequence[str], into: Path) -> Iterator[bytes]:
    """Of all that a program was compiled from, apart from the system's headers and the kit's."""
    for number in sorted(range(len(files)), key=str):  # Users' tokens depend on this order.
        read = inputs.listed_in(into / str(number) / "files.d", [*options, str(files[number])])
        for path in filter(os.path.isfile, filter(inputs.is_course_file, read)):
            yield Path(path).read_bytes()


@contextmanager
def build_files(
    files: Sequence[Path],
    options: Sequence[str] = (),
    sanitizers: Sequence[Sanitizer] = CHECKED_BUILDS,
    needs_main: bool = True,
) -> Iterator[Program]:
    """Builds any program. `files` and the paths in `options` are absolute."""
    sources = Sources()
    resources.check_limits()
    with resources.scratch_folder() as scratch:

        def build(sanitizer: Sanitizer) -> Unit:
            toolchain.runner(sanitizer)
            flags, into = [*options, f"-I{INCLUDE}"], scratch / sanitizer
            units = processes.each(
                lambda n: compiler.compile_file(files[n], flags, sanitizer, into / str(n)),
                range(len(files)),
            )
            return compiler.joined(list(units))

        built = _for_each(sanitizers, build)
        own = max(built.values(), key=lambda unit: unit.failed)
        if_older_c = f"Change the line, or add `--std {compiler.OLDER_DIALECT}`."
        warnings = compiler.warnings_unless_failed(own, own.output, sources, if_older_c)
        runner = toolchain.runner(sanitizers[0])
        if refused := symbol_rules.unsimulated(own.symbols, runner):
            reasons = "".join(f"\n  {name}: {why}" for name, why in refused)
            raise ChanlabError(f"This program cannot be explored. It uses:{reasons}")
        if needs_main and "main" not in own.symbols.defined:
            advice = "Name every .c file of the program."
            problem = Diagnostic("error", "the program has no `main`", None, advice)
            raise Rejected("compile-error", "missing", [problem])
        _check_complete([own], files, sources, runner)
        fingerprint = cache.digest(_own_contents(files, options, scratch / sanitizers[0]))
        libraries = _for_each(
            sanitizers, lambda s: compiler.link([built[s]], s, scratch / s / "program")
        )
        yield Program(
            libraries,
            sources,
            fingerprint,
            warnings,
            symbol_rules.uses_files(own.symbols),
            has_threads=not symbol_rules.uses_goroutines(own.symbols),
        )
