"""The C tests in harness/tests, each of which states the result that it must get.

    TEST(closes_twice, "panic: close_of_closed | MENTION_FIRST_CLOSED") { ... }

That is a verdict, and then what the result must hold: a code of harness/core/failures.def, an
argument as NAME=VALUE, a mention's code, or a phrase of the dump or of the program's output.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from chanlab.build.program import build_files
from chanlab.model.codes import MENTION_WORDS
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
    codes = [failure.code or failure.message, *(mention.code for mention in failure.mentions)]
    details = [failure.variable, failure.doing, failure.dump, result.output]
    return "\n".join([*codes, *_listed(failure.arguments.items()), *details])


def report_of_json(result: dict[str, Any]) -> str:
    """The same, from what the runner prints."""
    if not (failure := result.get("failure")):
        return result["output"]
    codes = [failure["code"], *(mention["code"] for mention in failure["mentions"])]
    arguments = [(one["name"], one["value"]) for one in failure["arguments"] if one["name"]]
    return "\n".join([*codes, *_listed(arguments), failure["dump"], result["output"]])


def _listed(arguments: Iterable[tuple[str, object]]) -> list[str]:
    return [f"{name}={value}" for name, value in arguments]


def report_of_live(stderr: str) -> str:
    """The same, from a live program, which prints only the message that the table gives a code."""
    found = [code for code, words in MENTION_WORDS.items() if f"\t{' '.join(words)} " in stderr]
    first = stderr.partition("\n")[0].partition(": ")[2]
    for code, (message, flags) in _live_messages().items():
        if match := message.fullmatch(first):
            values = {k: v == flags[k] if k in flags else v for k, v in match.groupdict().items()}
            found += [code, *_listed(values.items())]
    return "\n".join([*found, stderr])


@cache
def _live_messages() -> dict[str, tuple[re.Pattern[str], dict[str, str]]]:
    """For each code, a pattern for its message, and the words that mean that a flag is set."""
    table = (HARNESS / "core" / "failures.def").read_text()
    messages = {}
    for code, literals in re.findall(r'^FAILURE\((\w+), \w+, "\S+",((?:\s*".*?")+)', table, re.M):
        pattern, flags = "", {}
        template = "".join(_LITERAL.findall(literals))
        for name, no, yes, text in re.findall(r"\{([a-z_]+)(?::(.*?)\|(.*?))?\}|(.)", template):
            flags |= {name: yes} if yes else {}
            choices = f"{re.escape(no)}|{re.escape(yes)}" if yes else ".*"
            pattern += f"(?P<{name}>{choices})" if name else re.escape(text)
        messages[code] = re.compile(pattern), flags
    return messages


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
