"""A step's last result. The same files always give the same one, so it is not worked out twice."""

import sys
from collections.abc import Callable, Mapping
from pathlib import Path

from chanlab.build import inputs, toolchain
from chanlab.build.inputs import Inputs
from chanlab.course.lab import Step
from chanlab.model.result import StepResult
from chanlab.search.search import Budget
from chanlab.system import cache


def _version(step: Step, solution: Mapping[str, bytes]) -> str:
    """Covers all that a result depends on, apart from the files that the compiler reads."""
    lab = step.lab
    kit = (str(toolchain.identity()), toolchain.compiler().stamp, sys.version)
    terms = (step.title, step.points, step.files, step.bans, step.tests)
    headers = {path: cache.file_digest(path) for path in lab.headers}  # A token covers them all.
    of_lab = (lab.std, lab.provided, lab.support, headers)
    return cache.digest([ascii((kit, terms, of_lab)), *solution.values()])


def recalled(
    step: Step,
    folder: Path,
    solution: Mapping[str, bytes],
    budget: Budget,
    grade: Callable[[], tuple[StepResult, Inputs]],
    afresh: bool,
) -> StepResult:
    """An edit overwrites the stored result, so the cache does not grow with each save."""
    key = cache.digest([str(step.lab.folder), step.id, str(folder), repr(budget)])
    version = _version(step, solution)
    known: tuple[StepResult, Inputs] | None = inputs.recall("results", key, version)
    if known and not afresh:
        return known[0]
    result, read = grade()
    inputs.remember("results", key, version, result, read)
    return result
