"""What lateness costs. Nothing here runs code or reads a clock, so it can be applied again."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

from chanlab.classroom.assign.names import folded
from chanlab.report.text import count

Student = str | Iterable[str]  # a name, or all that one student goes by: name, id, login


@dataclass(frozen=True)
class Penalty:
    percent: float = 0  # of the score that was earned
    days: int = 0
    why: str = ""  # a sentence for the student; empty if there is nothing to say
    doubt: str = ""  # for the instructor: why lateness is not known, which leaves no score
    slip_days: int = 0  # those of `days` that slip days paid for
    slip_days_left: int | None = None  # afterwards
    is_assumed: bool = False  # nobody's time is known, so this one is taken to be on time

    def applied_to(self, score: float) -> float:
        return round(score * (100 - self.percent) / 100, 2)


def stated(moment: datetime) -> str:
    return f"{moment:%Y-%m-%d %H:%M %Z}"


def _names(student: Student) -> set[str]:
    return {folded(name) for name in ([student] if isinstance(student, str) else student)}


@dataclass(frozen=True)
class LatePolicy:
    due: datetime | None = None  # with its time zone, as each extension has
    percent_per_day: float = 0
    grace_minutes: int = 0
    max_percent: float = 100
    max_days: int | None = None  # later work scores 0
    extensions: Mapping[str, datetime] = field(default_factory=dict)  # student: their deadline
    slip_days: int | None = None  # each student's, for the whole term
    max_slip_days: int | None = None  # of those, for this assignment

    def deadline(self, student: Student) -> datetime | None:
        """An extension never brings it forward, even if `due` has since moved past it."""
        names = _names(student)
        own = [moment for name, moment in self.extensions.items() if folded(name) in names]
        return max([self.due, *own]) if self.due else None

    def slip_days_for(self, days_late: int) -> int:
        """How many a student would spend here, who had all of the term's."""
        limits = (days_late, self.slip_days or 0, self.max_slip_days)
        return min(limit for limit in limits if limit is not None)

    def penalty(self, student: Student, submitted: datetime | None, slip_days: int = 0) -> Penalty:
        """A time without a zone is taken to be in the assignment's. `slip_days` are those that
        the student has left."""
        deadline = self.deadline(student)
        if deadline is None:
            return Penalty()
        if submitted is None:
            return Penalty(why="The time of submission is not known, so nothing is deducted.")
        if submitted.tzinfo is None:
            submitted = submitted.replace(tzinfo=deadline.tzinfo)
        days = self._days_late(deadline, submitted)
        if days == 0:
            return Penalty()
        spent = min(slip_days, self.slip_days_for(days))
        percent, cost = self._cost(days - spent)
        cost = f"{count(spent, 'slip day')} used, and {cost}" if spent else cost
        which = "the deadline" if deadline == self.due else "your extended deadline"
        when = stated(submitted.astimezone(deadline.tzinfo))
        why = f"Submitted {when}, {count(days, 'day')} late for {which}, {stated(deadline)}"
        return Penalty(percent, days, f"{why}: {cost}.", slip_days=spent)

    def describe(self) -> str:
        """For the whole class, so it leaves the extensions out."""
        if self.due is None:
            return ""
        words = [f"Due {stated(self.due)}."]
        if self.grace_minutes:
            words += [f"There is a grace period of {count(self.grace_minutes, 'minute')}."]
        if self.slip_days is not None:
            here = "" if self.max_slip_days is None else f", and {self.max_slip_days} at most here"
            words += [
                f"Each student has {count(self.slip_days, 'slip day')} for the whole term{here}. "
                "One pays for a day late, or part of one, and is spent before any penalty."
            ]
        if self.percent_per_day:
            cap = f", up to {self.max_percent:g}%" * (self.max_percent < 100)
            words += [f"Each day late, or part of one, costs {self.percent_per_day:g}%{cap}."]
        if self.max_days is not None:
            late = f"more than {count(self.max_days, 'day')} late" if self.max_days else "late"
            words += [f"Work that is {late} scores 0."]
        return " ".join(words)

    def _days_late(self, deadline: datetime, submitted: datetime) -> int:
        """Days begun, by the clock on the wall, so that summer time costs nobody an hour. A
        deadline lasts to the end of its minute."""
        instant = submitted.astimezone(UTC) - timedelta(minutes=self.grace_minutes)
        wall = instant.astimezone(deadline.tzinfo).replace(second=0, microsecond=0)
        if instant.replace(second=0, microsecond=0) <= deadline:
            return 0
        return max(1, -((deadline - wall) // timedelta(days=1)))

    def _cost(self, days: int) -> tuple[float, str]:
        if self.max_days is not None and days > self.max_days:
            return 100, "too late to score"
        percent = min(round(days * self.percent_per_day, 6), self.max_percent)
        return percent, f"{percent:g}% of the score is deducted" if percent else "no deduction"
