"""The time zone of a Moodle worksheet, which is that of whoever downloaded it and is not stated.

The worksheet does show when Moodle's deadline is: in its due dates, or else in how late it calls
each late submission. The candidates are the zones in which the assignment's deadline reads so, and
the assignment's own zone, since the two deadlines may differ on purpose.
"""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime, timedelta, tzinfo
from zoneinfo import ZoneInfo, available_timezones

from chanlab.classroom.intake import times
from chanlab.classroom.intake.students import Student
from chanlab.classroom.intake.times import Stamp

type Span = tuple[datetime, datetime]  # by the worksheet's clock, with both ends

_MINUTE, _DAY = timedelta(minutes=1), timedelta(days=1)


def _clock(moment: datetime) -> datetime:
    return moment.replace(tzinfo=None, second=0, microsecond=0)


def _clocks(
    everybody: Sequence[Student], due: datetime, order: str | None
) -> dict[Stamp, datetime]:
    """The worksheet's times that have one reading. The others are reported elsewhere."""
    found = {}
    for one in everybody:
        for stamp in (one.due, one.extension, *one.stamps):
            if stamp and stamp.is_moodles:
                try:
                    first, *others = times.readings(stamp, due, order)
                except times.UnreadableError:
                    continue
                if not others:
                    found[stamp] = _clock(first)
    return found


def _deadlines(
    everybody: Sequence[Student], clocks: dict[Stamp, datetime], due: datetime
) -> list[Span]:
    """What Moodle's deadline for the class could be."""
    if counts := Counter(clocks[one.due] for one in everybody if one.due in clocks):
        fewest = counts[_clock(due)] or max(counts.values())
        return [(clock, clock) for clock, many in counts.items() if many >= fewest]
    spans = [
        (clock - stamp.late_by[1], clock - stamp.late_by[0] + _MINUTE)
        for stamp, clock in clocks.items()
        if stamp.late_by
    ]
    return [(max(first for first, _ in spans), min(last for _, last in spans))] if spans else []


def candidates(
    everybody: Sequence[Student], due: datetime, former_dues: Sequence[datetime], order: str | None
) -> list[tzinfo]:
    """One zone for each way to read the worksheet's times: all of them, if no zone explains it.

    Moodle may still have one of `former_dues`, which the assignment was graded with before."""
    own = due.tzinfo
    assert own
    clocks = _clocks(everybody, due, order)
    spans = _deadlines(everybody, clocks, due)
    # A deadline at the same time of day has only been moved by some days.
    odd = [(first, last) for first, last in spans if (_clock(due) - first) % _DAY > last - first]
    if not odd:
        return [own]
    zones = [own, *map(ZoneInfo, sorted(available_timezones()))]
    fitting = [
        zone
        for zone in zones
        for moment in (due, *former_dues)
        if any(first <= _clock(moment.astimezone(zone)) <= last for first, last in odd)
    ]
    written = set(clocks.values())
    distinct: dict[object, tzinfo] = {}
    for zone in [own, *fitting] if fitting else zones:
        distinct.setdefault(tuple(map(zone.utcoffset, written)), zone)
    return list(distinct.values())
