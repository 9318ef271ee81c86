"""How late each student is. Where that is not certain and it matters, there is no score.

A file's own date is the student's to set, so it is never used.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta, tzinfo

from chanlab.classroom.assign.lateness import LatePolicy, Penalty, stated
from chanlab.classroom.assign.names import folded
from chanlab.classroom.gradebooks.slip_days import Balance, Ledger
from chanlab.classroom.intake import students, times
from chanlab.classroom.intake.students import Student
from chanlab.classroom.intake.times import Stamp
from chanlab.report.text import count, listed
from chanlab.system.errors import ChanlabError

_ON_TIME = "on time"
_CURE = f"In the file of --marks, set `submitted` to the time, or to `{_ON_TIME}`."
_LONG_AFTER = timedelta(days=1000)


class _UnknownError(Exception):
    """The message tells the instructor why, and what to do."""


@dataclass(frozen=True)
class _Calendar:
    policy: LatePolicy
    due: datetime
    order: str | None
    expects_times: bool  # a list has them, so the lack of one is a gap and not a choice
    extensions: dict[Student, list[datetime]]
    moodle_zone: tzinfo

    def readings(self, stamp: Stamp) -> list[datetime]:
        due = self.due.astimezone(self.moodle_zone) if stamp.is_moodles else self.due
        try:
            return times.readings(stamp, due, self.order)
        except times.UnreadableError as error:
            raise _UnknownError(
                f"{stamp.where}: `{stamp.text}` {error}. Write it like 2027-03-05 23:59."
            ) from error

    def moment(self, stamp: Stamp) -> datetime:
        first, *others = self.readings(stamp)
        if others:
            raise _UnknownError(_ambiguous(stamp, [first, *others]))
        return first.astimezone(self.due.tzinfo)

    def policy_for(self, student: Student, has_earlier_dates: bool) -> LatePolicy:
        """With the latest deadline of anybody in their group as the only extension."""
        team = student.team or [student]
        dates = [self.moment(one.due) if one.due else self.due for one in team]
        due = min(self.due, max(dates)) if has_earlier_dates else self.due
        dates = [moment for moment in dates if moment > self.due]
        dates += [self.moment(one.extension) for one in team if one.extension]
        dates += [moment for one in team for moment in self.extensions.get(one, ())]
        return replace(self.policy, due=due, extensions={student.label: max([due, *dates])})

    def penalty(self, student: Student, policy: LatePolicy, slip_days: int) -> Penalty:
        def at(moment: datetime) -> Penalty:
            return policy.penalty(student.label, moment, slip_days)

        def agree(moments: Sequence[datetime]) -> bool:
            """Days also matter where they are taken from the term's slip days."""
            found = list(map(at, moments))
            return len({(one.percent, policy.slip_days_for(one.days)) for one in found}) == 1

        deadline = policy.deadline(student.label)
        assert deadline
        never = deadline + _LONG_AFTER
        if student.stamps:
            each = {
                stamp: [deadline] if folded(stamp.text) == _ON_TIME else self.readings(stamp)
                for stamp in student.stamps
            }
            moments = sorted(moment for found in each.values() for moment in found)
            if agree(moments):
                found = at(moments[0])
                text = stated(moments[0].astimezone(deadline.tzinfo))
                typed = student.stamps[0].text
                return replace(found, why=found.why.replace(text, typed)) if moments[1:] else found
            for stamp, found_at in each.items():
                if not agree(found_at):
                    raise _UnknownError(_ambiguous(stamp, found_at))
            raise _UnknownError(f"The group's members submitted at different times. {_CURE}")
        if student.marked_late:
            may_be_excused = bool(policy.grace_minutes) or deadline != self.due
            least = deadline if may_be_excused else deadline + timedelta(minutes=1)
            if not agree([least, never]):
                raise _UnknownError(f"Canvas marks it as late, but not how late. {_CURE}")
            percent = at(least).percent
            why = f"Canvas marks this as late: {percent:g}% of the score is deducted."
            return Penalty(percent, why=why * bool(percent))
        if student.marked_late is None and not agree([deadline, never]):
            if self.expects_times:
                raise _UnknownError(f"No list says when it was submitted. {_CURE}")
            return Penalty(is_assumed=datetime.now(UTC) > deadline)
        return at(deadline)


def _ambiguous(stamp: Stamp, moments: Sequence[datetime]) -> str:
    could_be = listed(list(map(stated, moments)), "or")
    if moments[0].date() == moments[-1].date():
        return f"{stamp.where}: `{stamp.text}` has no time of day. Write it like 2027-03-05 23:59."
    return (
        f"{stamp.where}: the order of day, month and year in `{stamp.text}` is ambiguous: it could "
        f"be {could_be}. Give --date-order dmy, mdy or ymd."
    )


def _with_slip_days(
    calendar: _Calendar, student: Student, policy: LatePolicy, balance: Balance
) -> Penalty:
    least, most = (calendar.penalty(student, policy, n) for n in (balance.least, balance.most))
    if least.slip_days != most.slip_days:
        raise _UnknownError(balance.doubt)
    if policy.slip_days is None or balance.least != balance.most:
        return least
    left = balance.most - least.slip_days
    why = f"{least.why} {count(left, 'slip day')} left.".strip()
    return replace(least, why=why, slip_days_left=left)


def _in_any_zone(
    calendars: Sequence[tuple[_Calendar, set[datetime]]], student: Student, balance: Balance
) -> Penalty:
    """There is a calendar, with the worksheet's due dates, for each zone that those could be in."""
    each = (
        _with_slip_days(one, student, one.policy_for(student, one.due in dates), balance)
        for one, dates in calendars
    )
    found, policy = next(each), calendars[0][0].policy
    for other in each:
        if len({(one.percent, policy.slip_days_for(one.days)) for one in (found, other)}) > 1:
            raise _UnknownError(
                "What it costs depends on the time zone of the worksheet, which Moodle's deadline "
                "does not settle. Give the zone of your Moodle profile with --moodle-zone."
            )
        if other.why != found.why:
            found = replace(found, why=re.sub(r"\d{4}-\d\d-\d\d [^,]*, ", "", found.why, count=1))
    return found


def _unsubmitted(student: Student) -> Penalty:
    return Penalty(
        why=f"Moodle has this work as `{student.draft}`.",
        doubt=f"Decide whether it counts. {_CURE} To refuse it, also put 0 in `score`.",
    )


def _moodle_dates(calendar: _Calendar, everybody: Sequence[Student]) -> set[datetime]:
    dates = set()
    for stamp in {one.due.text: one.due for one in everybody if one.due}.values():
        with suppress(_UnknownError):  # it is reported for each student whom it concerns
            dates.add(calendar.moment(stamp))
    return dates


def with_moodle_dates(
    policy: LatePolicy, everybody: Sequence[Student], order: str | None, zones: Sequence[tzinfo]
) -> LatePolicy:
    """With an extension for each later date that Moodle gives, to tell when the last one ends."""
    if policy.due is None:
        return policy
    calendars = [_Calendar(policy, policy.due, order, False, {}, zone) for zone in zones]
    extensions = dict(policy.extensions)
    stamps = {stamp.text: stamp for one in everybody for stamp in (one.due, one.extension) if stamp}
    for text, stamp in stamps.items():
        with suppress(_UnknownError):
            latest = max(max(calendar.readings(stamp)) for calendar in calendars)
            extensions[text] = latest.astimezone(policy.due.tzinfo)
    return replace(policy, extensions=extensions)


def penalties(
    policy: LatePolicy,
    everybody: Sequence[Student],
    ledger: Ledger | None,
    order: str | None,
    expects_times: bool,
    zones: Sequence[tzinfo],
) -> tuple[dict[Student, Penalty], list[str]]:
    """Each student's, and remarks. `zones` are those that a Moodle worksheet could be in."""
    drafts = {one: _unsubmitted(one) for one in everybody if one.sent and one.draft}
    if policy.due is None:
        return dict.fromkeys(everybody, Penalty()) | drafts, []
    extensions: dict[Student, list[datetime]] = {}
    unclaimed = []
    for name, moment in policy.extensions.items():
        theirs = students.called(name, everybody, "In [extensions]")
        unclaimed += [name] * (not theirs)
        for one in theirs:
            extensions.setdefault(one, []).append(moment)
    calendars = [
        (calendar, _moodle_dates(calendar, everybody))
        for zone in zones
        for calendar in [_Calendar(policy, policy.due, order, expects_times, extensions, zone)]
    ]
    balances = ledger.balances(everybody) if ledger else {}
    found = {}
    for one in everybody:
        balance = balances.get(one, Balance(0, 0))
        try:
            if one.sent:
                found[one] = drafts.get(one) or _in_any_zone(calendars, one, balance)
            else:
                found[one] = Penalty(slip_days_left=balance.known if ledger else None)
        except _UnknownError as error:
            found[one] = Penalty(why="What lateness costs is not settled yet.", doubt=str(error))
    if unclaimed and any(one.percent or one.slip_days for one in found.values()):
        raise ChanlabError(
            f"In [extensions]: {students.not_found(unclaimed[0], everybody)} It may be for one of "
            "those who are late, so correct the line, or remove it."
        )
    dates = set() if zones[1:] else calendars[0][1]
    remarks = [*_zone_remarks(policy.due, zones), *_remarks(policy.due, found, unclaimed, dates)]
    return found, remarks


def _zone_remarks(due: datetime, zones: Sequence[tzinfo]) -> Iterator[str]:
    if len({f"{due.astimezone(zone):%:z}" for zone in zones}) > 1:
        yield f"Moodle's deadline is not {stated(due)}. Check `due`, or give --moodle-zone."


def _remarks(
    due: datetime, found: dict[Student, Penalty], unclaimed: list[str], dates: set[datetime]
) -> Iterator[str]:
    untimed = [s.label for s, one in found.items() if s.sent and not s.is_timed and not one.doubt]
    if untimed:
        yield (
            f"No time is known for {count(len(untimed), 'submission')} ({listed(untimed)}), so "
            "nothing is deducted for lateness. Give times with --moodle, or in a `submitted` "
            f"column of --roster. If all were on time, put `{_ON_TIME}` in `submitted` for "
            "`everyone` in the file of --marks."
        )
    if unclaimed:
        yield f"No student fits the extension for {listed(unclaimed, 'or')}."
    if dates and due not in dates:
        yield (
            f"The assignment is due {stated(due)}, and no due date in the worksheet is that: it "
            f"has {listed(list(map(stated, sorted(dates))))}. The later one counts for each "
            "student. Check `due`."
        )
