"""A submission's marks as plain text, for the student to read."""

from dataclasses import dataclass

from chanlab.classroom.assign.lateness import Penalty
from chanlab.classroom.grading.marks import HandMark, Marks, StepMarks, number
from chanlab.classroom.grading.outcome import TestOutcome
from chanlab.report.text import harmless, listed

ON_TIME = Penalty()


@dataclass(frozen=True)
class Story:
    heading: str
    test: TestOutcome


def stories(step: StepMarks) -> list[Story]:
    """One for each failure. Tests that could not begin, for one reason, share theirs."""
    told: dict[str, Story] = {}
    for test in step.tests:
        if test.picture:
            heading = f"{'hidden test' if test.hidden else 'test'} {test.name}: {test.about}"
            told[test.name] = Story(harmless(heading), test)
        elif not test.passed:
            told.setdefault(test.report, Story("", test))
    return list(told.values())


def score_line(marks: Marks, penalty: Penalty = ON_TIME) -> str:
    score = marks.final(penalty)
    if score is None:
        return "No score yet: your instructor needs to look at this submission."
    causes = ["the late penalty"] * bool(penalty.percent)
    causes += ["the adjustment"] * bool(marks.given("adjust"))
    earned = f" ({number(marks.score)} before {listed(causes)})"
    is_changed = bool(causes) and not marks.given("score")
    basis = " on the public tests" * marks.is_public_only
    return f"Score{basis}: {number(score)}/{number(marks.max_score)}{earned * is_changed}."


def hand_line(mark: HandMark) -> str:
    points = number(mark.points)
    share = f"{points}/{number(mark.most)}" if points else "not marked yet"
    said = {
        "rubric": f"{mark.item}: {share}.",
        "adjust": f"Adjustment: {'+' * (not points.startswith('-'))}{points}.",
        "score": f"Your instructor set the score to {points}.",
        "comment": "Comment:",
    }
    return f"{said[mark.kind]} {mark.comment}".strip()


def by_hand(marks: Marks) -> list[str]:
    """A sentence for each thing that the instructor decided."""
    waivers = [
        f"Waived in {one.step.id}: {listed(sorted(one.waived), most=len(one.waived))}."
        for one in marks.steps
        if one.waived
    ]
    return [*waivers, *map(hand_line, marks.by_hand)]


def step_score(step: StepMarks) -> str:
    return f"{number(step.score) or '-'}/{number(step.step.points)}"


def step_line(step: StepMarks) -> str:
    return f"{step.verdict:<13} {step.step.id:<16} {step_score(step):>8}  {step.step.title}"


def step_text(step: StepMarks) -> str:
    """Each test's verdict, then the story of each failure."""
    told = stories(step)
    verdicts = "\n".join(f"  {test.verdict:<9} {test.name}" for test in step.tests)
    parts = [step.why, verdicts if step.passed or any(story.heading for story in told) else ""]
    parts += [part for story in told for part in (story.heading, story.test.report)]
    return "\n\n".join(filter(None, parts))


def remarks(marks: Marks, penalty: Penalty = ON_TIME) -> list[str]:
    notes = (*marks.found.notes, penalty.why, *by_hand(marks))
    return [harmless(note) for note in notes if note]


def text(marks: Marks, penalty: Penalty = ON_TIME) -> str:
    parts = [
        "\n".join([score_line(marks, penalty), *remarks(marks, penalty)]),
        "\n".join(map(step_line, marks.steps)),
    ]
    for step in marks.steps:
        if not step.passed:
            parts += [f"==== {step.step.id}: {step.step.title} ====", step_text(step)]
    return "\n\n".join(parts) + "\n"
