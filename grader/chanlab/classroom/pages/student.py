"""A student's folder: the page, the same as text, the pictures, and the files as graded."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from chanlab.classroom.assign.lateness import Penalty
from chanlab.classroom.grading import feedback
from chanlab.classroom.grading.marks import Marks, StepMarks
from chanlab.classroom.grading.outcome import TestOutcome
from chanlab.classroom.intake.students import Student
from chanlab.classroom.pages import listing, locations
from chanlab.classroom.pages.locations import Location
from chanlab.classroom.pages.rendering import render
from chanlab.report import advice
from chanlab.report.text import clip, harmless


@dataclass(frozen=True)
class Problem:
    """A failure as the page tells it."""

    step: StepMarks
    test: TestOutcome
    heading: str  # "" if no test could begin
    report: list[tuple[str, Location | None]]
    places: list[Location]

    @property
    def anchor(self) -> str:
        return f"{self.step.step.id}-{self.test.name}"

    @property
    def counts(self) -> bool:
        return any(test.report == self.test.report for test in self.step.failures)

    @property
    def headline(self) -> str:
        return (self.test.message or self.test.report).partition("\n")[0]

    @property
    def details(self) -> str:
        """The rest of the message, such as the expected and actual values."""
        return "\n".join(harmless(clip(line, 200)) for line in self.test.message.split("\n")[1:5])

    @property
    def advice(self) -> str:
        hint = self.step.step.verdict_hints.get(self.test.verdict, "")
        return advice.choose(self.test.topic or self.test.kind, hint)


def _problems(marks: Marks) -> Iterator[Problem]:
    for step in marks.steps:
        for story in feedback.stories(step):
            about = story.test.report, step.step, marks.found
            report, places = list(locations.pieces(*about)), locations.of_failure(*about)
            yield Problem(step, story.test, story.heading, report, places)


def _notes(problems: list[Problem]) -> dict[str, list[Problem]]:
    """What to say under each line, by its anchor. Tests that fail alike share one note."""
    notes: dict[str, dict[tuple[str, str], Problem]] = defaultdict(dict)
    for one in problems:
        for place in one.places if one.counts else ():
            notes[place.anchor].setdefault((one.test.verdict, one.test.kind), one)
    return {anchor: list(kinds.values()) for anchor, kinds in notes.items()}


def for_student(
    title: str, student: Student, marks: Marks, penalty: Penalty
) -> Iterator[tuple[str, bytes]]:
    """The files, by name. `marks` must hold only what the student may see."""
    problems = list(_problems(marks))
    page = render(
        "student.html",
        title=title,
        student=student,
        marks=marks,
        penalty=penalty,
        feedback=feedback,
        problems=problems,
        notes=_notes(problems),
        code={file: listing.highlighted(text) for file, text in marks.found.files.items()},
        most_lines=listing.MOST_LINES,
    )
    yield "index.html", page
    yield "feedback.txt", feedback.text(marks, penalty).encode(errors="backslashreplace")
    for one in problems:
        if one.test.picture:
            yield f"{one.anchor}.html", one.test.picture.encode()
    for (lab, name), content in marks.found.files.items():
        yield f"{lab}/{name}", content
