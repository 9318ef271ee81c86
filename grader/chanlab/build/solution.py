"""A solution on its way to the linker: compiled in confinement, and held to the rules."""

import os
import re
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from chanlab.build import compiler, confine, ir_rules, symbol_rules, toolchain
from chanlab.build.compiler import Rejected, Unit
from chanlab.build.sources import Sources
from chanlab.build.toolchain import Sanitizer
from chanlab.course.lab import Lab, Step
from chanlab.model.errors import ChanlabError
from chanlab.model.result import Diagnostic, Place
from chanlab.system.kit import HARNESS, INCLUDE

_TRIPWIRE = confine.SOURCE / "tripwire.h"
_TRIPPED = "attempt to use a poisoned identifier"
_REFUSED = re.compile(r"cannot open file '(.*)': Permission denied")
_ASANS = re.compile(r"___asan_|__odr_asan")  # symbols that it adds to every file
_MOST_OUTPUT = 1 << 17  # of warnings and errors, that is worth reading


def lab_options(lab: Lab) -> list[str]:
    folders = [f"-I{INCLUDE}", f"-iquote{lab.folder}"]
    return [f"-std={lab.std}", *toolchain.flags("LAB_WARNINGS"), *folders]


class Solution:
    """The files of a step, copied to `work`. Messages speak of them as if they were in `folder`.

    With a copy, a save cannot change it midway, and a header beside it is not used.
    """

    def __init__(self, step: Step, folder: Path, texts: Mapping[str, bytes], work: Path) -> None:
        self.step, self.folder, self.work = step, folder, work
        self.files = [folder / name for name in step.files]
        self.copies = [work / name for name in step.files]
        self.headers = [path for path in step.lab.headers if path.parent == step.lab.folder]
        self._readable = [*self.copies, *self.headers, INCLUDE, _TRIPWIRE]
        for name, text in texts.items():
            (work / name).write_bytes(text)
        # With #line, a solution can have the compiler speak of any file.
        own = {str(folder / name): text for name, text in texts.items()}
        self.sources = Sources(own, may_read=self._may_read)

    def _may_read(self, file: str) -> bool:
        allowed = map(os.path.normpath, [*self._readable, *confine.system_folders()])
        return any(file == path or file.startswith(path + os.sep) for path in allowed)

    def _run(self, command: Sequence[str | Path]) -> subprocess.CompletedProcess[str]:
        return confine.run_tool(command, self.work, self._readable)

    def _real(self, text: str) -> str:
        return text.replace(str(self.work), str(self.folder))

    def compile(self, sanitizer: Sanitizer) -> Unit:
        options = [*toolchain.flags("SOLUTION"), *lab_options(self.step.lab)]
        wired = [*options, f"-include{_TRIPWIRE}"]
        unit = compiler.compile_files(self.copies, wired, sanitizer, self.work, self._run)
        if unit.failed and _TRIPPED in unit.output and not self._may_be_unchecked(sanitizer):
            unit = compiler.compile_files(self.copies, options, sanitizer, self.work, self._run)
        if not unit.failed and len(unit.modules) != len(self.copies):
            raise ChanlabError(f"{toolchain.clang()} does not print the IR that the rules need.")
        return unit

    def _may_be_unchecked(self, sanitizer: Sanitizer) -> bool:
        dump = [*toolchain.flags("SYNTAX_TREE"), *lab_options(self.step.lab)]
        trees = [self._run([*compiler.compiler(sanitizer), *dump, copy]) for copy in self.copies]
        return any(
            compiler.is_overwhelmed(tree)
            or re.search(r"^[ |`-]*NoSanitizeAttr ", tree.stdout, re.M)
            for tree in trees
        )

    def warnings_unless_refused(self, built: Mapping[Sanitizer, Unit]) -> tuple[Diagnostic, ...]:
        """Each build is judged, since the preprocessor can tell them apart."""
        offences = (
            self._placed(offence)
            for sanitizer, unit in built.items()
            for module in unit.modules
            for offence in ir_rules.offences(module, toolchain.runner(sanitizer), self._may_read)
        )
        if first := next(offences, None):
            raise Rejected("forbidden", "tampering", [first])
        unit = max(built.values(), key=lambda unit: unit.failed)
        try:
            output = self._real(unit.output)
            if len(output) > _MOST_OUTPUT:
                output = f"{output[: _MOST_OUTPUT // 2]}\n{output[-_MOST_OUTPUT // 2 :]}"
            return compiler.warnings_unless_failed(unit, output, self.sources)
        except Rejected as rejected:
            if breaches := [b for b in map(_breach, rejected.failure.diagnostics) if b]:
                raise Rejected("forbidden", "tampering", breaches) from None
            raise

    def _placed(self, offence: ir_rules.Offence) -> Diagnostic:
        place = None
        if offence.position:
            place = self.sources.place(self._real(offence.position[0]), offence.position[1], 1)
        elif offence.word:
            place = find(offence.word, self.files, self.sources)
        return Diagnostic("error", offence.message, place, offence.advice)

    def check_symbols(self, own: symbol_rules.Symbols, tests: symbol_rules.Symbols) -> None:
        """`tests` are the symbols of the test files."""
        if "main" in own.defined:
            advice = "The tests call your functions, so this file needs none. Remove it."
            place = find("main", self.files, self.sources)
            problem = Diagnostic("error", "a solution must not have a `main`", place, advice)
            raise Rejected("compile-error", "main", [problem])
        # The linker would let a weak one stand for the test's.
        if twice := sorted(n for n in own.defined & tests.defined if not _ASANS.match(n)):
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
        inputs = [script, HARNESS / "program.ld", *map(Path, runner.libraries)]
        inputs += [path for unit in fixed for path in unit.objects]
        return compiler.link(
            [*fixed, own],
            sanitizer,
            self.work,
            [*toolchain.flags("SOLUTION_LINK"), script],
            lambda command: confine.run_tool(command, self.work, inputs),
        )

    def _renamed(self, own: Unit, names: frozenset[str]) -> Unit:
        renames = [f"--redefine-sym={name}={name}.own" for name in sorted(names)]
        for path in own.objects:
            toolchain.tool_output([toolchain.tool("objcopy"), *renames, path])
        return replace(
            own, symbols=symbol_rules.parse_symbols(symbol_rules.list_symbols(own.objects))
        )


def _breach(error: Diagnostic) -> Diagnostic | None:
    """The rule behind an error that only confinement makes the compiler give."""
    if _REFUSED.match(error.message):
        advice = "A solution may include the lab's headers, go.h and the system's headers."
        return replace(error, message="this file may not be included", advice=advice)
    if error.message == _TRIPPED:
        message = "no_sanitize may not be used in a solution"
        return replace(error, message=message, advice=ir_rules.UNCHECKED)
    return None


def find(name: str, files: Sequence[Path], sources: Sources) -> Place | None:
    """A line that uses the name, to point at. The compiler has already shown that there is one."""
    for file in files:
        lines = sources.lines[sources.place(str(file), 1).file]
        for number, line in enumerate(lines, 1):
            if found := re.search(rf"\b_*{re.escape(name)}_*\b", line.partition("//")[0]):
                return sources.place(str(file), number, found.start() + 1)
    return None
