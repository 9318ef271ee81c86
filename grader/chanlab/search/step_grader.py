"""Grading a step. The command line, pytest and `verify` all come through here."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from chanlab.build.inputs import Inputs
from chanlab.build.program import Rejected, build_step, read_solution
from chanlab.course.lab import Step, Test
from chanlab.model.codes import Kind
from chanlab.model.result import StepResult, TestResult
from chanlab.search import result_cache, token_origins
from chanlab.search.search import Budget, Subject, search
from chanlab.system import cache, processes

SCHEDULES = 2000  # a test
WORK = 40_000_000  # about 20,000 steps a schedule
PROOF = (6000, 500_000)  # schedules and work, of an attempt to run them all


def solution_folder(step: Step, source: Path | None) -> Path:
    """Where the step's files are, given the argument of --from."""
    return source.resolve() / step.lab.name if source else step.lab.folder


@contextmanager
def step_subject(step: Step, folder: Path, solution: Mapping[str, bytes]) -> Iterator[Subject]:
    with build_step(step, folder, solution) as program:
        scratch = program.libraries["tsan"].parent
        yield Subject(program, step.short_id, SCHEDULES, WORK, cwd=scratch, proof=PROOF)


def _step_result(step: Step, tests: Sequence[Test], results: Sequence[TestResult]) -> StepResult:
    weighted = tuple(
        replace(result, weight=test.weight, hidden=test.hidden)
        for test, result in zip(tests, results, strict=False)
    )
    return StepResult(step.id, step.title, step.points, weighted)


def is_stuck(result: StepResult) -> bool:
    """A test that hangs in the kernel is the one failure that the machine may have caused."""
    return any(test.failure and test.failure.kind == Kind.STUCK for test in result.tests)


def _grade(
    step: Step,
    folder: Path,
    budgets: Sequence[Budget],
    solution: Mapping[str, bytes] | None,
    only: Collection[str] | None = None,
) -> tuple[list[StepResult], Inputs]:
    """The inputs are uncertain for a result that must not be stored. A build that failed is one,
    since the compiler may have stopped before it listed what it read."""
    tests = [test for test in step.tests if only is None or test.name in only]
    names = [test.name for test in tests]
    try:
        with step_subject(step, folder, solution or read_solution(step, folder)) as subject:
            found = list(processes.each(lambda budget: search(subject, names, budget), budgets))
            if not budgets[0].quick and any(result.replay for result in found[0]):
                token_origins.remember(subject.program.fingerprint, {"folder": str(folder)})
            read = subject.program.inputs
    except Rejected as rejected:
        found = [[TestResult(name, rejected.verdict, failure=rejected.failure) for name in names]]
        found *= len(budgets)
        read = Inputs(is_certain=False)
    results = [_step_result(step, tests, some) for some in found]
    return results, Inputs(is_certain=False) if any(map(is_stuck, results)) else read


def grade(
    step: Step,
    folder: Path,
    budgets: Sequence[Budget],
    solution: Mapping[str, bytes] | None = None,
    only: Collection[str] | None = None,
) -> list[StepResult]:
    """Builds the files in `folder`, or `solution` in their place, and grades once a budget."""
    return _grade(step, folder, budgets, solution, only)[0]


def check_step(step: Step, source: Path | None, budget: Budget, afresh: bool = False) -> StepResult:
    return check_folder(step, solution_folder(step, source), budget, afresh)


def check_folder(step: Step, folder: Path, budget: Budget, afresh: bool = False) -> StepResult:
    """Grades the step's files as they are now, unless their result is known."""
    try:
        solution = read_solution(step, folder)
    except Rejected:
        return grade(step, folder, [budget])[0]

    def graded() -> tuple[StepResult, Inputs]:
        (result,), read = _grade(step, folder, [budget], solution)
        return replace(result, source=cache.digest(solution.values())), read

    return result_cache.recalled(step, folder, solution, budget, graded, afresh)


def check(
    steps: Sequence[Step], source: Path | None, budget: Budget, afresh: bool = False
) -> Iterator[StepResult]:
    """Results in the order of `steps`, each as soon as it is known."""
    return processes.each(
        lambda step: check_step(step, source, budget, afresh),
        steps,
        1 if budget.prove else processes.PROCESSORS,
    )


def check_until_failure(
    steps: Sequence[Step], source: Path | None, budget: Budget, afresh: bool = False
) -> Iterator[StepResult]:
    for step in steps:
        result = check_step(step, source, budget, afresh)
        yield result
        if not result.passed:
            return
