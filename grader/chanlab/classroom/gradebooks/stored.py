"""The JSON files in which one run of `grade` leaves what a later one needs to know of the class.

Users keep these files: a field that is added needs a default, and any other change a new FORMAT.
"""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from chanlab.classroom.intake import students
from chanlab.classroom.intake.students import Listing, Student
from chanlab.course import validation
from chanlab.system.errors import ChanlabError

FORMAT = 1

type Row = dict[str, Any]


def dumps(**content: object) -> bytes:
    return json.dumps({"format": FORMAT, **content}, indent=1, sort_keys=True).encode() + b"\n"


def load(path: Path, *keys: str) -> dict[str, Any]:
    try:
        content = dict(json.loads(path.read_bytes()))
    except ValueError, TypeError:
        content = {}
    validation.check_format(path, content, FORMAT)
    if not content.keys() >= {"format", *keys}:
        raise ChanlabError(f"{path} is damaged, or is not chanlab's. Put back a good copy.")
    return content


def person(student: Student) -> Row:
    """Without Moodle's number for a participant, which is another in each assignment."""
    number = student.ids.get("moodle")
    aliases = [alias for alias in student.aliases if not (number and alias.endswith(number))]
    if student.sent_as and not student.ids:  # ann, who is ann-2 only while there is an Ann
        aliases.append(student.sent_as)
    return {"label": student.label, "name": student.name, "aliases": aliases}


def matched(
    rows: Sequence[Row], everybody: Sequence[Student]
) -> tuple[dict[Student, Row], list[Row]]:
    """Each student's row, and the rows that are nobody's."""
    listings = [
        Listing("", row["name"] or row["label"], (row["label"], *row["aliases"])) for row in rows
    ]
    pairs = students.pairs(everybody, listings, "")
    free = {one.label: one for one in everybody if one not in pairs.values()}
    for at, row in enumerate(rows):  # Ann and ann, whom nothing else tells apart
        if at not in pairs and row["label"] in free:
            pairs[at] = free.pop(row["label"])
    left_over = [row for at, row in enumerate(rows) if at not in pairs]
    return {student: rows[at] for at, student in pairs.items()}, left_over
