"""The instructor's own marks and decisions: the file of --marks, which chanlab never changes.

Each row is for a student, a group or everyone. docs/instructors/grading.md has the columns.
"""

import difflib
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from chanlab.classroom.assign.assignment import MARKS_COLUMNS, Assignment
from chanlab.classroom.assign.names import folded
from chanlab.classroom.intake import sheets, students, times
from chanlab.classroom.intake.sheets import Row, Sheet
from chanlab.classroom.intake.students import Student
from chanlab.classroom.intake.submission import Choice
from chanlab.classroom.intake.times import Stamp
from chanlab.course.course import select
from chanlab.course.lab import Step
from chanlab.report.text import listed
from chanlab.system.errors import ChanlabError

EVERYONE = "everyone"


@dataclass(frozen=True, eq=False)
class Decision:
    """A row."""

    where: str
    who: str
    rubric: Mapping[str, float]
    adjust: float | None
    score: float | None
    comment: str
    waived: frozenset[tuple[Step, str]]
    choices: tuple[Choice, ...]
    stamp: Stamp | None
    submission: str  # the name of one in the download, which is theirs

    @property
    def is_for_everyone(self) -> bool:
        return folded(self.who) == EVERYONE


def template(assignment: Assignment, everybody: Iterable[Student]) -> bytes:
    header = [*MARKS_COLUMNS[:2], *assignment.rubric, *MARKS_COLUMNS[2:]]
    people = [[EVERYONE, ""], *([one.label, one.name] for one in everybody)]
    return sheets.write([header, *(row + [""] * (len(header) - 2) for row in people)])


def _header_at(rows: Sequence[Row]) -> int | None:
    return next(
        (at for at, row in enumerate(rows) if "student" in map(sheets.title_key, row.cells)), None
    )


def _suggestion(wrong: str, known: Sequence[str]) -> str:
    close = difflib.get_close_matches(wrong.lower(), known, n=1)
    return f"Did you mean `{close[0]}`?" if close else f"There are: {', '.join(known)}."


def _check_header(sheet: Sheet, assignment: Assignment) -> None:
    known = [*MARKS_COLUMNS, *map(sheets.title_key, assignment.rubric)]
    for at, title in enumerate(sheet.header):
        if sheets.title_key(title) not in known and any(row[at] for row in sheet.rows):
            raise ChanlabError(
                f"{sheet.path}: column {at + 1}, `{title}`, is neither one of chanlab's nor under "
                f"[rubric] in the assignment. {_suggestion(title, known)}"
            )


def _points(cell: str, title: str, where: str, most: float, is_signed: bool) -> float | None:
    if not cell:
        return None
    found = re.fullmatch(r"([+\-\u2212\u2013]?)\s*(.*)", cell, re.S)
    assert found
    points, is_negative = sheets.amount(found[2]), found[1] not in "+"
    if points is None or points > most or (is_negative and not is_signed):
        least = f"-{most:g}" if is_signed else "0"
        cure = " Points are the assignment's, not a platform's. For a zero, put 0 in `score`."
        raise ChanlabError(
            f"{where}: `{title}` is `{cell}`. It must be a number of points from {least} to "
            f"{most:g}, or empty.{cure * is_signed}"
        )
    return -points if is_negative else points


def _test(text: str, where: str, assignment: Assignment) -> tuple[Step, str]:
    """From `name`, or `pubsub/3 name`."""
    *targets, name = re.split(r"[\s:]+", text)
    try:
        among = select(assignment.labs, targets)
    except ChanlabError as error:
        raise ChanlabError(f"{where}: in `{text}`: {error} Put commas between tests.") from error
    ids = {step.id for step in among}
    steps = [step for step in assignment.steps if step.id in ids or not targets]
    tests = [(step, test.name) for step in steps for test in step.tests]
    fits = [one for one in tests if one[1].lower() == name.lower()]
    if len(fits) == 1:
        return fits[0]
    if fits:
        forms = listed([f"`{step.short_id} {test}`" for step, test in fits], "or")
        raise ChanlabError(f"{where}: several steps have a test `{name}`. Write {forms}.")
    names = list(dict.fromkeys(test for _, test in tests))
    cure = _suggestion(name, names) if names else "That step is not assigned."
    raise ChanlabError(f"{where}: `{text}` is not a test of this assignment. {cure}")


def _decision(sheet: Sheet, row: Row, stamp: Stamp | None, assignment: Assignment) -> Decision:
    where = sheet.where(row)

    def cell(title: str) -> str:
        return sheets.as_typed(row[sheet.column(sheets.title_key(title))])

    def points(title: str, most: float, is_signed: bool = False) -> float | None:
        return _points(cell(title), title, where, most, is_signed)

    rubric = {item: points(item, most) for item, most in assignment.rubric.items()}
    waived = filter(None, map(str.strip, re.split(r"[,;\n]", cell("waive"))))
    decision = Decision(
        where,
        cell("student"),
        {item: given for item, given in rubric.items() if given is not None},
        points("adjust", assignment.max_score, is_signed=True),
        points("score", assignment.max_score),
        " ".join(cell("comment").split()),
        frozenset(_test(text, where, assignment) for text in waived),
        tuple(Choice(where, cell(key), key == "use") for key in ("use", "ignore") if cell(key)),
        stamp,
        cell("submission"),
    )
    if not decision.who:
        raise ChanlabError(f"{where}, names no student. Fill it in, or write `{EVERYONE}`.")
    if decision.is_for_everyone and (decision.choices or decision.submission):
        raise ChanlabError(f"{where}: `use`, `ignore` and `submission` are for one student.")
    return decision


def read(path: Path, assignment: Assignment) -> list[Decision]:
    """The rows that say anything."""
    sheet = sheets.read(path, _header_at, "CSV with a header that has a column called `student`")
    _check_header(sheet, assignment)
    passive = sheet.columns("student", "name", "note")
    decisions: dict[tuple[str, ...], Decision] = {}
    for row, stamp in zip(sheet.rows, times.stamps(sheet, sheet.column("submitted")), strict=True):
        if any(row[at] for at in range(len(sheet.header)) if at not in passive):
            decision = _decision(sheet, row, stamp, assignment)
            if (earlier := decisions.setdefault(row.cells, decision)) is not decision:
                raise ChanlabError(f"{decision.where}, repeats {earlier.where}. Keep one.")
    return list(decisions.values())


def _reach(decision: Decision, everybody: Sequence[Student]) -> tuple[int, Sequence[Student]]:
    """How particular it is, and whom it is for."""
    if decision.is_for_everyone:
        return 0, everybody
    found = students.called(decision.who, everybody, decision.where)
    if not found:
        raise ChanlabError(f"{decision.where}: {students.not_found(decision.who, everybody)}")
    return 1 if folded(found[0].group) == folded(decision.who) else 2, found


def by_student(
    decisions: Sequence[Decision], everybody: Sequence[Student]
) -> dict[Student, list[Decision]]:
    """Everyone's first, then the group's, then the student's own, so that the last one wins."""
    theirs: dict[Student, list[Decision]] = {one: [] for one in everybody}
    given: dict[tuple[Student, int, str], Decision] = {}
    reaches = [(*_reach(decision, everybody), decision) for decision in decisions]
    for rank, found, decision in sorted(reaches, key=lambda reach: reach[0]):
        once = [*decision.rubric, *["score"] * (decision.score is not None)]
        for student in found:
            theirs[student].append(decision)
            for title in [*once, *["submitted"] * bool(decision.stamp)]:
                if (earlier := given.setdefault((student, rank, title), decision)) is not decision:
                    raise ChanlabError(
                        f"{decision.where}, gives `{title}` for {decision.who} again, after "
                        f"{earlier.where}. Keep one."
                    )
    return theirs
