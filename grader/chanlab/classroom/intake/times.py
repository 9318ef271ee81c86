"""Reading the times in a list. Nothing is guessed: a text gives each moment that it could mean.

The assignment's deadline supplies the time zone, and rules out the years that are far from it.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from functools import lru_cache
from zoneinfo import ZoneInfo

from chanlab.classroom.intake import month_names
from chanlab.classroom.intake.sheets import Sheet

ORDERS = ("dmy", "mdy", "ymd")
_NEAR = timedelta(days=300)  # less than a year, so that a mistyped year is noticed

_CLOCK = re.compile(
    r"(?<![\d:+])(?P<hour>\d\d?)"
    r"(:(?P<minute>\d\d)(:(?P<second>\d\d)([.,]\d+)?)?(?!\d)"
    r"|(?<![./-]\d)(?<![./-]\d\d)(\.|\s?[h時时시]\s?)(?P<other_minute>\d\d)(?![./-]?\d)[分분]?"
    r"|(?=\s?[ap]\.?m\b))",
    re.IGNORECASE,
)
_OFFSET = re.compile(r"(UTC?|GMT)?\s*([+-])(\d\d?)(?::?(\d\d))?(?!\d)(\s*\([^)]*\))?", re.I)
_NAMED_ZONE = re.compile(r"[A-Z][A-Za-z]+(/[A-Za-z_+-]+\d*)+")
_SEPARATOR = re.compile(r"\d([./-])\s?\d+\1\s?\d")
_SERIAL = re.compile(r"\d{5}([.,]\d+)?")  # a spreadsheet's number of days since _SERIAL_ZERO
_SERIAL_ZERO = datetime(1899, 12, 30)
_OCLOCK = {"uhr", "h", "hrs", "uur", "on"}  # words after a time that do not change it


class UnreadableError(Exception):
    """The message ends a sentence that begins with the text."""


@dataclass(frozen=True)
class Stamp:
    """A time, as a sheet has it."""

    text: str
    where: str
    column: frozenset[str] = frozenset()  # the times beside it, which may show its order
    is_moodles: bool = False  # and so in the zone of whoever downloaded the worksheet
    late_by: tuple[timedelta, timedelta] | None = None  # at least and at most, as Moodle says


def stamps(sheet: Sheet, column: int | None) -> list[Stamp | None]:
    """One for each row."""
    texts = frozenset(row[column] for row in sheet.rows)
    return [
        Stamp(row[column], sheet.place(row), texts) if row[column].strip("-") else None
        for row in sheet.rows
    ]


def is_like_a_time(text: str) -> bool:
    return bool(_CLOCK.search(text)) and len(re.findall(r"\d+", text)) >= 4


def readings(stamp: Stamp, due: datetime, order: str | None = None) -> list[datetime]:
    """In order of time. `order` is that of day, month and year, if the instructor has given it.
    It settles only what would otherwise have several readings."""
    fitting = _orders(stamp.column, _separator(stamp.text), due)
    for orders in ([one for one in fitting if one == order], fitting):
        moments = {moment for one in orders for moment in _moments(stamp.text, one, due)}
        if near := sorted(moment for moment in moments if abs(moment - due) <= _NEAR):
            return near
    if moments:
        raise UnreadableError(f"is more than {_NEAR.days} days from the deadline")
    raise UnreadableError("cannot be read as a date and time")


def _separator(text: str) -> str:
    found = _SEPARATOR.search(text)
    return found[1] if found else ""


@lru_cache(maxsize=64)
def _orders(column: frozenset[str], separator: str, due: datetime) -> Sequence[str]:
    """A spreadsheet writes a whole column in one order, so a 3/15/2027 in it shows that 3/5/2027
    is in March. A date with another separator was typed by somebody, and shows nothing of these.
    If no order fits all, each time is on its own."""
    common = set(ORDERS)
    for text in (one for one in column if _separator(one) == separator):
        with suppress(UnreadableError):
            common &= {
                order
                for order in ORDERS
                if any(abs(moment - due) <= _NEAR for moment in _moments(text, order, due))
            } or common
    return sorted(common) or ORDERS


def _moments(text: str, order: str, due: datetime) -> Iterator[datetime]:
    text = re.sub(r"[\u2010-\u2015\u2212]", "-", unicodedata.normalize("NFKC", text))
    if re.fullmatch(r"\d{8}T\d{4}.*", text):
        with suppress(ValueError):
            text = datetime.fromisoformat(text).isoformat()
    if serial := _SERIAL.fullmatch(text):
        seconds = round(float(text.replace(",", ".")) * timedelta(days=1).total_seconds())
        moment = _SERIAL_ZERO + timedelta(seconds=seconds)
        text = str(moment if serial[1] else moment.date())
    clock = _CLOCK.search(text)
    before, after = (text[: clock.start()], text[clock.end() :]) if clock else (text, "")
    zone, after = _zone(after)
    if not clock and len(re.findall(r"\d+", before)) > 3:
        return
    # A year may follow the time, but the words there are of the date only if it has none before.
    following = " ".join(re.findall(r"\d+", after)) if before.strip() else after
    found = [
        (one, *_period(one.language, before, after))
        for one in month_names.readings(f"{before} {following}")
    ]
    best = min((len(unknown), start is None) for _, start, unknown in found)
    for reading, start, unknown in found:
        if (len(unknown), start is None) != best:
            continue
        numbers = [int(digits) for digits in re.findall(r"\d+", reading.rest)]
        for day in _dates(numbers, reading.month, order, due):
            for hour in _hours(clock, start):
                yield _placed(datetime.combine(day, hour), zone, unknown, due)


def _zone(after: str) -> tuple[tzinfo | None, str]:
    """The zone in what follows the time of day, and the rest of that. GMT-5 is five hours behind
    Greenwich, as people mean it, and not ahead as it is to POSIX."""
    if found := _NAMED_ZONE.search(after):
        try:
            return ZoneInfo(found[0]), after.replace(found[0], " ")
        except (LookupError, ValueError, OSError) as error:
            raise UnreadableError(f"has a time zone, {found[0]}, that does not exist") from error
    found = _OFFSET.search(after)
    if found and not after[: found.start(2)][-1:].isdigit():
        hours, minutes = int(found[3]), int(found[4] or 0)
        if hours > 14 or minutes > 59:
            raise UnreadableError("has an offset that no time zone has")
        offset = timedelta(hours=hours, minutes=minutes)
        return timezone(-offset if found[2] == "-" else offset), after.replace(found[0], " ")
    if found := re.search(r"\b(Z|UTC?|GMT)\b", after, re.IGNORECASE):
        return UTC, after.replace(found[0], " ")
    return None, after


def _period(language: month_names.Language, before: str, after: str) -> tuple[int | None, set[str]]:
    """The hour at which its half of the day begins, if it names one, and the words after the time
    of day that are still unexplained."""
    before, after, start = month_names.spaced(before), month_names.spaced(after), None
    for name in sorted(language.periods, key=len, reverse=True):
        is_before = before.endswith(name if name.isascii() else name[1:])  # Chinese has no spaces
        if start is None and (after.startswith(name) or is_before):
            start, after = language.periods[name], after.replace(name, " ", 1)
    known = month_names.words(" ".join([*language.months, *language.weekdays]))
    return start, month_names.words(after) - known - _OCLOCK


def _hours(clock: re.Match[str] | None, start: int | None) -> list[time]:
    if not clock:
        return [time(0, 0), time(23, 59)]
    hour, minute = int(clock["hour"]), int(clock["minute"] or clock["other_minute"] or 0)
    if start is not None and hour <= 12:
        hour = hour % 12 + start
    try:
        return [] if start == 0 and hour > 12 else [time(hour, minute, int(clock["second"] or 0))]
    except ValueError:
        return []


def _dates(numbers: list[int], month: int | None, order: str, due: datetime) -> Iterator[date]:
    if month and len(numbers) == 1:  # as Canvas shows one: Mar 5 at 11:59pm
        candidates = [(due.year + shift, month, numbers[0]) for shift in (-1, 0, 1)]
    elif month and len(numbers) == 2:
        is_year_first = numbers[0] > 31 or (order == "ymd" and numbers[1] <= 31)
        day, year = reversed(numbers) if is_year_first else numbers
        candidates = [(year, month, day)]
    elif not month and len(numbers) == 3:
        fields = dict(zip("ymd" if numbers[0] > 31 else order, numbers, strict=True))
        candidates = [(fields["y"], fields["m"], fields["d"])]
    else:
        return
    for year, *rest in candidates:
        with suppress(ValueError, OverflowError):
            if 1970 < (year := year + 2000 * (year < 100)) < 9000:
                yield date(year, *rest)


def _placed(moment: datetime, zone: tzinfo | None, words: set[str], due: datetime) -> datetime:
    """An abbreviation is taken only if it is that of the assignment's zone on that day. CST, for
    one, is three different zones."""
    if zone and words <= {(moment.replace(tzinfo=zone).tzname() or "").lower()}:
        return moment.replace(tzinfo=zone)
    for fold in (0, 1):
        local = moment.replace(tzinfo=due.tzinfo, fold=fold)
        is_at_offset = zone is None or local.utcoffset() == zone.utcoffset(moment)
        if is_at_offset and words <= {(local.tzname() or "").lower()}:
            return local
    raise UnreadableError(
        f"ends in `{min(words).upper()}`, which does not identify a time zone. Give the offset, "
        "such as -05:00"
    )
