"""The C tests in harness/tests, each of which states the result that it must get.

    TEST(closes_twice, "panic: close of closed channel | it was first closed at") { ... }

That is a verdict, then phrases that the report or the program's output must hold.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from chanlab.build.program import build_files
from chanlab.model.result import VERDICTS, TestResult
from chanlab.search import search
from chanlab.system.kit import HARNESS

TESTS = HARNESS / "tests"

_HEAD = re.compile(r'^(TEST|CASE|SIMULATED)\(\s*(\w+),((?:\s*"(?:[^"\\]|\\.)*")+)', re.MULTILINE)
_LITERAL = re.compile(r'"((?:[^"\\]|\\.)*)"')


@dataclass(frozen=True)
class Stated:
    file: Path
    macro: str
    name: str
    verdict: str
    phrases: tuple[str, ...]

    def __str__(self) -> str:
        return f"{self.file.relative_to(TESTS).with_suffix('')}/{self.name}"

    def check(self, verdict: str, report: str) -> None:
        assert verdict == self.verdict, report
        for phrase in self.phrases:
            assert phrase in report


def read(file: Path) -> list[Stated]:
    source = file.read_text()
    found = []
    for macro, name, literals in _HEAD.findall(source):
        text = "".join(_LITERAL.findall(literals)).encode().decode("unicode_escape")
        verdict, _, phrases = text.partition(": ")
        assert verdict in VERDICTS, f"{name} in {file} states no verdict"
        found.append(Stated(file, macro, name, verdict, tuple(filter(None, phrases.split(" | ")))))
    assert len(found) == len(re.findall(r"^(TEST|CASE|SIMULATED)\(", source, re.MULTILINE))
    return found


def under(*patterns: str) -> list[Stated]:
    """All that are stated in the files of harness/tests that match."""
    files: Iterable[Path] = (file for pattern in patterns for file in sorted(TESTS.glob(pattern)))
    found = [one for file in files for one in read(file)]
    assert found
    return found


def report_of(result: TestResult) -> str:
    failure = result.failure
    if not failure:
        return result.output
    labels = [mention.label for mention in failure.mentions]
    head = f"{failure.kind}: {failure.message}"
    return "\n".join([head, *labels, failure.variable, failure.doing, failure.dump, result.output])


@cache
def results(
    file: Path, flags: Sequence[str] = (), schedules: int = 400, explained: bool = False
) -> dict[str, TestResult]:
    """Builds a file of TESTs once and searches them all, under both sanitizers."""
    with build_files([file], flags, needs_main=False) as program:
        assert not program.warnings
        options = () if explained else ("--quick",)
        subject = search.Subject(program, "", schedules, work=500 * schedules, options=options)
        found = search.search(subject, [one.name for one in read(file)], search.Budget())
    return {result.name: result for result in found}
