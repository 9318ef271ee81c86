"""An instructor's own list of students, and of when they submitted."""

from collections.abc import Sequence
from pathlib import Path

from chanlab.classroom.intake import sheets, times
from chanlab.classroom.intake.sheets import Row
from chanlab.classroom.intake.students import Listing
from chanlab.model.errors import ChanlabError

_ALIASES = (
    *("student", "login", "username", "user", "netid", "sis login id"),
    *("email", "e-mail", "email address", "id", "student id", "id number", "sis user id"),
)
_NAMES = ("name", "full name", "student name")
_SURNAMES = ("last name", "surname")
_TIMES = ("submitted", "submitted at", "submission time", "time", "timestamp")
_NEEDS = (
    "CSV with a header that has a column called `student`, `login`, `email`, `id` or `name`, "
    "and `submitted` for times"
)


def _header_at(rows: Sequence[Row]) -> int | None:
    known = {*_ALIASES, *_NAMES, *_SURNAMES}
    return next(
        (at for at, r in enumerate(rows) if known & set(map(sheets.title_key, r.cells))), None
    )


def read(path: Path) -> list[Listing]:
    sheet = sheets.read(path, _header_at, _NEEDS)
    columns = [at for title in _ALIASES for at in sheet.columns(title)]
    whole, time = sheet.column(*_NAMES), sheet.column(*_TIMES)
    first, last = sheet.column("first name"), sheet.column(*_SURNAMES)
    listings = []
    for row, stamp in zip(sheet.rows, times.stamps(sheet, time), strict=True):
        aliases = tuple(row[at] for at in columns if row[at])
        name = row[whole] or f"{row[first]} {row[last]}".strip() or row[sheet.column("student")]
        if not aliases and not name:
            raise ChanlabError(f"{sheet.where(row)}, names no student. Fill it in, or remove it.")
        listings.append(Listing(sheet.where(row), name, aliases, stamp=stamp))
    if not listings:
        raise ChanlabError(f"{path} has a header, but no students.")
    return listings
