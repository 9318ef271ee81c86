"""A step's last result. The same files always give the same one, so it is not worked out twice."""

import pickle
import sys
from collections.abc import Callable, Mapping
from functools import cache as once
from pathlib import Path

from chanlab.build import toolchain
from chanlab.course.lab import Step
from chanlab.model.codes import Kind
from chanlab.model.result import StepResult
from chanlab.search.search import Budget
from chanlab.system import cache, files
from chanlab.system.kit import PACKAGE


@once
def _grader() -> str:
    code = sorted(PACKAGE.glob("*.py"))
    return cache.digest([sys.version, toolchain.identity(), *map(Path.read_bytes, code)])


def _inputs(step: Step, solution: Mapping[str, bytes]) -> str:
    lab = step.lab
    folders = (lab.folder, lab.folder / "tests", lab.solutions / "hidden")
    paths = [path for folder in folders for path in sorted(folder.glob("*")) if path.is_file()]
    contents = (part for path in paths for part in (str(path), path.read_bytes()))
    return cache.digest([_grader(), *solution.values(), *contents])


def _hung_in_the_kernel(result: StepResult) -> bool:
    """The one failure that the machine may have had a hand in."""
    return any(test.failure and test.failure.kind == Kind.STUCK for test in result.tests)


def slot(step: Step, folder: Path, budget: Budget) -> Path:
    """An edit overwrites the result, so the cache does not grow with each save."""
    names = [str(step.lab.folder), step.id, str(folder), repr(budget)]
    return cache.folder("results") / cache.digest(names)


def recalled(
    step: Step,
    folder: Path,
    solution: Mapping[str, bytes],
    budget: Budget,
    grade: Callable[[], StepResult],
) -> StepResult:
    path = slot(step, folder, budget)
    inputs = _inputs(step, solution)
    stored_for, _, stored = (path.read_bytes() if path.exists() else b"").partition(b"\n")
    if stored_for == f"{inputs} {cache.digest([stored])}".encode():
        result: StepResult = pickle.loads(stored)
        return result
    result = grade()
    if _inputs(step, solution) == inputs and not _hung_in_the_kernel(result):
        stored = pickle.dumps(result)
        head = f"{inputs} {cache.digest([stored])}\n"
        files.write_whole(path, head.encode() + stored, durable=False)
    return result
