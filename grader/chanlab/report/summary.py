"""Verdicts and scores, a line each."""

from collections.abc import Sequence

from chanlab.model.codes import Kind
from chanlab.model.result import StepResult, TestResult
from chanlab.report import text
from chanlab.report.text import Line


def searched(result: TestResult) -> str:
    """How much of the program was seen. It says "all" only if that is so."""
    if result.exhausted and result.schedules == 1:
        return "its only schedule passes"
    if result.exhausted:
        return f"all {result.schedules:,} schedules pass"
    if not result.is_conclusive:
        return f"only {text.count(result.schedules, 'schedule')} could be tried, too few to tell"
    if result.passed:
        return f"no failure in {text.count(result.schedules, 'schedule')}"
    return f"found in schedule {result.schedules:,}"


TOO_LARGE_TO_PROVE = (
    "Not every schedule can be run. A proof takes at most 63 threads and timers and 4,096 steps a "
    "schedule, and no loop that counts or reads the clock while it waits."
)


def pass_lines(result: TestResult, prove: bool) -> list[Line]:
    """For an explored program in which nothing was found."""
    if not result.is_conclusive:
        advice = (
            "Nothing failed, but each schedule is so long that the usual budget ran out. Make the "
            "program do less, or ask for more with --schedules 1000."
        )
        return [Line(f"inconclusive: {searched(result)}", "advice"), Line(advice, prose=True)]
    lines = [Line(f"pass: {searched(result)}", "good")]
    if prove and not result.exhausted:
        lines.append(Line(TOO_LARGE_TO_PROVE, "advice", prose=True))
    return lines


def step_line(step: StepResult) -> Line:
    score = f"{step.score:g}/{step.max_score:g}"
    return Line(
        f"{step.verdict:<13} {step.id:<16} {score:>8}  {step.title}",
        "good" if step.passed else "problem",
    )


def test_lines(step: StepResult) -> list[Line]:
    """None if every test failed for one reason before it could begin."""
    failures = [test.failure for test in step.tests]
    if all(failure and (failure.diagnostics or failure.kind == Kind.TODO) for failure in failures):
        return []
    width = max(len(test.name) for test in step.tests)
    return [
        Line(f"  pass      {test.name:<{width}}  {searched(test)}", "quiet")
        if test.passed
        else Line(f"  {test.verdict:<9} {test.name}")
        for test in step.tests
    ]


def failure_heading(step: StepResult, test: TestResult) -> list[Line]:
    if test.failure and (test.failure.diagnostics or test.failure.kind == Kind.TODO):
        return [Line()]
    hidden = "hidden test" if test.hidden else "test"
    return [Line(), Line(f"{step.id}, {hidden} {test.name}: {test.about}", "heading", True), Line()]


def total_line(steps: Sequence[StepResult]) -> Line:
    score = round(sum(step.score for step in steps), 2)
    passed = sum(step.passed for step in steps)
    most = sum(step.max_score for step in steps)
    return Line(f"Score: {score:g}/{most:g}. {passed} of {len(steps)} steps pass.", "heading")
