"""A solution on its way to the linker: compiled in confinement, and held to the rules."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from chanlab.build import (
    attribute_rules,
    compiler,
    confine,
    inputs,
    ir_rules,
    lab_files,
    symbol_rules,
    toolchain,
)
from chanlab.build.compiler import Done, Rejected, Unit
from chanlab.build.inputs import Inputs
from chanlab.build.sources import Sources
from chanlab.build.toolchain import Sanitizer
from chanlab.course.lab import Step
from chanlab.model.result import Diagnostic, Place
from chanlab.system import processes
from chanlab.system.errors import ChanlabError
from chanlab.system.kit import HARNESS, INCLUDE

_ATTRIBUTE_NAMES = confine.SOURCE / "attribute_names.h"
_REFUSED = re.compile(r"cannot open file '(.*)': Permission denied", re.DOTALL)
_NOT_FOUND = re.compile(r"'(.*)' file not found")  # which is also how #embed is refused
_MAY_INCLUDE = "A solution may include the lab's headers, go.h and the system's headers."
_IF_OLDER_C = (
    f'Change the line. The author of a lab can allow it with `std = "{compiler.OLDER_DIALECT}"` in '
    "lab.toml."
)
_ADDED_BY_ASAN = re.compile(r"___asan_|__odr_asan")
_MOST_OUTPUT = 1 << 17  # characters of warnings and errors that are read


class Solution:
    """The files of a step, copied into `scratch`. Messages speak of them as if they were in
    `folder`. With a copy, a save cannot change it midway, and a header beside it is not used.

    `public_inputs` is what the step's public tests and provided code have read.
    """

    def __init__(
        self,
        step: Step,
        folder: Path,
        texts: Mapping[str, bytes],
        scratch: Path,
        public_inputs: Inputs,
    ) -> None:
        self.step, self.folder, self.work = step, folder, scratch / "source"
        self.files = [folder / name for name in step.files]
        self.copies = [self.work / name for name in step.files]
        self.headers = [path for path in step.lab.headers if path.parent == step.lab.folder]
        self._scratch, self._public_inputs = scratch, public_inputs
        self._always_readable = [*self.copies, *self.headers, INCLUDE, _ATTRIBUTE_NAMES]
        self._readable = self._always_readable  # until the compiler asks for more
        self._violations: list[ir_rules.Violation] = []
        self.interface_inputs = Inputs()  # if the result depends on what the interface includes
        self.work.mkdir()
        for name, text in texts.items():
            (self.work / name).write_bytes(text)
        # With #line, a solution can have the compiler speak of any file.
        own = {str(folder / name): text for name, text in texts.items()}
        self.sources = Sources(own, may_read=self._may_read)

    @cached_property
    def _included_by_lab(self) -> list[Path]:
        """The further files that a solution may include: what the lab's headers and skeletons do,
        and the public tests' headers from outside tests/. Finding them runs the compiler, so it is
        put off until a solution asks for one."""
        lab = self.step.lab
        self.interface_inputs = lab_files.scanned(lab, lab_files.interface(self.step))
        shared = [
            path
            for path in self._public_inputs.read
            if path.endswith(".h") and "tests" not in Path(os.path.relpath(path, lab.folder)).parts
        ]
        paths = map(Path, filter(inputs.is_course_file, {*self.interface_inputs.read, *shared}))
        return [path for path in paths if path.is_file() and not lab_files.is_secret(lab, path)]

    def _may_read(self, file: str) -> bool:
        def is_among(paths: Sequence[Path]) -> bool:
            return any(f"{file}{os.sep}".startswith(os.path.normpath(p) + os.sep) for p in paths)

        is_usual = toolchain.is_system_file(file) or is_among(self._always_readable)
        return is_usual or is_among(self._included_by_lab)

    def _run(self, command: Sequence[str | Path], into: Path) -> Done:
        readable = self._readable
        done = confine.run_tool(command, into, readable)
        if done.returncode == 1 and (
            _REFUSED.search(done.stderr) or _NOT_FOUND.search(done.stderr)
        ):
            self._readable = self._always_readable + self._included_by_lab
            if self._readable != readable:
                done = confine.run_tool(command, into, self._readable)
        return done

    def _real(self, text: str) -> str:
        return text.replace(str(self.work), str(self.folder))

    def compile(self, sanitizer: Sanitizer) -> Unit:
        units = processes.each(lambda copy: self._compile(copy, sanitizer), self.copies)
        return compiler.joined(list(units))

    def _compile(self, copy: Path, sanitizer: Sanitizer) -> Unit:
        into = self._scratch / sanitizer / copy.name
        of_lab = lab_files.options(self.step.lab, self.step.lab.folder, for_tests=False)
        options = [*toolchain.flags("SOLUTION"), *of_lab]
        guarded = [*options, f"-include{_ATTRIBUTE_NAMES}"]
        unit = compiler.compile_file(copy, guarded, sanitizer, into / "guarded", self._run)
        if unit.failed and attribute_rules.may_apply(unit.output):
            start = [*compiler.command(sanitizer), *toolchain.flags("ONE_PROCESS"), *of_lab]
            dump = [*start, *toolchain.flags("SYNTAX_TREE"), str(copy)]
            control = [*start, *compiler.good_input(into / "guarded")]
            tree = compiler.run_tool(self._run, dump, control, into / "guarded")
            if compiler.hit_resource_limit(tree):
                return replace(unit, hit_limit=True)
            if violation := attribute_rules.violation(tree.stdout, unit.output):
                self._violations.append(violation)
                return unit
            unit = compiler.compile_file(copy, options, sanitizer, into / "plain", self._run)
            if tree.returncode != 0 and not unit.failed:
                raise toolchain.broken("The compiler printed no syntax tree.", tree.stderr)
        if not unit.failed and len(unit.modules) != 1:
            raise ChanlabError(f"{toolchain.clang()} does not save the IR that the rules need.")
        return unit

    def warnings_unless_refused(self, built: Mapping[Sanitizer, Unit]) -> tuple[Diagnostic, ...]:
        """Each build is judged, since the preprocessor can tell them apart."""
        violations = (
            violation
            for sanitizer, unit in built.items()
            for module in unit.modules
            for violation in ir_rules.violations(
                module, toolchain.runner(sanitizer), self._may_read
            )
        )
        if first := min(self._violations, key=repr, default=None) or next(violations, None):
            raise Rejected("forbidden", "tampering", [self._placed(first)])
        # Where there is no confinement, nothing has stopped the compiler from reading a file.
        read = sorted({os.path.normpath(p) for unit in built.values() for p in unit.inputs.read})
        if refused := [path for path in read if os.path.exists(path) and not self._may_read(path)]:
            place = find(os.path.basename(refused[0]), self.files, self.sources)
            problem = Diagnostic("error", "this file may not be included", place, _MAY_INCLUDE)
            raise Rejected("forbidden", "tampering", [problem])
        unit = max(built.values(), key=lambda unit: unit.failed)
        try:
            output = self._real(unit.output)
            if len(output) > _MOST_OUTPUT:
                output = f"{output[: _MOST_OUTPUT // 2]}\n{output[-_MOST_OUTPUT // 2 :]}"
            return compiler.warnings_unless_failed(unit, output, self.sources, _IF_OLDER_C)
        except Rejected as rejected:
            if breaches := [b for b in map(self._breach, rejected.failure.diagnostics) if b]:
                raise Rejected("forbidden", "tampering", breaches) from None
            raise

    def _breach(self, error: Diagnostic) -> Diagnostic | None:
        """The rule behind an error that only confinement makes the compiler give."""
        named = _NOT_FOUND.fullmatch(error.message)
        embeds = error.place and "embed" in error.place.text
        exists = named and embeds and os.path.exists(self.step.lab.folder / named[1])
        if exists or _REFUSED.match(error.message):
            return replace(error, message="this file may not be included", advice=_MAY_INCLUDE)
        return None

    def _placed(self, violation: ir_rules.Violation) -> Diagnostic:
        place = None
        if violation.position:
            place = self.sources.place(self._real(violation.position[0]), violation.position[1], 1)
        elif violation.word:
            place = find(violation.word, self.files, self.sources)
        return Diagnostic("error", violation.message, place, violation.advice)

    def check_symbols(self, own: symbol_rules.Symbols, tests: symbol_rules.Symbols) -> None:
        """`tests` are the symbols of the test files."""
        if "main" in own.defined:
            advice = "The tests call your functions, so this file needs none. Remove it."
            place = find("main", self.files, self.sources)
            problem = Diagnostic("error", "a solution must not have a `main`", place, advice)
            raise Rejected("compile-error", "main", [problem])
        # The linker would let a weak one stand for the test's.
        if twice := sorted(n for n in own.defined & tests.defined if not _ADDED_BY_ASAN.match(n)):
            raise compiler.defined_twice(twice)
        refused = symbol_rules.banned(own, self.step.bans)
        refused += [
            (name, symbol_rules.TEST_ONLY) for name in self._private(own.used & tests.defined)
        ]
        refused += [
            (name, f"The harness cannot run it: {why}.")
            for name, why in symbol_rules.unsimulated(own, toolchain.runner("tsan"))
        ]
        problems = [
            Diagnostic(
                "error", f"`{n}` may not be used here", find(n, self.files, self.sources), why
            )
            for n, why in refused
        ]
        if problems:
            raise Rejected("forbidden", "banned", problems)

    def _private(self, names: frozenset[str]) -> list[str]:
        """Those that the lab's headers do not offer."""
        offered = b"\n".join(path.read_bytes() for path in self.headers) if names else b""
        return sorted(names - set(re.findall(r"\w+", offered.decode(errors="replace"))))

    def link(self, own: Unit, fixed: Sequence[Unit], sanitizer: Sanitizer) -> Path:
        runner = toolchain.runner(sanitizer)
        # A solution may have its own strcmp, but the tests go on calling the library's.
        if shared := own.symbols.defined & compiler.all_symbols(fixed).used & runner.symbols:
            own = self._renamed(own, shared)
        script = confine.SOURCE / "solution.ld"
        readable = [script, HARNESS / "program.ld", *map(Path, runner.libraries)]
        readable += [path for unit in (*fixed, own) for path in unit.objects]
        return compiler.link(
            [*fixed, own],
            sanitizer,
            self._scratch / sanitizer / "program",
            [*toolchain.flags("SOLUTION_LINK"), script],
            lambda command, into: confine.run_tool(command, into, readable),
        )

    def _renamed(self, own: Unit, names: frozenset[str]) -> Unit:
        renames = [f"--redefine-sym={name}={name}.own" for name in sorted(names)]
        for path in own.objects:
            toolchain.tool_output([toolchain.tool("objcopy"), *renames, path])
        return replace(
            own, symbols=symbol_rules.parse_symbols(symbol_rules.list_symbols(own.objects))
        )


def find(name: str, files: Sequence[Path], sources: Sources) -> Place | None:
    """A line that uses the name, to point at. The compiler has already shown that there is one."""
    for file in files:
        lines = sources.lines[sources.place(str(file), 1).file]
        for number, line in enumerate(lines, 1):
            if found := re.search(rf"\b_*{re.escape(name)}_*\b", line.partition("//")[0]):
                return sources.place(str(file), number, found.start() + 1)
    return None
