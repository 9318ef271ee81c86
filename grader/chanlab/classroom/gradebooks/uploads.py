"""Telling a mark that somebody gave in Canvas or Moodle from one that chanlab wrote for it."""

from dataclasses import dataclass, field

from chanlab.classroom.grading.marks import number
from chanlab.classroom.intake import sheets


def as_number(cell: str) -> str:
    """8.00, 8,00 and 8 are the same mark."""
    return number(sheets.amount(cell)) or cell.strip()


@dataclass(frozen=True)
class Uploads:
    written: dict[str, list[str]] = field(default_factory=dict)  # to each cell, the oldest first

    def replaces(self, key: str, there: str, new: str) -> bool:
        """Whether `new` may go in the cell, which holds `there`. If so, it is noted.

        Values from before the one that is there are forgotten: should one of them come back, a
        person put it there."""
        earlier = self.written.get(key, [])
        if there and there not in earlier:
            return False
        kept = earlier[earlier.index(there) :] if there else earlier
        self.written[key] = kept if kept[-1:] == [new] else [*kept, new]
        return True


@dataclass(frozen=True)
class Filled:
    content: bytes
    standing: dict[str, str]  # by the student's label: a mark by hand that differs from chanlab's
    remarks: list[str]
