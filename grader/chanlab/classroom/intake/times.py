"""When work was submitted. A file's own date is the student's to set, so it is never used."""

import re
from dataclasses import replace
from datetime import datetime, timedelta

from dateutil import parser

from chanlab.classroom.assign.lateness import LatePolicy, Penalty
from chanlab.classroom.intake.sheets import Sheet
from chanlab.classroom.intake.students import Stamp, Student
from chanlab.model.errors import ChanlabError

_IN_FIGURES = re.compile(r"(?<![\d:./-])(\d\d?)([./-])(\d\d?)\2(\d{4}|\d\d)(?!\d)")


def stamps(sheet: Sheet, column: int | None) -> list[Stamp | None]:
    """One for each row. A spreadsheet writes a whole column in one order, so a 3/15/2027 in it
    shows that 3/5/2027 is in March."""
    dates = [found for row in sheet.rows if (found := _IN_FIGURES.search(row[column]))]
    days_first = any(int(date[1]) > 12 and len(date[4]) == 4 for date in dates)  # 27 may be a year
    months_first = any(int(date[3]) > 12 >= int(date[1]) for date in dates)
    is_mixed = months_first and any(int(date[1]) > 12 for date in dates)
    order = days_first if days_first != months_first and not is_mixed else None
    return [
        Stamp(row[column], sheet.where(row), order) if row[column].strip("-") else None
        for row in sheet.rows
    ]


def _readings(stamp: Stamp) -> set[datetime]:
    """Several, if the day could be the month, or if a part is missing."""
    text = stamp.text
    orders = [False] if re.match(r"\d{4}", text) else [False, True]
    if stamp.day_first is not None and _IN_FIGURES.search(text):
        orders = [stamp.day_first]
    return {
        parser.parse(text, default=default, dayfirst=order, tzinfos=_zone)
        for order in orders
        for default in (datetime(2000, 1, 1, 0, 0), datetime(2001, 3, 2, 1, 0))
    }


def _zone(name: str | None, offset: int | None) -> int | None:
    """Only an offset is taken. CST, for one, is three different zones."""
    if name and offset is None:
        raise ValueError(name)
    return offset


def parse(stamp: Stamp) -> datetime:
    try:
        moment, *others = _readings(stamp)
    except ValueError, OverflowError:
        problem = "cannot be read as a time"
    else:
        if not others and 1970 < moment.year < 9000:
            return moment
        problem = "lacks its year or its hour, or its day could be its month"
    raise ChanlabError(
        f"{stamp.where}: `{stamp.text}` {problem}. Write it as 2027-03-05 23:59: in a "
        "spreadsheet, give the column the custom format yyyy-mm-dd hh:mm before you save. For a "
        "Moodle worksheet, download it in English and do not save it from a spreadsheet."
    )


def penalty(student: Student, policy: LatePolicy) -> Penalty:
    names = student.goes_by
    deadline = policy.deadline(names)
    if deadline is None or not student.sent:
        return Penalty()
    if student.stamp:
        return policy.penalty(names, parse(student.stamp))
    if not student.marked_late:
        return Penalty()
    marked = "Canvas marks this as late, without saying how late"
    if policy.grace_minutes or deadline != policy.due:
        excuse = "the grace period" if deadline == policy.due else "your extension"
        return Penalty(why=f"{marked}. It may be within {excuse}, so nothing is deducted.")
    least = policy.penalty(names, deadline + timedelta(minutes=1))
    return replace(least, why=f"{marked}. It counts as one day: {least.percent:g}% is deducted.")
