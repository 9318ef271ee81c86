"""Canvas's gradebook: reading an export, and writing an import.

The layout is that of lib/gradebook_importer.rb in Canvas's source.
"""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from chanlab.classroom.assign.assignment import Assignment
from chanlab.classroom.assign.names import folded
from chanlab.classroom.gradebooks import gradebook
from chanlab.classroom.gradebooks.gradebook import Grade
from chanlab.classroom.gradebooks.uploads import Filled, Standing, Uploads, as_number
from chanlab.classroom.grading.marks import number
from chanlab.classroom.intake import sheets
from chanlab.classroom.intake.sheets import Row, Sheet
from chanlab.classroom.intake.students import Listing
from chanlab.report.text import listed
from chanlab.system.errors import ChanlabError

_IDENTITY = ("Student", "ID", "SIS User ID", "SIS Login ID", "Section")
_TITLE = re.compile(r"(.*)\s\((\d+)\)", re.S)
_NOT_ASSIGNED = "N/A"
_NEEDS = "the CSV of Canvas's Grades > Export, whose header begins with `Student` and `ID`"


@dataclass(frozen=True)
class Gradebook:
    title: str  # of the column to fill
    most: float
    listings: Sequence[Listing] = ()
    identities: dict[str, list[str]] = field(default_factory=dict)  # the cells of _IDENTITY, by id
    marks: dict[str, str] = field(default_factory=dict)  # that the column holds, by id
    remarks: Sequence[str] = ()
    test_student: str = ""  # the id of the account behind Student View

    def filled(self, assignment: Assignment, grades: Sequence[Grade], uploads: Uploads) -> Filled:
        """An empty cell would erase a grade that is there, so a student with none has no row. Nor
        has one who is excused, or whose mark somebody gave in Canvas."""
        rows = [
            [*_IDENTITY, self.title],
            ["    Points Possible", "", "", "", "", number(self.most)],
        ]
        marks, standing, remarks = self.marks, {}, []
        if uploads.written and not any(marks.values()):
            remarks.append(
                "Canvas's marks for this assignment were not seen. If you have imported or given "
                "any, export the gradebook again and give it with --canvas. Otherwise canvas.csv "
                "replaces them all, with those given by hand."
            )
        for grade in grades:
            user = grade.student.ids.get("canvas", "")
            there, score = marks.get(user, ""), grade.out_of(self.most, assignment)
            if uploads.is_by_hand(user, there):
                if there != score and (score or there != _NOT_ASSIGNED):
                    standing[grade.student.label] = Standing("Canvas", there, self.most)
            elif score and user.isdigit() and uploads.replaces(user, there, score):
                identity = self.identities.get(user, [grade.student.label, user, "", "", ""])
                rows.append([*identity, score])
        return Filled(sheets.write(rows), standing, remarks)


def written(path: Path) -> Uploads:
    """From a canvas.csv that chanlab wrote."""
    rows = sheets.read(path, _header_at, _NEEDS).rows
    return Uploads({row[1]: [row[-1]] for row in rows if row[1]})


def _header_at(rows: Sequence[Row]) -> int | None:
    starts = (tuple(map(sheets.title_key, row.cells[:3])) for row in rows)
    fits = (s[:2] == ("student", "id") or s == ("lastname", "firstname", "id") for s in starts)
    return next((at for at, is_header in enumerate(fits) if is_header), None)


def _column(sheet: Sheet, wanted: str, must_exist: bool) -> int | None:
    plain = (unicodedata.normalize("NFKC", title) for title in sheet.header)
    titles = {at: found for at, title in enumerate(plain) if (found := _TITLE.fullmatch(title))}
    fits = [at for at, t in titles.items() if folded(wanted) in map(folded, (t[0], t[1], t[2]))]
    if len(fits) > 1 or (must_exist and not fits):
        choice = listed([f'"{titles[at][0]}"' for at in fits or titles], "or", most=30)
        raise ChanlabError(
            f"{sheet.path} has {len(fits) or 'no'} assignments called `{wanted}`. "
            f"Give --column one of these: {choice or 'it has none'}."
        )
    return fits[0] if fits else None


def read(path: Path, assignment: Assignment, column: str | None, is_set_there: bool) -> Gradebook:
    """`is_set_there` if the work came from Canvas, which then has a column that may hold marks."""
    sheet = sheets.read(path, _header_at, _NEEDS)
    at = _column(sheet, column or assignment.title, must_exist=bool(column) or is_set_there)
    columns = [sheet.column(sheets.title_key(title)) for title in _IDENTITY]
    most, listings, identities, marks = assignment.max_score, [], {}, {}
    test_student = ""
    for row in sheet.rows:
        name, user, sis, login, section = (row[one] for one in columns)
        name = name if columns[0] is not None else f"{row[0]}, {row[1]}"
        if "points possible" in folded(row[0]):
            if row[at] and sheets.amount(row[at]) is None:
                raise ChanlabError(f"{sheet.where(row)}: `{row[at]}` is not a number of points.")
            most = sheets.amount(row[at]) or most
        elif folded(name) == "student, test" and not sis and re.fullmatch("[0-9a-f]*", login):
            test_student = user  # its login is a hash
        elif user.isdigit():
            aliases = tuple(filter(None, (login, sis, user)))
            listings.append(Listing(sheet.where(row), name, aliases, user))
            identities[user] = [name, user, sis, login, section]
            marks[user] = as_number(row[at])
        elif user or row[0]:
            raise ChanlabError(
                f"{sheet.where(row)}: the ID `{user}` is not a whole number. Export the gradebook "
                "again, and do not save it from a spreadsheet."
            )
    remarks = gradebook.scaling("canvas.csv", most, assignment)
    if at is None:
        remarks.append(
            f"The gradebook has no assignment called `{assignment.title}`, so Canvas will ask "
            "which one canvas.csv is for, and marks given there by hand cannot be kept. --column "
            "names it here."
        )
    title = assignment.title if at is None else sheet.header[at]
    return Gradebook(title, most, listings, identities, marks, remarks, test_student)
