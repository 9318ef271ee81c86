"""Makes mistakes mechanically from a reference, to find what a lab's tests would let through.

A mutant that survives is a hole in the tests, unless the lab's survivors.toml says why it is still
right. The edits work on text, which suits references as clang-format lays them out.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from chanlab.build.references import reference
from chanlab.course.lab import Lab, Step
from chanlab.course.schema import read_toml
from chanlab.search import step_grader
from chanlab.search.search import Budget
from chanlab.system import processes

SURVIVORS = "survivors.toml"

_FUNCTION = re.compile(r"^\w[^\n;=]*?(\w+)\([^;{]*\) \{\n.*?^\}", re.MULTILINE | re.DOTALL)
_LOCK = re.compile(r"\b(?:pthread_mutex_lock|mutex_lock|rwmutex_r?lock)\((.+)\);")
_UNLOCKS = r"\b(?:pthread_mutex_unlock|mutex_unlock|rwmutex_r?unlock|defer_unlock)\({}\);"
_DELETABLE = re.compile(
    r"^\s*((?:(?:chan_close|wg_wait|wg_done|pthread_join|timer_stop|timer_free|ticker_stop"
    r"|ticker_free|(?:pthread_)?cond_(?:wait|signal|broadcast))\(.*"
    r"|chan_recv\(.*, (?:NULL|nullptr))\);)",
    re.MULTILINE,
)
_BUFFER = re.compile(r"\bchan_make\((.+?), (?!0\))((?:[^(),]|\([^()]*\))+)\)")
_GO = re.compile(r"\bgo(_copy)?\((\w+),\s*([^;]+)\);")


@dataclass(frozen=True)
class Mutant:
    name: str  # stays the same while its function does
    source: str


@dataclass(frozen=True)
class Tally:
    lab: Lab
    made: int
    killed: int
    explained: int
    faults: tuple[str, ...]


def _edits(body: str) -> Iterator[tuple[str, str]]:
    """What was done, and the function's text after it."""

    def put(found: re.Match[str], new: str, group: int = 0) -> str:
        return body[: found.start(group)] + new + body[found.end(group) :]

    for found in _LOCK.finditer(body):
        # Its unlocks are those up to the next time that the same lock is taken.
        rest = body[found.end() :]
        until = rest.find(found[0]) if found[0] in rest else len(rest)
        unlocked, pairs = re.subn(_UNLOCKS.format(re.escape(found[1])), ";", rest[:until])
        if pairs:
            yield f"no lock of {found[1]}", body[: found.start()] + ";" + unlocked + rest[until:]
    for found in _DELETABLE.finditer(body):
        yield f"no {found[1].rstrip(';')}", put(found, ";", 1)
    for found in _BUFFER.finditer(body):
        yield f"no buffer in {found[0]}", put(found, "0", 2)
    for found in _GO.finditer(body):
        copied, function, argument = found.groups()
        call = f"{{ __auto_type own = ({argument}); {function}(&own); }}"
        yield f"{function} inline", put(found, call if copied else f"{function}({argument});")


def mutants(file: str, source: str) -> list[Mutant]:
    made = []
    seen: Counter[str] = Counter()
    for function in _FUNCTION.finditer(source):
        for what, body in _edits(function[0]):
            name = f"{file}: {function[1]}: {what}"
            seen[name] += 1
            name += f" #{seen[name]}" if seen[name] > 1 else ""
            made.append(Mutant(name, source[: function.start()] + body + source[function.end() :]))
    return made


def _verdict(steps: Sequence[Step], file: str, mutant: Mutant) -> str:
    """The first verdict other than pass, from the steps that use the file."""
    for step in steps:
        solution = reference(step) | {file: mutant.source.encode()}
        (result,) = step_grader.grade(step, step.lab.solutions, [Budget(quick=True)], solution)
        if not result.passed:
            return result.verdict
    return "pass"


def _mutate_lab(lab: Lab, files: Sequence[str]) -> Tally:
    jobs = [
        ([step for step in lab.steps if file in step.files], file, mutant)
        for file in files
        for mutant in mutants(file, (lab.solutions / file).read_text(encoding="utf-8-sig"))
    ]
    verdicts = processes.each(lambda job: _verdict(*job), jobs, at_once=2 * processes.PROCESSORS)
    built = {job[2].name: v for job, v in zip(jobs, verdicts, strict=True) if v != "compile-error"}
    survivors = [name for name, verdict in built.items() if verdict == "pass"]
    reasons = read_toml(lab.solutions / SURVIVORS) if (lab.solutions / SURVIVORS).exists() else {}
    faults = [
        f'"{name}" survives: add a test, or say in {SURVIVORS} why it is still right'
        for name in survivors
        if not reasons.get(name)
    ]
    explained = len(survivors) - len(faults)
    faults += [
        f'"{name}" is in {SURVIVORS}, but no such mutant survives'
        for name in reasons
        if name not in survivors and name.partition(":")[0] in files
    ]
    return Tally(lab, len(built), len(built) - len(survivors), explained, tuple(faults))


def mutate(steps: Sequence[Step]) -> Iterator[Tally]:
    for lab in dict.fromkeys(step.lab for step in steps):
        files = [file for step in steps if step.lab is lab for file in step.files]
        yield _mutate_lab(lab, list(dict.fromkeys(files)))
