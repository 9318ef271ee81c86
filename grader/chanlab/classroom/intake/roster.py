"""An instructor's own lists: of students and when they submitted, and of their groups."""

from collections.abc import Sequence
from pathlib import Path

from chanlab.classroom.intake import sheets, times
from chanlab.classroom.intake.sheets import Row, Sheet
from chanlab.classroom.intake.students import Listing, letters
from chanlab.system.errors import ChanlabError

_ALIASES = (
    *("student", "login", "username", "user", "netid", "sis login id", "login id"),
    *("email", "e-mail", "email address", "id", "student id", "id number", "sis user id"),
    *("canvas user id", "user id"),
)
_NAMES = ("name", "full name", "student name")
_SURNAMES = ("last name", "surname")
_TIMES = (
    *("submitted", "submitted at", "submitted on", "submission time", "submission date"),
    *("time", "timestamp"),
)
_GROUPS = ("group", "group name", "team", "team name")
_NEEDS = "CSV with a header that has a column called `student`, `login`, `email`, `id` or `name`"


def _header_at(rows: Sequence[Row]) -> int | None:
    known = {*_ALIASES, *_NAMES, *_SURNAMES}
    return next(
        (at for at, r in enumerate(rows) if known & set(map(sheets.title_key, r.cells))), None
    )


def _listings(sheet: Sheet, time: int | None, group: int | None) -> list[Listing]:
    columns = [at for title in _ALIASES for at in sheet.columns(title)]
    whole = sheet.column(*_NAMES)
    first, last = sheet.column("first name"), sheet.column(*_SURNAMES)
    listings = []
    for row, stamp in zip(sheet.rows, times.stamps(sheet, time), strict=True):
        aliases = tuple(dict.fromkeys(row[at] for at in columns if row[at]))
        name = row[whole] or f"{row[first]} {row[last]}".strip() or row[sheet.column("student")]
        if not letters("".join([*aliases, name])):
            raise ChanlabError(f"{sheet.where(row)}, names no student. Fill it in, or remove it.")
        listings.append(Listing(sheet.where(row), name, aliases, stamp=stamp, group=row[group]))
    if not listings:
        raise ChanlabError(f"{sheet.path} has a header, but no students.")
    return listings


def read(path: Path, wants_times: bool) -> list[Listing]:
    """A `group` column is not read here, since it is as likely to mean a tutorial group."""
    sheet = sheets.read(path, _header_at, f"{_NEEDS}, and `submitted` for times")
    time = sheet.column(*_TIMES)
    for at, title in enumerate(sheet.header if wants_times and time is None else ()):
        if any(times.is_like_a_time(row[at]) for row in sheet.rows):
            raise ChanlabError(
                f"{path} has times in its column `{title}`. If they are those of submission, call "
                "it `submitted`. If not, remove it."
            )
    return _listings(sheet, time, None)


def read_groups(path: Path) -> list[Listing]:
    needs = f"{_NEEDS}, and one called `group`"
    sheet = sheets.read(path, _header_at, needs)
    if (group := sheet.column(*_GROUPS)) is None:
        raise ChanlabError(f"{path} must be {needs}.")
    return _listings(sheet, None, group)
