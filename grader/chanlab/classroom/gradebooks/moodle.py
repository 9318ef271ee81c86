"""Moodle's offline grading worksheet, filled in.

Its titles are in the instructor's language, but its order is fixed (mod/assign/gradingtable.php):
identifier, name and the like, status; if anybody has dates of their own, then those of opening, due
date and cut-off; the group; grade, maximum grade, and later the time of submission.
"""

import html
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from itertools import groupby
from pathlib import Path

from chanlab.classroom.assign.assignment import Assignment
from chanlab.classroom.assign.names import folded
from chanlab.classroom.gradebooks import gradebook
from chanlab.classroom.gradebooks.gradebook import Grade
from chanlab.classroom.gradebooks.uploads import Filled, Standing, Uploads, as_number
from chanlab.classroom.grading.marks import number
from chanlab.classroom.intake import sheets, times
from chanlab.classroom.intake.sheets import Row, Sheet
from chanlab.classroom.intake.students import Listing, Student, letters
from chanlab.classroom.intake.times import Stamp
from chanlab.report.text import listed
from chanlab.system import cache
from chanlab.system.errors import ChanlabError

_PARTICIPANT = re.compile(r"\D+(\d+)")
_NEEDS = "Moodle's grading worksheet, whose rows begin like `Participant 123`"
_OURS = "chanlab: "
_FEWEST_COLUMNS = 6
_DRAFT = re.compile(r"[^()]+\([^()]+\)")  # Draft (not submitted), Entwurf (nicht abgegeben)
_LATE = re.compile(r" - ((\d+ (day|hour|min|sec)s? )+)late\b")
_SECONDS = {"day": 86400, "hour": 3600, "min": 60, "sec": 1}


def _participant(row: Row) -> str:
    found = _PARTICIPANT.fullmatch(row[0])
    return found[1] if found else ""


def _comment_key(comment: str) -> str:
    """The same after Moodle has stored it as HTML, and given it back."""
    words = letters(html.unescape(re.sub(r"<[^>]*>", "", comment)))
    return cache.digest([words])[:16] if words else ""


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
                    "download. Download the worksheet of this assignment again."
                )

    def filled(self, assignment: Assignment, grades: Sequence[Grade], uploads: Uploads) -> Filled:
        """With commas and UTF-8, which Moodle's upload expects, however it was saved. A mark or a
        comment that somebody gave in Moodle stays as it is."""
        by_id = {grade.student.ids.get("moodle"): grade for grade in grades}
        comments = self.sheet.column("feedback comments")
        rows, standing, capped = [list(self.sheet.header)], {}, []
        for row in self.sheet.rows:
            cells, participant = [row[0], *row.cells[1:]], _participant(row)
            rows.append(cells)
            grade = by_id[participant]
            there, score = as_number(row[self.grade]), grade.out_of(self.most, assignment)
            if score and float(score) > self.most:  # Moodle would skip it
                score = number(self.most)
                capped.append(grade.student.label)
            if uploads.is_by_hand(participant, there):
                if there != score:
                    standing[grade.student.label] = Standing("Moodle", there, self.most)
            elif score and uploads.replaces(participant, there, score):
                cells[self.grade] = score
                ours = _OURS + html.escape(grade.summary, quote=False)
                old, new = _comment_key(row[comments]), _comment_key(ours)
                if comments is not None and uploads.replaces(f"{participant} comment", old, new):
                    cells[comments] = ours
        remark = f"Moodle takes no grade above its maximum, so {listed(capped)} got that."
        return Filled(sheets.write(rows), standing, [remark] * bool(capped))


def written(path: Path, unscored: Collection[str]) -> Uploads:
    """From a moodle.csv that chanlab wrote. For those in `unscored`, it has Moodle's own mark.
    They are given by name, or as `Name (number)` where two students have one name."""
    sheet = sheets.read(path, _header_at, _NEEDS)
    grade, comments = _grade_column(sheet), sheet.column("feedback comments")
    uploads = Uploads()
    for row in sheet.rows:
        number = f" ({_participant(row)})"
        has_score = not any(one in (row[0], row[1]) or one.endswith(number) for one in unscored)
        if row[grade] and has_score:
            uploads.written[_participant(row)] = [as_number(row[grade])]
        if row[comments].startswith(_OURS):
            uploads.written[f"{_participant(row)} comment"] = [_comment_key(row[comments])]
    return uploads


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


def _grade_column(sheet: Sheet) -> int:
    return (*sheet.columns("grade"), _maximum(sheet) - 1)[0]


def _due_column(sheet: Sheet, grade: int) -> int | None:
    """The middle one of the three columns of dates, any of which may be empty."""
    if sheet.columns("grade"):
        return sheet.column("due date")

    def holds_dates(at: int) -> bool:
        cells = (row[at] for row in sheet.rows if row[at].strip("-"))
        return all(times.is_like_a_time(cell) and " - " not in cell for cell in cells)

    for is_dates, run in groupby(range(2, grade), holds_dates):
        columns = list(run)
        if is_dates and any(row[at].strip("-") for row in sheet.rows for at in columns):
            if len(columns) == 2:
                raise ChanlabError(
                    f"{sheet.path} has two columns of dates before the grade, where Moodle writes "
                    "three. Download it again, and remove no column."
                )
            return columns[len(columns) > 1]
    return None


def _extension(sheet: Sheet, row: Row, grade: int) -> Stamp | None:
    """The status ends with it, in any language: `Submitted - Extension granted until: Friday...`"""
    for at in range(1, grade):
        _, dash, last = row[at].rpartition(" - ")
        if times.is_like_a_time(last) and (dash or at == sheet.column("status")):
            return Stamp(
                re.split(r"(?<!\d)[:\uff1a]", last)[-1].strip(), sheet.place(row), is_moodles=True
            )
    return None


def _status_column(sheet: Sheet, grade: int, group: int | None) -> int | None:
    """In another language, it is the last before the grade that has words in every row."""

    def holds_words(at: int) -> bool:
        cells = (row[at].partition(" - ")[0] for row in sheet.rows)
        return all(letters(cell) and not times.is_like_a_time(cell) for cell in cells)

    fits = (at for at in range(grade - 1, 0, -1) if at != group and holds_words(at))
    return sheet.column("status") if sheet.columns("grade") else next(fits, None)


def _draft(status: str) -> str:
    """The download holds drafts too. Only their status has a part in brackets."""
    first = status.partition(" - ")[0]
    return first if _DRAFT.fullmatch(folded(first)) else ""


def _late_by(status: str) -> tuple[timedelta, timedelta] | None:
    """From `Submitted for grading - 2 days 3 hours late`, which leaves out the smaller units."""
    if not (found := _LATE.search(status)):
        return None
    parts = [(int(n), _SECONDS[unit]) for n, unit in re.findall(r"(\d+) (\w+?)s? ", found[1])]
    least = timedelta(seconds=sum(n * unit for n, unit in parts))
    return least, least + timedelta(seconds=parts[-1][1])


def _group_column(sheet: Sheet, grade: int, students: Sequence[Student]) -> int | None:
    """In another language, it is the one that has the names of the download's folders."""
    if sheet.columns("grade"):
        return sheet.column("group")
    labels = {letters(one.label) for one in students if "moodle" in one.ids}
    fits = (at for at in range(2, grade) if labels & {letters(row[at]) for row in sheet.rows})
    return next(fits, None)


def read(path: Path, assignment: Assignment, students: Sequence[Student]) -> Worksheet:
    """`students` are those of the download."""
    sheet = sheets.read(path, _header_at, _NEEDS)
    for row in sheet.rows:
        if not _participant(row):
            raise ChanlabError(f"{sheet.where(row)}: `{row[0]}` is not like `Participant 123`.")
    maximum = _maximum(sheet)
    grade, time = _grade_column(sheet), _time_column(sheet, maximum)
    dues = times.stamps(sheet, _due_column(sheet, grade))
    group = _group_column(sheet, grade, students)
    status = _status_column(sheet, grade, group)
    extensions = [_extension(sheet, row, grade) for row in sheet.rows]
    sent = {letters(one.label) for one in students}
    fields = range(2, grade - 1)  # between the name and the status; blind marking has neither
    known = sheet.columns("username", "id number")
    listings = [
        Listing(
            sheet.where(row),
            row[1] if grade > 2 and sheet.column("status") != 1 else "",
            (*(row[at] for at in fields if row[at] and ("@" in row[at] or at in known)), row[0]),
            _participant(row),
            stamp
            and replace(stamp, is_moodles=True, late_by=None if own else _late_by(row[status])),
            due and replace(due, is_moodles=True),
            own,
            row[group] if letters(row[group]) in sent else "",  # "Default group" is no group
            _draft(row[status]),
        )
        for row, stamp, due, own in zip(
            sheet.rows, times.stamps(sheet, time), dues, extensions, strict=True
        )
    ]
    most = sheets.amount(sheet.rows[0][maximum]) or 0
    return Worksheet(
        sheet, grade, most, listings, gradebook.scaling("moodle.csv", most, assignment)
    )
