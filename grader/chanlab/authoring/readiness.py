"""The part of `verify` without which marks would be wrong. `assign` and `export` run it first.

Its results are cached as those of `check` are, so only a lab that has changed is graded again.
"""

from collections.abc import Sequence

from chanlab.authoring.verify import described
from chanlab.course.lab import SKELETONS, Step
from chanlab.search import step_grader
from chanlab.search.search import Budget
from chanlab.system import processes
from chanlab.system.errors import ChanlabError

type Findings = tuple[list[str], list[str]]  # faults, and cautions


def _check_reference(step: Step, seed: int) -> Findings:
    folder = step.lab.solutions
    if not any((folder / name).exists() for name in step.files):
        return [], [
            f"{step.short_id} has no reference, so nothing shows that its tests can be passed. "
            f"Put {' and '.join(step.files)} in {folder}."
        ]
    for one in sorted({0, seed}):  # A student's own check uses seed 0.
        result = step_grader.check_folder(step, folder, Budget(one, quick=True))
        if not result.passed:
            under = f"with seed {one}, " if one else ""
            return [f"{step.short_id}: {under}the reference {described(result)}"], []
    return [], []


def _check_skeleton(step: Step, seed: int) -> Findings:
    """One that does not compile may be meant so, for students who write a file from nothing."""
    folder = step.lab.folder / SKELETONS
    if not all((folder / name).is_file() for name in step.files):
        return [], []
    result = step_grader.check_folder(step, folder, Budget(seed))
    if result.passed and step.points:
        return [f"{step.short_id}: the skeleton passes every test, and so gets full marks"], []
    if result.verdict in ("compile-error", "forbidden"):
        return [], [f"Students start {step.short_id} from a skeleton that {described(result)}"]
    if result.score:
        earned = f"{result.score:g} of its {step.points:g} points"
        return [], [f"In {step.short_id}, the skeleton already passes tests that give {earned}."]
    return [], []


def require_ready(steps: Sequence[Step], seed: int) -> list[str]:
    """Refuses steps that cannot be marked rightly. Returns cautions about the others."""
    jobs = [(check, step) for step in steps for check in (_check_reference, _check_skeleton)]
    found = list(processes.each(lambda job: job[0](job[1], seed), jobs, processes.PROCESSORS))
    if faults := [f"  {fault}\n" for faults, _ in found for fault in faults]:
        raise ChanlabError(
            f"Nothing was written, since the marks would be wrong:\n{''.join(faults)}"
            "Correct the lab. `chanlab check STEP --from solutions` explains a reference's failure."
        )
    return [caution for _, cautions in found for caution in cautions]
