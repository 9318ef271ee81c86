"""Moodle's offline grading worksheet, filled in.

Its titles are in the instructor's language, but its order is fixed (mod/assign/gradingtable.php):
identifier, name and the like, status, grade, maximum grade, and later the time of submission.
"""

import html
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from chanlab.classroom.assign.assignment import Assignment
from chanlab.classroom.assign.names import folded
from chanlab.classroom.gradebooks import gradebook
from chanlab.classroom.gradebooks.gradebook import Grade
from chanlab.classroom.intake import sheets, times
from chanlab.classroom.intake.sheets import Row, Sheet
from chanlab.classroom.intake.students import Listing, Student
from chanlab.model.errors import ChanlabError

_PARTICIPANT = re.compile(r"\D+(\d+)")
_NEEDS = "Moodle's grading worksheet, whose rows begin like `Participant 123`"
_OURS = "chanlab: "  # begins a comment that may be replaced
_FEWEST_COLUMNS = 6


def _participant(row: Row) -> str:
    found = _PARTICIPANT.fullmatch(row[0])
    return found[1] if found else ""


@dataclass(frozen=True)
class Worksheet:
    sheet: Sheet
    grade: int  # a column
    most: float
    listings: Sequence[Listing]
    remarks: Sequence[str]

    def check_names(self, students: Sequence[Student]) -> None:
        """A group's folder has the group's number, which may also be some participant's."""
        labels = {one.ids["moodle"]: folded(one.label) for one in students if "moodle" in one.ids}
        is_blind = len(set(labels.values())) == 1 < len(labels)  # all are called Participant
        for row in () if is_blind else self.listings:
            words, label = re.findall(r"\w+", folded(row.name)), labels.get(row.id)
            if words and label and not any(word in label for word in words):
                raise ChanlabError(
                    f"{row.where}: number {row.id} is {row.name} there, but `{label}` in the "
                    "download. If these are group submissions, grade them without --moodle."
                )

    def filled(self, assignment: Assignment, grades: Sequence[Grade]) -> bytes:
        """With commas and UTF-8, which Moodle's upload expects, however it was saved."""
        by_id = {grade.student.ids.get("moodle"): grade for grade in grades}
        comments = self.sheet.column("feedback comments")
        rows = [list(self.sheet.header)]
        for row in self.sheet.rows:
            cells = [row[0], *row.cells[1:]]
            grade = by_id[_participant(row)]
            if grade.score is not None:
                cells[self.grade] = grade.out_of(self.most, assignment)
                if comments is not None and (not row[comments] or row[comments].startswith(_OURS)):
                    cells[comments] = _OURS + html.escape(grade.summary, quote=False)
            rows.append(cells)
        return sheets.write(rows)


def _header_at(rows: Sequence[Row]) -> int | None:
    def is_full(row: Row) -> bool:
        return sum(bool(cell.strip()) for cell in row.cells) >= _FEWEST_COLUMNS

    first = next((at for at, row in enumerate(rows) if is_full(row)), len(rows))
    return first if any(map(_participant, rows[first + 1 : first + 2])) else None


def _maximum(sheet: Sheet) -> int:
    """The last column with one number all the way down."""
    for at in sheet.columns("maximum grade") or range(len(sheet.header) - 1, 1, -1):
        amounts = {sheets.amount(row[at]) for row in sheet.rows}
        if len(amounts) == 1 and all(amounts):
            return at
    raise ChanlabError(
        f"{sheet.path} has no maximum grade that is one number for all. In the assignment's "
        "settings, set the grade's type to Point, and download the worksheet again."
    )


def _time_column(sheet: Sheet, maximum: int) -> int | None:
    def holds_times(at: int) -> bool:
        return all(row[at] == "-" or re.search(r"\d\D{1,3}\d\d", row[at]) for row in sheet.rows)

    later = list(filter(holds_times, range(maximum + 1, len(sheet.header))))
    return (*sheet.columns("last modified (submission)"), *later[:-1], None)[0]  # last: of grading


def read(path: Path, assignment: Assignment) -> Worksheet:
    sheet = sheets.read(path, _header_at, _NEEDS)
    for row in sheet.rows:
        if not _participant(row):
            raise ChanlabError(f"{sheet.where(row)}: `{row[0]}` is not like `Participant 123`.")
    maximum = _maximum(sheet)
    grade, time = (*sheet.columns("grade"), maximum - 1)[0], _time_column(sheet, maximum)
    fields = range(2, grade - 1)  # between the name and the status; blind marking has neither
    known = sheet.columns("username", "id number")
    listings = [
        Listing(
            sheet.where(row),
            row[1] if grade > 2 and sheet.column("status") != 1 else "",
            (*(row[at] for at in fields if row[at] and ("@" in row[at] or at in known)), row[0]),
            _participant(row),
            stamp,
        )
        for row, stamp in zip(sheet.rows, times.stamps(sheet, time), strict=True)
    ]
    most = sheets.amount(sheet.rows[0][maximum]) or 0
    return Worksheet(
        sheet, grade, most, listings, gradebook.scaling("moodle.csv", most, assignment)
    )
