"""Telling a mark that somebody gave in Canvas or Moodle from one that chanlab wrote for it."""

from dataclasses import dataclass, field

from chanlab.classroom.grading.marks import number
from chanlab.classroom.intake import sheets
from chanlab.report.text import harmless


def as_number(cell: str) -> str:
    """8.00, 8,00 and 8 are the same mark."""
    return number(sheets.amount(cell)) or cell.strip()


@dataclass(frozen=True)
class Uploads:
    written: dict[str, list[str]] = field(default_factory=dict)  # to each cell, the oldest first

    def is_by_hand(self, key: str, there: str) -> bool:
        """Whether a person gave `there`, which the cell holds."""
        return bool(there) and there not in self.written.get(key, [])

    def replaces(self, key: str, there: str, new: str) -> bool:
        """Whether `new` may go in the cell, which holds `there`. If so, it is noted.

        Values from before the one that is there are forgotten: should one of them come back, a
        person put it there."""
        if self.is_by_hand(key, there):
            return False
        earlier = self.written.get(key, [])
        kept = earlier[earlier.index(there) :] if there else earlier
        self.written[key] = kept if kept[-1:] == [new] else [*kept, new]
        return True


@dataclass(frozen=True)
class Standing:
    """A mark by hand that differs from chanlab's score, or where chanlab has none."""

    platform: str
    mark: str
    most: float  # the platform's

    def sentence(self, score: float | None, max_score: float) -> str:
        scale = f"/{number(self.most)}" * (sheets.amount(self.mark) is not None)
        said = (
            f"{self.platform} has {harmless(self.mark)}{scale}, which was given there and stands."
        )
        ours = f" chanlab's score is {number(score)}/{number(max_score)}."
        return said + ours * (score is not None)


@dataclass(frozen=True)
class Filled:
    content: bytes
    standing: dict[str, Standing]  # by the student's label
    remarks: list[str]
