"""The term's record of slip days, which each `grade` of an assignment that has them updates.

It holds the days that each student needed, whether or not they had that many left. So a regrade
of one assignment never makes another's entry wrong, and a balance is a plain subtraction.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from chanlab.classroom.assign.assignment import Assignment
from chanlab.classroom.assign.lateness import Penalty
from chanlab.classroom.gradebooks import stored
from chanlab.classroom.intake.students import Student
from chanlab.report.text import listed, short_paths
from chanlab.system import files
from chanlab.system.errors import ChanlabError


@dataclass(frozen=True)
class Balance:
    """The slip days that a student has before this assignment."""

    least: int
    most: int
    doubt: str = ""  # why those differ

    @property
    def known(self) -> int | None:
        return self.most if self.least == self.most else None


def _entries(path: Path) -> dict[str, Any]:
    """By title: its `steps`, its `due`, and its `students`, whose `days` are None if unknown."""
    return dict(stored.load(path, "assignments")["assignments"]) if path.exists() else {}


class Ledger:
    def __init__(self, path: Path, assignment: Assignment, former_title: str | None) -> None:
        """`former_title` is that under which this assignment was last graded."""
        self._path, self._assignment = path, assignment
        self._own = {assignment.title, former_title}
        self._steps = [step.id for step in assignment.steps]
        entries = _entries(path)
        namesake = entries.get(assignment.title, {}).get("steps", self._steps)
        if namesake != self._steps and former_title != assignment.title:
            raise ChanlabError(
                f"{path} has another assignment called `{assignment.title}`, with other steps. "
                "Give each of the term's assignments a title of its own."
            )
        self._earlier: dict[str, Any] = {}
        self._later: list[str] = []
        for title, entry in entries.items():
            if title in self._own:
                continue
            if (datetime.fromisoformat(entry["due"]), title) < (assignment.due, assignment.title):
                self._earlier[title] = entry
            else:
                self._later.append(title)

    @property
    def remark(self) -> str:
        counted = listed(list(self._earlier), most=50) or "no earlier assignment"
        return f"Slip days are counted from {counted}, as {self._path.name} has them."

    def balances(self, everybody: Sequence[Student]) -> dict[Student, Balance]:
        spent, doubts = dict.fromkeys(everybody, 0), {}
        for title, entry in self._earlier.items():
            theirs, left_over = stored.matched(entry["students"], everybody)
            unmatched = [row["label"] for row in left_over if row["days"] != 0]
            for one in everybody:
                if one in theirs and theirs[one]["days"] is None:
                    doubts[one] = f"Their lateness in {title} is not settled. Settle that first."
                elif one in theirs:
                    spent[one] += theirs[one]["days"]
                elif unmatched:
                    doubts[one] = (
                        f"They are not found in {title}, where {listed(unmatched)} used slip days "
                        "and may be the same person. Grade both with a list that has them."
                    )
        left = {one: max(0, (self._assignment.late.slip_days or 0) - spent[one]) for one in spent}
        return {
            one: Balance(0 if one in doubts else days, days, doubts.get(one, ""))
            for one, days in left.items()
        }

    def _needed(self, penalty: Penalty) -> int | None:
        return None if penalty.doubt else self._assignment.late.slip_days_for(penalty.days)

    def save(self, penalties: Mapping[Student, Penalty]) -> Iterator[str]:
        """Yields remarks. The rows of students who are not here stay: a class may be graded a
        section at a time."""
        assert self._assignment.due
        with files.locked(self._path.with_name(f".{self._path.name}")):
            entries = _entries(self._path)
            before = [row for t in self._own if t in entries for row in entries.pop(t)["students"]]
            theirs, others = stored.matched(before, list(penalties))
            days = {one: self._needed(penalty) for one, penalty in penalties.items()}
            entries[self._assignment.title] = {
                "steps": self._steps,
                "due": self._assignment.due.isoformat(),
                "students": [*(stored.person(one) | {"days": days[one]} for one in days), *others],
            }
            files.write_whole(self._path, stored.dumps(assignments=entries))
        changed = [one.label for one in days if days[one] != theirs.get(one, {}).get("days", 0)]
        if changed and self._later:
            yield (
                f"The slip days of {listed(changed)} changed in {short_paths(str(self._path))}. "
                f"Grade {listed(self._later, most=50)} again."
            )
