"""Proving that a lab tells right from wrong. docs/instructors/writing-labs.md has the layout."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from chanlab.build.references import Files, alternatives_of, apply_patch, patch_header, reference
from chanlab.course.lab import PLAIN, SKELETONS, Lab, Step
from chanlab.model.result import VERDICTS, StepResult
from chanlab.report import text
from chanlab.search import step_grader
from chanlab.search.search import Budget
from chanlab.system import processes
from chanlab.system.errors import ChanlabError

HINTS = 3
MISTAKES = 3


@dataclass(frozen=True)
class Mistake:
    patch: Path
    step: int
    verdict: str
    base: str  # the alternative that the patch applies to, or "" for the reference


@dataclass(frozen=True)
class StepReport:
    step: Step
    right: int
    mistakes: int
    faults: tuple[str, ...]  # why it may mark wrongly
    advice: tuple[str, ...]  # what would make it a better step


def read_mistakes(lab: Lab) -> list[Mistake]:
    mistakes = []
    for patch in sorted(lab.solutions.glob("mistakes/*.patch")):
        fields = patch_header(patch)
        steps = [str(step.number) for step in lab.steps]
        if fields.get("step") not in steps or fields.get("verdict") not in VERDICTS[1:]:
            raise ChanlabError(
                f"{patch} must begin with `Step: N` and `Verdict: V`, where N is one of "
                f"{', '.join(steps)} and V is one of {', '.join(VERDICTS[1:])}."
            )
        mistakes.append(
            Mistake(patch, int(fields["step"]), fields["verdict"], fields.get("base", ""))
        )
    return mistakes


def patched(step: Step, mistake: Mistake) -> Files:
    return apply_patch(mistake.patch, reference(step, mistake.base))


def described(result: StepResult) -> str:
    """What a solution does, in words that follow its name."""
    test = result.first_failure
    if not test or not test.failure:
        return "passes"
    failure = test.failure
    place = failure.diagnostics[0].place if failure.diagnostics else failure.place
    at = f" at {text.where(place)}" if place else ""
    return f"gets `{test.verdict}` in {test.name}{at}: {failure.message}"


def _expect(
    step: Step, name: str, solution: Files, verdict: str, budgets: Sequence[Budget]
) -> list[str]:
    results = step_grader.grade(step, step.lab.solutions, budgets, solution)
    faults = [
        f"{name} must get `{verdict}`, but with seed {budget.seed} it {described(result)}"
        for budget, result in zip(budgets, results, strict=True)
        if result.verdict != verdict
    ]
    if verdict == "pass":
        faults += [f"{name} has a warning: {w.message}" for w in results[0].tests[0].warnings]
    return faults[:1]


def _check_skeleton(step: Step) -> list[str]:
    folder = step.lab.folder / SKELETONS
    (result,) = step_grader.grade(step, folder, [Budget()])
    if result.verdict == "compile-error":
        return [f"the skeleton in {SKELETONS}/ {described(result)}"]
    faults = [f"the skeleton has a warning: {w.message}" for w in result.tests[0].warnings]
    if result.score > 0 or result.passed:
        passing = ", ".join(test.name for test in result.tests if test.passed and test.weight)
        faults.append(f"the skeleton must score 0, but it passes {passing}")
    return faults


def _step_before(step: Step) -> Step | None:
    return next((one for one in reversed(step.lab.steps) if one.number < step.number), None)


def _check_is_new(step: Step) -> list[str]:
    """The plain solution of the step before must not pass this one."""
    before = _step_before(step)
    if not before:
        return []
    plain = f"{before.number}-{PLAIN}"
    shared = set(before.files) & set(step.files)
    if shared and plain not in alternatives_of(before):
        return []
    earlier = reference(before, plain if plain in alternatives_of(before) else "")
    if shared:
        solution = reference(step) | {name: earlier[name] for name in shared}
    elif len(earlier) == len(step.files):
        solution = dict(zip(step.files, earlier.values(), strict=True))
    else:
        return []
    (result,) = step_grader.grade(step, step.lab.solutions, [Budget(quick=True)], solution)
    return [f"the plain solution of step {before.number} passes it"] if result.passed else []


def _check_tests_are_listed(step: Step) -> list[str]:
    unlisted = step.lab.unlisted_tests if step is step.lab.steps[0] else {}  # once a lab
    return [
        f"`{name}` of {path.parent.name}/{path.name} never runs: list it under a step in lab.toml"
        for name, path in unlisted.items()
    ]


def _advice(step: Step, mistakes: Sequence[Mistake]) -> Iterator[str]:
    """The parts that the step lacks, and works without."""
    if len(step.hints) < HINTS:
        yield f"it has {text.count(len(step.hints), 'hint')}; {HINTS} go from a nudge to an outline"
    if not any(test.hidden for test in step.tests):
        yield "a hidden test would catch code that is fitted to the public ones"
    if all(name.endswith(f"-{PLAIN}") for name in alternatives_of(step)):
        yield f"a design in alternatives/{step.number}-NAME would show the tests to be fair"
    if len(mistakes) < MISTAKES:
        yield f"{MISTAKES} or more patches in mistakes/ would show that wrong solutions fail"
    skeletons = [step.lab.folder / SKELETONS / name for name in step.files]
    if not any(path.is_file() and b"TODO" in path.read_bytes() for path in skeletons):
        yield "a TODO in the skeleton would show students where to write"
    before = _step_before(step)
    if before and set(before.files) & set(step.files):
        plain = f"{before.number}-{PLAIN}"
        if plain not in alternatives_of(before):
            yield (
                f"it shares a file with step {before.number}, and without alternatives/{plain}, "
                "`chanlab solution` for that step gives this one away"
            )


def _verify_step(step: Step, seeds: int, schedules: int | None) -> StepReport:
    budgets = [Budget(seed, quick=True) for seed in range(seeds)]
    # A larger budget is a harder test of right solutions only, and one seed of it is enough.
    thorough = [replace(budgets[0], schedules=schedules), *budgets[1:]]
    mistakes = [mistake for mistake in read_mistakes(step.lab) if mistake.step == step.number]
    right = {"the reference": reference(step)}
    right |= {f"alternatives/{name}": reference(step, name) for name in alternatives_of(step)}

    checks: list[Callable[[], list[str]]]
    checks = [partial(_check_skeleton, step), partial(_check_is_new, step)]
    checks += [partial(_expect, step, name, one, "pass", thorough) for name, one in right.items()]
    checks += [
        partial(_expect, step, f"mistakes/{m.patch.name}", patched(step, m), m.verdict, budgets)
        for m in mistakes
    ]
    found = processes.each(lambda check: check(), checks, at_once=2 * processes.PROCESSORS)
    faults = _check_tests_are_listed(step) + [fault for faults in found for fault in faults]
    advice = _advice(step, mistakes)
    return StepReport(step, len(right), len(mistakes), tuple(faults), tuple(advice))


def verify(steps: Sequence[Step], seeds: int, schedules: int | None) -> Iterator[StepReport]:
    return processes.each(lambda step: _verify_step(step, seeds, schedules), steps, at_once=2)
