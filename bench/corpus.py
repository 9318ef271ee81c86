"""Measures the search on the bug corpus, and prints the tables of docs/reference/search.md.

Exits 1 if the default search misses a bug or gives it another verdict, or if a twin fails.
"""

import argparse
import math
import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

from bugs import HALVES, Bug, load

from chanlab.build import live, toolchain
from chanlab.model.result import TestResult
from chanlab.search import runner
from chanlab.search.explore import STRATEGIES
from chanlab.search.search import Budget, Subject, search
from chanlab.search.step_grader import SCHEDULES as LAB_SCHEDULES
from chanlab.system import processes

PARTS = ("search", "samplers", "twins", "native")
LOOK_SECONDS = 0.5
LOOKS_ASLEEP = 3  # in a row, to call it a hang; no program of the corpus sleeps so long


def row(cells: Iterable[object]) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def heading(title: str, columns: Sequence[str]) -> None:
    print(f"\n{title}\n")
    row(columns)
    row("---" for _ in columns)


def searches(subject: Subject, seeds: int, sampler: str | None) -> list[TestResult]:
    """The portfolio runs as `chanlab explore` does. A lone sampler gets a lab's budget, in the race
    build only."""

    def one(seed: int) -> TestResult:
        if not sampler:
            return search(subject, ["main"], Budget(seed, quick=True))[0]
        options = subject.options_for("tsan", Budget(seed, LAB_SCHEDULES))
        return subject.run("tsan", [*options, f"--strategy={sampler}", "--quick"], [])[0]

    return list(processes.each(one, range(seeds)))


def waits(results: Sequence[TestResult]) -> list[float]:
    """Schedules to the first failure; endless where there was none."""
    return [math.inf if result.passed else result.schedules for result in results]


def median(results: Sequence[TestResult]) -> str:
    middle = statistics.median_low(waits(results))
    found = sum(not result.passed for result in results)
    text = "-" if middle == math.inf else f"{middle:,}"
    return text if found in (0, len(results)) else f"{text} ({found})"


def measure_search(bugs: Sequence[Bug], seeds: int, samplers: Sequence[str]) -> bool:
    heading(
        f"Median schedules to the first failure over {seeds} seeds (seeds that found it, if some "
        "did not):",
        ["bug", "kind", "verdict", *samplers, "portfolio", "worst seed"],
    )
    columns: dict[str | None, list[list[TestResult]]] = {name: [] for name in (*samplers, None)}
    problems = []
    for bug in bugs:
        with bug.built() as subject:
            for sampler, column in columns.items():
                column.append(searches(subject, seeds, sampler))
        portfolio = columns[None][-1]
        worst = max(waits(portfolio))
        medians = [median(column[-1]) for column in columns.values()]
        row([bug.name, bug.kind, bug.verdict, *medians, "-" if worst == math.inf else f"{worst:,}"])
        problems += [
            f"{bug.name}, seed {seed}: {result.verdict}, not {bug.verdict}"
            for seed, result in enumerate(portfolio)
            if result.verdict != bug.verdict
        ]

    heading(
        f"Of {len(bugs)} bugs and {len(bugs) * seeds} searches:",
        [
            "search",
            "bugs found under every seed",
            "searches that found it",
            f"within {LAB_SCHEDULES:,}",
            "schedules for the median bug",
        ],
    )
    for sampler, column in columns.items():
        every = [wait for results in column for wait in waits(results)]
        always = sum(math.inf not in waits(results) for results in column)
        early = sum(wait <= LAB_SCHEDULES for wait in every)
        middle = statistics.median_low(statistics.median_low(waits(one)) for one in column)
        row([sampler or "portfolio", always, len(every) - every.count(math.inf), early, middle])
    for problem in problems:
        print(f"FAILED: {problem}")
    return not problems


def measure_twins(bugs: Sequence[Bug], schedules: int) -> bool:
    def one(bug: Bug) -> TestResult:
        with bug.built(fixed=True) as subject:
            return search(subject, ["main"], Budget(schedules=schedules, quick=True))[0]

    heading("The fixed twins:", ["twin", "verdict", "schedules"])
    passed = True
    for bug, result in zip(bugs, processes.each(one, bugs, processes.PROCESSORS), strict=True):
        row([bug.name, result.verdict, f"{'all ' * result.exhausted}{result.schedules:,}"])
        passed &= result.passed
    return passed


def is_asleep(pid: int) -> bool:
    """Whether every thread is. A process that waits for a busy processor is not."""
    try:
        stats = [path.read_text() for path in Path(f"/proc/{pid}/task").glob("*/stat")]
    except OSError:  # a thread has just ended
        return False
    return all(stat.rpartition(") ")[2].startswith("S") for stat in stats)


def run_natively(program: Path) -> str | None:
    """How one run fails, if it does."""
    environment = os.environ | {"TSAN_OPTIONS": "atexit_sleep_ms=0 halt_on_error=1 symbolize=0"}
    with subprocess.Popen([program], env=environment, stderr=subprocess.PIPE, text=True) as process:
        asleep = 0
        while asleep < LOOKS_ASLEEP:
            try:
                said = process.communicate(timeout=LOOK_SECONDS)[1]
                return None if process.returncode == 0 else name_failure(said)
            except subprocess.TimeoutExpired:
                asleep = asleep + 1 if is_asleep(process.pid) else 0
        process.kill()
    return "hang"


def name_failure(said: str) -> str:
    for phrase, name in (("Assertion", "assertion"), ("panic:", "panic"), ("asleep", "deadlock")):
        if phrase in said:
            return name
    _, warned, warning = said.partition("WARNING: ThreadSanitizer: ")
    if not warned:
        sys.exit(f"A native run failed, and not by its bug:\n{said}")
    return warning.partition(" (")[0]


def first_native_failure(bug: Bug, runs: int) -> str | None:
    """Runs the program on real threads, until it fails an assertion, races or hangs."""
    with tempfile.TemporaryDirectory(prefix="chanlab-") as scratch:
        program = Path(scratch, bug.name)
        if bug.uses_go:
            live.build([bug.path], program, race=True)
        else:
            flags = [*toolchain.flags("LANGUAGE"), "-O0", "-fsanitize=thread", "-pthread"]
            toolchain.tool_output([toolchain.clang(), *flags, bug.path, "-o", program])
        for run in range(1, runs + 1):
            if failure := run_natively(program):
                return f"run {run}: {failure}"
    return None


def measure_native(bugs: Sequence[Bug], runs: int) -> None:
    runner.fix_addresses()
    heading(f"{runs} runs on real threads under ThreadSanitizer:", ["bug", "first failure"])
    found = 0
    for bug in bugs:  # one at a time, so that each has every processor
        failure = first_native_failure(bug, runs)
        row([bug.name, failure or "-"])
        found += failure is not None
    print(f"\nFound {found} of {len(bugs)}.")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--half", choices=HALVES, action="append")
    parser.add_argument("--part", choices=PARTS, action="append")
    parser.add_argument("--bug", action="append", help="only the bug of this name")
    parser.add_argument("--sampler", action="append", help="only this one beside the portfolio")
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--twin-schedules", type=int, default=100_000)
    parser.add_argument("--native-runs", type=int, default=200)
    options = parser.parse_args()
    parts = options.part or PARTS
    halves = {half: load(half) for half in options.half or HALVES}
    known = {bug.name for bugs in halves.values() for bug in bugs}
    if unknown := set(options.bug or ()) - known:
        parser.error(f"no bug is called {min(unknown)}")

    passed = True
    for half, all_bugs in halves.items():
        bugs = [bug for bug in all_bugs if bug.name in (options.bug or known)]
        if not bugs:
            continue
        print(f"\n## {half}")
        if "search" in parts or "samplers" in parts:
            samplers = (options.sampler or STRATEGIES) if "samplers" in parts else ()
            passed &= measure_search(bugs, options.seeds, samplers)
        if "twins" in parts:
            passed &= measure_twins(bugs, options.twin_schedules)
        if "native" in parts:
            measure_native(bugs, options.native_runs)
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
