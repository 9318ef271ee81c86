"""Searching a built program under both sanitizers, and making one verdict of the two."""

import threading
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path

from chanlab.build.program import Program
from chanlab.build.toolchain import Sanitizer
from chanlab.model.codes import Kind
from chanlab.model.result import TestResult
from chanlab.search import progress, runner, tokens
from chanlab.system import processes

# Most memory errors show in any schedule, and those that need a rare one are races as well.
_MEMORY_SHARE = 4

# An attempt to run every schedule may take this many times the samplers' schedules and work.
_PROOF_SCHEDULES = 3
_PROOF_WORK = 2

# A lab's memory build tries a large proof only once the race build has shown that it can be done.
_FIRST_MEMORY_PROOF = 500

# A long search is run in stages, each with this many times the work of the last. So a failure under
# one sanitizer does not wait for the other to finish, and is the same whichever is faster.
_GROWTH = 8

# Counts end a search first. This is for a step whose time goes into library calls, which they miss.
CPU_SECONDS = 60  # a test, with the default number of schedules


@dataclass(frozen=True)
class Budget:
    seed: int = 0
    schedules: int | None = None  # None for the subject's default
    quick: bool = False  # find the verdict only: stop at the first failure, and tell no story
    is_secret: bool = False  # no token may give the seed away
    prove: bool = False  # go on until every schedule has run
    work: int | None = None  # as a multiple of the default; None for that, or with `schedules` all
    is_provable: bool = False  # the race build has run every schedule


@dataclass(frozen=True)
class Subject:
    """A built program, and how its runner is to be started."""

    program: Program
    target: str  # for tokens
    schedules: int  # by default
    work: int  # the default budget ends here too, so that slow schedules do not take minutes
    options: tuple[str, ...] = ()
    argv: tuple[str, ...] = ()  # if it has a main
    cwd: Path | None = None
    proof: tuple[int, int] | None = None  # schedules and work, if not in proportion to the above
    _files: threading.Lock = field(default_factory=threading.Lock)

    def options_for(self, sanitizer: Sanitizer, budget: Budget) -> list[str]:
        share = _MEMORY_SHARE if sanitizer == "asan" and not self.argv else 1
        schedules = -(-(budget.schedules or self.schedules) // share)
        options = [f"--seed={budget.seed}", f"--schedules={schedules}", f"--scale-divisor={share}"]
        most, work = self.proof or (_PROOF_SCHEDULES * self.schedules, _PROOF_WORK * self.work)
        most = _PROOF_SCHEDULES * budget.schedules if budget.schedules else most
        if share > 1 and not budget.is_provable:
            most = min(most, _FIRST_MEMORY_PROOF)
        options.append(f"--proof={most}")
        if times := budget.work or int(budget.schedules is None):
            options.append(f"--work={times * self.work // share}")
            options.append(f"--proof-work={times * work}")
        if budget.prove:  # two processes that use the same files would trip over each other
            options.append(f"--prove={1 if self.program.uses_files else processes.PROCESSORS}")
        elif self.program.confinement is not None:
            options.append(f"--total-cpu={CPU_SECONDS * max(1, schedules // self.schedules)}")
        return [*self.options, *options]

    def run(
        self,
        sanitizer: Sanitizer,
        options: Sequence[str],
        names: Sequence[str],
        descriptors: Sequence[int] = (),
    ) -> list[TestResult]:
        # Two runs of a program that uses files would trip over each other's.
        with self._files if self.program.uses_files else nullcontext():
            names = self.argv or names
            return runner.run(self.program, sanitizer, options, names, self.cwd, descriptors)


def _prefers_memory(race_build: TestResult, memory_build: TestResult) -> bool:
    """Bad memory is the cause of whatever else it leads to, so it comes first. But a loop
    variable that goroutines share is a race long before its scope ends."""
    if not memory_build.failure:
        return False
    if race_build.passed:
        return True
    if race_build.verdict == "race" and memory_build.failure.kind == Kind.USE_AFTER_SCOPE:
        return False
    if race_build.failure and race_build.failure.kind == memory_build.failure.kind:
        return False  # the race build names variables better
    return memory_build.verdict == "memory"


def _with_public_token(subject: Subject, result: TestResult, token: tokens.Token) -> TestResult:
    """The same failure as seed 0 finds it, or else as its whole schedule replays. If neither
    fails in the same way, it has no token."""
    assert result.failure
    others = [replace(token, plan=(), search=(0, 0))]
    if plan := tokens.public_plan(result.failure.plan):
        others.append(replace(token, plan=plan, search=()))
    if token.plan:  # it is short, and quicker to run than a search
        others.reverse()
    for other in others:
        again = repeat(subject, other)
        if again.failure and again.failure.kind == result.failure.kind:
            return replace(again, verdict=result.verdict, schedules=result.schedules)
    return result


def _with_token(subject: Subject, result: TestResult, budget: Budget) -> TestResult:
    if not result.failure:
        return result
    token = tokens.Token(
        target=subject.target,
        test=result.name,
        fingerprint=subject.program.fingerprint[: tokens.FINGERPRINT_DIGITS],
        sanitizer="asan" if result.sanitizer == "asan" else "tsan",
        plan=tokens.short_plan(result.failure.plan),
        search=(
            budget.seed,
            budget.schedules or 0,
            budget.work or 0,
            budget.prove,
            budget.is_provable,
        ),
    )
    if budget.is_secret and budget.seed and not token.is_public:
        return _with_public_token(subject, result, token)
    return replace(result, replay=str(token))


def _run_both(
    subject: Subject, names: Sequence[str], budget: Budget
) -> dict[tuple[str, str], TestResult]:
    def run(sanitizer: Sanitizer, some: Sequence[str], *extra: str) -> list[TestResult]:
        return subject.run(sanitizer, [*subject.options_for(sanitizer, budget), *extra], some)

    if budget.quick:
        found = run("tsan", names, "--quick", "--stop")
        found += run("asan", names[: len(found)], "--quick", "--stop")
    else:
        # Each test runs in its own fork, so how they are shared out changes no result.
        shares = min(processes.PROCESSORS, len(names))
        jobs: list[tuple[Sanitizer, Sequence[str], tuple[str, ...]]]
        jobs = [("tsan", names[first::shares], ()) for first in range(shares)]
        jobs += [("asan", names[first::shares], ("--quick",)) for first in range(shares)]
        batches = processes.each(lambda job: run(job[0], job[1], *job[2]), jobs)
        found = [result for batch in batches for result in batch]
    return {(result.sanitizer, result.name): result for result in found}


def _agreed(race_build: TestResult, memory_build: TestResult) -> TestResult:
    """Every schedule passes only if it has under both sanitizers."""
    if not race_build.passed:
        return race_build
    if race_build.exhausted and not memory_build.exhausted:
        return replace(race_build, exhausted=False, cut_short=memory_build.cut_short)
    return replace(race_build, cut_short=race_build.cut_short or memory_build.cut_short)


def _search_once(subject: Subject, names: Sequence[str], budget: Budget) -> list[TestResult]:
    found = _run_both(subject, names, budget)

    def settle(name: str) -> TestResult:
        result, memory, spent = found["tsan", name], found["asan", name], budget
        if result.exhausted and memory.passed and not memory.exhausted and not subject.argv:
            spent = replace(budget, is_provable=True)
            (memory,) = subject.run(
                "asan", [*subject.options_for("asan", spent), "--quick"], [name]
            )
        if not _prefers_memory(result, memory):
            return _with_token(subject, _agreed(result, memory), budget)
        if not budget.quick:  # only now is its story worth the time
            (memory,) = subject.run("asan", subject.options_for("asan", spent), [name])
        return _with_token(subject, memory, spent)

    return list(processes.each(settle, [name for name in names if ("asan", name) in found]))


def _search_in_stages(subject: Subject, names: Sequence[str], budget: Budget) -> list[TestResult]:
    budget = replace(budget, work=1)
    results = _search_once(subject, names, budget)
    for index, name in enumerate(names[: len(results)]):
        stage = budget
        while results[index].passed and results[index].cut_short:
            stage = replace(stage, work=_GROWTH * (stage.work or 1))
            (results[index],) = _search_once(subject, [name], stage)
    return results


def _prove(subject: Subject, name: str, budget: Budget) -> TestResult:
    """Each sanitizer has every processor in turn."""
    found = []
    sanitizers: tuple[Sanitizer, ...] = ("tsan", "asan")
    for sanitizer in sanitizers:
        with progress.shown(name, sanitizer) as news:
            options = [*subject.options_for(sanitizer, budget), f"--progress={news}"]
            found += subject.run(sanitizer, options, [name], [news])
        if not found[-1].exhausted:
            return _with_token(subject, found[-1], budget)
    return found[0]


def search(subject: Subject, names: Sequence[str], budget: Budget) -> list[TestResult]:
    """One result for each test; with a quick budget, none after the first failure."""
    usual = replace(budget, prove=False)
    results = (_search_in_stages if budget.schedules else _search_once)(subject, names, usual)
    if not budget.prove or not all(result.passed for result in results):
        return results
    return [
        result if result.exhausted else _prove(subject, name, budget)
        for name, result in zip(names, results, strict=True)
    ]


def repeat(subject: Subject, token: tokens.Token) -> TestResult:
    """Runs the schedule that a token stands for."""
    if token.plan:
        options = [*subject.options, f"--plan={token.runner_plan}"]
    else:
        seed, schedules, work, prove, provable = (*token.search, 0, 0, 0)[:5]
        budget = Budget(
            seed,
            schedules or None,
            work=work or None,
            prove=bool(prove),
            is_provable=bool(provable),
        )
        options = subject.options_for(token.sanitizer, budget)
        if token.format == 1:
            options += ["--format-1", "--proof=0"]
    return replace(subject.run(token.sanitizer, options, [token.test])[0], replay=str(token))
