"""Runs a lab's tests on the mutants of its reference, to find what they would let through.

A mutant that survives is a hole in the tests, unless the lab's survivors.toml says why it is still
right.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from chanlab.authoring.mutants import Mutant, mutants
from chanlab.build.references import reference
from chanlab.course.lab import Lab, Step
from chanlab.course.validation import read_toml
from chanlab.search import step_grader
from chanlab.search.search import Budget
from chanlab.system import processes

SURVIVORS = "survivors.toml"
_NEVER_RAN = ("compile-error", "forbidden")  # so these verdicts say nothing of the tests


@dataclass(frozen=True)
class Tally:
    lab: Lab
    made: int = 0  # mutants that ran
    killed: int = 0
    explained: int = 0
    faults: tuple[str, ...] = ()
    unchecked: tuple[str, ...] = ()  # the files of which no mutant ran


def _verdict(steps: Sequence[Step], file: str, mutant: Mutant) -> str:
    """The first verdict other than pass, from the steps that use the file."""
    for step in steps:
        solution = reference(step) | {file: mutant.source}
        (result,) = step_grader.grade(step, step.lab.solutions, [Budget(quick=True)], solution)
        if not result.passed:
            return result.verdict
    return "pass"


def _mutate_lab(lab: Lab, files: Sequence[str]) -> Tally:
    users = {file: [step for step in lab.steps if file in step.files] for file in files}
    for step in dict.fromkeys(step for steps in users.values() for step in steps):
        if not step_grader.check_folder(step, lab.solutions, Budget(quick=True)).passed:
            fault = f"the reference fails step {step.number}, so no mutant can prove anything"
            return Tally(lab, faults=(fault,))
    jobs = [
        (users[file], file, mutant)
        for file in files
        for mutant in mutants(file, (lab.solutions / file).read_bytes())
    ]
    verdicts = processes.each(lambda job: _verdict(*job), jobs, at_once=2 * processes.PROCESSORS)
    ran = {job[2].name: v for job, v in zip(jobs, verdicts, strict=True) if v not in _NEVER_RAN}
    survivors = [name for name, verdict in ran.items() if verdict == "pass"]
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
    checked = {name.partition(":")[0] for name in ran}
    unchecked = tuple(file for file in files if file not in checked)
    return Tally(lab, len(ran), len(ran) - len(survivors), explained, tuple(faults), unchecked)


def mutate(steps: Sequence[Step]) -> Iterator[Tally]:
    for lab in dict.fromkeys(step.lab for step in steps):
        files = [file for step in steps if step.lab is lab for file in step.files]
        yield _mutate_lab(lab, list(dict.fromkeys(files)))
