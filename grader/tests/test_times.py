"""A time in a list is read as the moment that it means, or else it leaves no single reading."""

from datetime import UTC, datetime, timedelta, timezone
from zoneinfo import ZoneInfo

import pytest
from babel.dates import format_datetime
from hypothesis import given, settings
from hypothesis import strategies as st

from chanlab.classroom.intake import times
from chanlab.classroom.intake.times import Stamp

NEW_YORK = ZoneInfo("America/New_York")
DUE = datetime(2027, 3, 5, 17, tzinfo=NEW_YORK)


def read(text, *beside, order=None):
    """As the clock in New York shows each reading."""
    found = times.readings(Stamp(text, "", frozenset([text, *beside])), DUE, order)
    return [f"{moment.astimezone(NEW_YORK):%Y-%m-%d %H:%M}" for moment in found]


@pytest.mark.parametrize(
    "text",
    [
        *("2027-03-05 23:30", "2027-03-06T04:30:00Z", "2027-03-05T23:30:00.123-05:00"),
        *("20270306T043000Z", "2027/03/05 11:30:00 PM GMT-5", "2027-03-06 05:30 UTC+01:00"),
        *("2027-03-06 10:00 gmt+5:30", "2027-03-05 23:30 UTC\u221205", "2027-03-06 04:30 GMT"),
        *("2027-03-05 23:30 EST", "2027-03-06 05:30 Europe/Berlin", "Mar 5 at 11:30pm"),
        "2027-03-05 23:30:00 -0500 EST",
        "Fri Mar 5 23:30:00 2027 -0500",
        "Fri Mar  5 23:30:00 EST 2027",
        "Fri Mar 05 2027 23:30:00 GMT-0500 (Eastern Standard Time)",
        *("Friday, 5 March 2027, 11:30\u202fPM", "March 5th, 2027 11:30 p.m.", "5-Mar-27 23:30"),
        "Freitag, 5. März 2027, 23:30 Uhr",
        "vendredi 5 mars 2027 à 23h30",
        "viernes, 5 de marzo de 2027, 23:30",
        "perjantaina 5. maaliskuuta 2027, 23.30",
        "пятница, 5 марта 2027, 23:30",
        "2027年 03月 5日(金曜日) 23:30",
        "2027年3月5日星期五下午11:30",
        "2027년 3월 5일 금요일 오후 11:30",
    ],
)
def test_each_form_of_one_moment(text):
    assert read(text) == ["2027-03-05 23:30"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("2027-03-05 10:00 CST", "`CST`, which does not identify a time zone"),
        ("2027-04-05 10:00 EST", "`EST`"),  # New York has summer time by then
        ("2027-03-05 10:00 +01:00 EST", "`EST`"),
        ("2027-03-05 10:00 Europe/Bonn", "does not exist"),
        ("2027-03-05 10:00 +25", "no time zone has"),
        ("2026-03-07 10:00", "more than 300 days"),
        ("2027-02-30 10:00", "cannot be read"),
        ("2027-03-05 15:00 AM", "cannot be read"),
        ("44989.98", "more than 300 days"),
        ("17:00", "cannot be read"),
        ("yesterday", "cannot be read"),
    ],
)
def test_what_cannot_be_read_says_why(text, words):
    with pytest.raises(times.UnreadableError, match=words):
        read(text)


def test_the_order_of_a_date_comes_from_its_column_or_the_instructor():
    assert read("27/03/14 10:00") == ["2027-03-14 10:00"]  # and not in 2014
    both = ["2027-03-07 09:00", "2027-07-03 09:00"]
    assert read("3/7/2027 9:00") == read("3/7/27 9:00", "2/28/27 9:00", "28/2/27 9:00") == both
    assert read("3/7/27 9:00", "2/28/27 9:00") == read("3/7/27 9:00", order="mdy") == both[:1]
    assert read("3.7.2027 9:00", "28.2.2027 9:00", "-") == both[1:]


def test_a_date_typed_in_another_form_does_not_disturb_the_column():
    column = ("2/28/27 9:00", "27.02.2027 9:00", "3/7/27 9:00", "04.03.2027 9:00")
    days = [[f"2027-{day} 09:00"] for day in ("02-28", "02-27", "03-07", "03-04")]
    for order in (None, "mdy"):
        assert [read(text, *column, order=order) for text in column] == days
    assert len(read("04.03.2027 9:00", "2/28/27 9:00")) == 2
    assert read("27/2/27 9:00", "2/28/27 9:00", order="mdy") == days[1]


def test_a_spreadsheets_serial_number_is_a_time():
    assert read("46451.875") == read("46451,875") == ["2027-03-05 21:00"]
    assert read("46451.70833") == ["2027-03-05 17:00"]
    assert read("46451") == read("2027-03-05")


def test_a_weekday_tells_apart_two_languages_that_share_a_months_name():
    assert read("piątek, 5 listopad 2027, 10:00") == ["2027-11-05 10:00"]
    assert read("utorak, 5. listopad 2027, 10:00") == ["2027-10-05 10:00"]


moments = st.integers(-200 * 1440, 200 * 1440).map(
    lambda minutes: DUE.astimezone(UTC) + timedelta(minutes=minutes)
)
seeded = settings(max_examples=200, deadline=None, derandomize=True, database=None)
DATES = ["%Y-%m-%d", "%Y/%m/%d", "%A, %d %B %Y,", "%b %-d, %Y", "%d-%b-%Y"]
FIGURES = {"%d/%m/%Y": "dmy", "%-m/%-d/%y": "mdy", "%d.%m.%y": "dmy", "%y/%m/%d": "ymd"}
CLOCKS = ["%H:%M", "%-H:%M:%S", "%-I:%M %p", "%I:%M:%S%p"]


@seeded
@given(
    moments,
    st.sampled_from([*DATES, *FIGURES]),
    st.sampled_from(CLOCKS),
    st.sampled_from(["%z", " %:z", " GMT%:z", " UTC%z"]),
    st.integers(-48, 56),
)
def test_a_time_is_never_misread(moment, day, clock, zone, quarters):
    text = f"{moment.astimezone(timezone(timedelta(minutes=15 * quarters))):{day} {clock}{zone}}"
    stamp = Stamp(text, "", frozenset([text]))
    assert moment in times.readings(stamp, DUE)
    assert times.readings(stamp, DUE, FIGURES.get(day)) == [moment]


@seeded
@given(
    moments,
    st.sampled_from("ar ca cs de el es fi fr he hi hu id it nl pl pt ru sv tr uk vi".split()),
    st.sampled_from(["EEEE, d MMMM y, HH:mm", "EEEE, d. MMMM y, h:mm a"]),
)
def test_moodles_times_are_read_in_any_language(moment, language, pattern):
    text = format_datetime(moment, pattern, tzinfo=NEW_YORK, locale=language)
    assert read(text) == [f"{moment.astimezone(NEW_YORK):%Y-%m-%d %H:%M}"]
