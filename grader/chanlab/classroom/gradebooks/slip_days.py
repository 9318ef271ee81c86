"""The term's record of slip days, which each `grade` of an assignment that has them updates.

It holds the days that each student needed, whether or not they had that many left. So a regrade
of one assignment never makes another's entry wrong, and a balance is a plain subtraction.

Each row names the --out that wrote it. Only a run into that folder, with the student's work in it,
changes the row unasked.
"""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, Literal

from chanlab.classroom.assign.assignment import Assignment
from chanlab.classroom.assign.lateness import Penalty
from chanlab.classroom.gradebooks import stored
from chanlab.classroom.intake.students import Student
from chanlab.report.text import listed, short_paths
from chanlab.system import files
from chanlab.system.errors import ChanlabError

type Choice = Literal["keep", "replace"]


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
    def __init__(
        self,
        path: Path,
        assignment: Assignment,
        former_title: str | None,
        out: Path,
        choice: Choice | None,
    ) -> None:
        """`former_title` is that under which this assignment was last graded into `out`."""
        self._path, self._assignment, self._choice = path, assignment, choice
        self._out = os.path.relpath(out.resolve(), path.resolve().parent)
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
        if penalty.doubt or penalty.is_assumed:
            return None
        return self._assignment.late.slip_days_for(penalty.days)

    def _recorded(self, entries: Mapping[str, Any]) -> list[stored.Row]:
        rows = (
            row for title in entries if title in self._own for row in entries[title]["students"]
        )
        return [{"out": self._out} | row for row in rows]

    def check(self, penalties: Mapping[Student, Penalty]) -> None:
        """Refuses a run that would change the record, and may not be the one that counts."""
        if self._choice:
            return
        theirs, _ = stored.matched(self._recorded(_entries(self._path)), list(penalties))
        changed = [
            one for one, row in theirs.items() if row["days"] != self._needed(penalties[one])
        ]
        if foreign := [one for one in changed if theirs[one]["out"] != self._out]:
            who, why = foreign, f"were counted by the run into {theirs[foreign[0]]['out']}"
        elif absent := [one for one in changed if not one.sent]:
            who, why = absent, "were counted for work that is not among these submissions"
        else:
            return
        raise ChanlabError(
            f"This run would change the slip days of {listed([one.label for one in who])} in "
            f"{self._path}, which {why}. Later assignments depend on them. If this run is only a "
            "trial, add `--slip-record keep`. If it is the one that counts, add `--slip-record "
            "replace`."
        )

    def save(self, penalties: Mapping[Student, Penalty]) -> Iterator[str]:
        """Yields remarks. The rows of students who are not here stay: a class may be graded a
        section at a time."""
        assert self._assignment.due
        if self._choice == "keep":
            yield f"{self._path.name} is unchanged, so this run's slip days do not count."
            return
        with files.locked(self._path.with_name(f".{self._path.name}")):
            self.check(penalties)  # again, since another run may have saved meanwhile
            entries = _entries(self._path)
            theirs, others = stored.matched(self._recorded(entries), list(penalties))
            days = {one: self._needed(penalty) for one, penalty in penalties.items()}
            rows = [
                theirs[one]
                if one in theirs and theirs[one]["out"] != self._out and not self._choice
                else stored.person(one) | {"days": days[one], "out": self._out}
                for one in days
            ]
            if all(row["out"] != self._out for row in rows):
                return
            entries = {title: one for title, one in entries.items() if title not in self._own}
            entries[self._assignment.title] = {
                "steps": self._steps,
                "due": self._assignment.due.isoformat(),
                "students": [*rows, *others],
            }
            files.write_whole(self._path, stored.dumps(assignments=entries))
        changed = [one.label for one in days if days[one] != theirs.get(one, {}).get("days", 0)]
        if changed and self._later:
            yield (
                f"The slip days of {listed(changed)} changed in {short_paths(str(self._path))}. "
                f"Grade {listed(self._later, most=50)} again."
            )
