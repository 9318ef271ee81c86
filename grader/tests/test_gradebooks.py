"""Canvas's gradebook and Moodle's worksheet. No code is run here."""

import re
from zoneinfo import ZoneInfo

import pytest
from lists import (
    CANVAS_FILES,
    GRADEBOOK,
    HOMEWORK,
    MOODLE_FILES,
    WORKSHEET,
    days_late,
    doubts,
    each_way,
    enroller,
    filled,
    saved,
    timed,
)

from chanlab.classroom.gradebooks.uploads import Uploads
from chanlab.system.errors import ChanlabError


@pytest.fixture
def enrol(tmp_path):
    return enroller(tmp_path)


@each_way
def test_canvas(enrol, way):
    everybody = enrol(CANVAS_FILES, HOMEWORK + "max_percent = 10", canvas=saved(GRADEBOOK, **way))
    assert enrol.files == {
        "=1+1": b"",
        "leesam (103)": b"sam",
        "leesam (104)": b"",
        "lovelaceada": b"ada",
        "王小明": b"wang",
    }
    assert filled(everybody, enrol.homework) == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Homework 1 (55)"],
        ["    Points Possible", "", "", "", "", "20"],
        ["Lee, Sam", "104", "A4", "sam2", "S1", "15"],
        ["Lovelace, Ada", "101", "A1", "ada", "S1", "15"],
        ["王小明", "102", "A2", "wang", "S1", "13.5"],
    ]


def test_canvas_from_the_download_alone(enrol):
    files = {"007_1_2_twice.c": "", "LATE_anon_aB3x9_3_twice.c": "", "राम_4_5_twice.c": ""}
    everybody = enrol(files)
    assert days_late(everybody) == {"007": 0, "anon_aB3x9": None, "राम": 0}
    assert [row[1::4] for row in filled(everybody, enrol.homework)] == [
        *(["ID", "Homework 1"], ["", "8"], ["1", "6"], ["4", "6"])
    ]


def test_canvas_column_is_named_or_refused(enrol):
    assert enrol(CANVAS_FILES, column="7", canvas=saved(GRADEBOOK)).imports["canvas.csv"].most == 5
    with pytest.raises(ChanlabError, match=r'"Quiz \(7\)" or "Homework 1 \(55\)"'):
        enrol(CANVAS_FILES, column="StepSpec", canvas=saved(GRADEBOOK))
    with pytest.raises(ChanlabError, match="no assignments called `HW 1`"):  # it may hold marks
        enrol(CANVAS_FILES, HOMEWORK.replace("Homework", "HW"), canvas=saved(GRADEBOOK))
    wide = saved(GRADEBOOK).decode().replace("(55)", "\uff0855\uff09").encode()
    assert enrol(CANVAS_FILES, canvas=wide).imports["canvas.csv"].marks["105"] == "3"


@pytest.mark.parametrize(
    ("policy", "percent"),
    [
        ("", None),
        ("max_days = 0", 100),
        ("max_percent = 10", 10),
        ("max_percent = 0", 0),
        ("max_percent = 10\ngrace_minutes = 5", None),
        ("max_percent = 10\nslip_days = 2", None),
        ("max_days = 0\n[extensions]\nwang = 1", None),
    ],
)
def test_a_late_mark_gives_a_score_only_if_the_time_cannot_matter(enrol, policy, percent):
    everybody = enrol(CANVAS_FILES, HOMEWORK + policy, canvas=saved(GRADEBOOK))
    *_, wang = everybody.penalties.values()
    assert (None if wang.doubt else wang.percent) == percent
    assert ("late, but not how late" in doubts(everybody)) == (percent is None)


def test_a_time_for_everyone_fills_gaps_and_excuses_no_late_mark(enrol):
    marks = saved(["student|submitted", "everyone|on time"])
    assert days_late(enrol(CANVAS_FILES, marks=marks))["王小明"] is None
    files = {"s0/twice.c": "", "eve/twice.c": ""}
    assert days_late(enrol(files, marks=marks, roster=timed("2027-03-07 09:00"))) == {
        "s0": 2,
        "eve": 0,
    }


@pytest.mark.parametrize(("label", "is_group"), [("teamred", True), ("lovelacéada", False)])
def test_a_name_that_is_not_the_senders_may_be_a_groups(enrol, label, is_group):
    everybody = enrol({f"{label}_101_1_twice.c": ""}, canvas=saved(GRADEBOOK))
    assert sum(bool(one.doubt) for one in everybody.penalties) == 4 * is_group


def test_a_time_in_the_roster_beats_the_late_mark(enrol):
    roster = saved(["login|submitted", "wang|2027-03-08 09:00"])
    assert days_late(enrol(CANVAS_FILES, canvas=saved(GRADEBOOK), roster=roster))["王小明"] == 3


@each_way
def test_moodle(enrol, way):
    everybody = enrol(MOODLE_FILES, moodle=saved(WORKSHEET, **way))
    assert enrol.files == {"Ada Lovelace": b"ada", "Gone Away": b"", "王小明": b"wang"}
    header, *lines = filled(everybody, enrol.homework)
    assert header == WORKSHEET[0].split("|")
    assert [(line[0], line[4], line[8], line[9]) for line in lines] == [
        ("Participant 11", "75", "-", "chanlab: a&lt;b"),
        ("Participant 12", "60", "-", "Well done"),
        ("Participant 13", "", "-", ""),
    ]


def test_a_groups_number_is_not_taken_for_a_participants(enrol):
    with pytest.raises(ChanlabError, match="11 is Ada Lovelace there, but `team red`"):
        enrol({"Team Red_11_assignsubmission_file/twice.c": ""}, moodle=saved(WORKSHEET))


def test_moodle_with_blind_marking(enrol):
    files = {f"Participant_{n}_assignsubmission_file/twice.c": "" for n in (11, 12)}
    blind = [re.sub(r"\|[^|]*\|[^|]*", "", line, count=1) for line in WORKSHEET]
    expected = {"Participant (11)": 0, "Participant (12)": 2, "Participant 13": 0}
    assert days_late(enrol(files, moodle=saved(blind))) == expected


def test_moodle_in_another_language(enrol):
    sheet = [
        "ID|Vollständiger Name|Status|Bewertung|Bestwertung|Änderbar|Abgabe|Bewertet|Kommentar",
        "Teilnehmer/in11|Ada Lovelace|Abgegeben||16,00|Ja|Freitag, 5. März 2027, 23:59|-|",
        "Teilnehmer/in12|王小明|Abgegeben||16,00|Ja|Freitag, 5. März 2027, 23:59|-|",
    ]
    everybody = enrol(MOODLE_FILES, HOMEWORK.partition("due")[0], moodle=saved(sheet))
    assert [line[3] for line in filled(everybody, enrol.homework)] == ["Bewertung", "12", "12"]


def test_a_mark_or_comment_given_in_moodle_stands(enrol):
    uploads = Uploads()
    sheet = filled(enrol(MOODLE_FILES, moodle=saved(WORKSHEET)), enrol.homework, uploads)

    def regraded(earned):
        everybody = enrol(MOODLE_FILES, moodle=saved(map("|".join, sheet)))
        return [(row[4], row[9]) for row in filled(everybody, enrol.homework, uploads, earned)[1:3]]

    sheet[1][4], sheet[1][9], sheet[2][4] = "75,00", sheet[1][9] + " See me.", "61.00"
    assert regraded(8) == [("100", "chanlab: a&lt;b See me."), ("61.00", "Well done")]
    assert regraded(9)[0][0] == "100"  # Moodle would skip 112.5


@pytest.mark.parametrize(
    ("header", "status", "day"),
    [
        (
            "Identifier|Full name|Status|Allow submissions from|Due date|Cut-off date|Grade"
            "|Maximum grade|Grade can be changed|Last modified (submission)|Last modified (grade)",
            "Submitted for grading - 1 day late - Extension granted until: ",
            "{} March 2027, 11:59 PM",
        ),
        (
            "ID|Name|Status|Abgabebeginn|Fällig|Letzte Abgabe|Bewertung|Bestwertung|Änderbar"
            "|Abgabe|Bewertet",
            "Zur Bewertung abgegeben - Verlängert bis: ",
            "{}. März 2027, 23:59",
        ),
    ],
    ids=["English", "German"],
)
def test_moodles_own_extensions_and_due_dates_count(enrol, header, status, day):
    dates = {"a": (5, 0), "b": (12, 0), "c": (5, 7), "d": (4, 0)}
    sheet = [
        f"P {n}|{name}|{status + day.format(until) if until else 'x'}||{day.format(due)}"
        f"|{day.format(20)}||10|y|{day.format(8)}|-"
        for n, (name, (due, until)) in enumerate(dates.items())
    ]
    files = {f"{name}_{n}_assignsubmission_file/twice.c": "" for n, name in enumerate(dates)}
    everybody = enrol(files, moodle=saved([header, *sheet]))
    assert (days_late(everybody), everybody.remarks[1:]) == ({"a": 3, "b": 0, "c": 1, "d": 4}, [])
    moved = enrol(files, HOMEWORK.replace("03-05", "03-06"), moodle=saved([header, *sheet]))
    assert days_late(moved) == {"a": 2, "b": 0, "c": 1, "d": 2}
    assert "no due date in the worksheet is that" in moved.remarks[-1]


NEW_YORK = HOMEWORK.replace("Europe/Berlin", "America/New_York")


def timed_worksheet(enrol, homework, due, sent, **options):
    """`sent` has a time and a status for each student. Returns the days that each is late."""
    header = "Identifier|Full name|Status|Due date|Grade|Maximum grade|Submitted|Graded"
    lines = [f"P {n}|s{n}|{status}|{due}||8|{time}|-" for n, (time, status) in enumerate(sent)]
    files = {f"s{n}_{n}_assignsubmission_file/twice.c": "" for n in range(len(sent))}
    everybody = enrol(files, homework, moodle=saved([header, *lines]), **options)
    enrol.said = " ".join([*everybody.remarks, doubts(everybody)])
    return list(days_late(everybody).values())


def test_the_worksheets_due_date_shows_its_zone(enrol):
    until = "x - Extension granted until: 7 March 2027, 8:59 PM"
    sent = [
        *(("5 March 2027, 8:59 PM", "x"), ("5 March 2027, 9:30 PM", "x")),
        *(("7 March 2027, 8:00 PM", until), ("7 March 2027, 10:00 PM", until)),
    ]
    arguments = enrol, NEW_YORK, "5 March 2027, 8:59 PM", sent
    # Either the worksheet is three hours behind, or `due` is three hours after Moodle's deadline.
    assert timed_worksheet(*arguments) == [0, None, 0, 1]
    assert "--moodle-zone" in enrol.said
    assert timed_worksheet(*arguments, zone=ZoneInfo("America/Los_Angeles")) == [0, 1, 0, 1]
    assert timed_worksheet(*arguments, zone=ZoneInfo("America/New_York")) == [0, 0, 0, 1]


def test_how_late_moodle_calls_the_work_shows_its_zone(enrol):
    sent = [("6 March 2027, 5:00 AM", "x"), ("6 March 2027, 8:09 AM", "x - 2 hours 10 mins late")]
    assert timed_worksheet(enrol, NEW_YORK, "", sent) == [None, 1]
    assert timed_worksheet(enrol, NEW_YORK, "", sent, zone=ZoneInfo("Europe/Berlin")) == [0, 1]
    assert timed_worksheet(enrol, HOMEWORK, "", [(sent[0][0], "x - 5 hours 1 min late")]) == [1]
    assert "--moodle-zone" not in enrol.said


def test_summer_time_that_the_offset_does_not_settle_leaves_no_score(enrol):
    """Denver and Phoenix agree until 14 March."""
    sent = [("15 March 2027, 9:30 PM", "x"), ("15 March 2027, 1:00 PM", "x")]
    arguments = enrol, NEW_YORK.replace("03-05", "03-12"), "12 March 2027, 9:59 PM", sent
    assert timed_worksheet(*arguments) == [None, 3]
    assert "--moodle-zone" in enrol.said
    assert timed_worksheet(*arguments, zone=ZoneInfo("America/Denver")) == [3, 3]
    assert timed_worksheet(*arguments, zone=ZoneInfo("America/Phoenix")) == [4, 3]


def test_a_due_date_that_no_zone_explains_leaves_no_score_where_it_matters(enrol):
    sent = [("1 March 2027, 9:00 AM", "x"), ("5 March 2027, 10:00 PM", "x")]
    assert timed_worksheet(enrol, NEW_YORK, "5 March 2027, 5:00 PM", sent) == [0, None]


@pytest.mark.parametrize("homework", [HOMEWORK, HOMEWORK.partition("due")[0]], ids=["due", "open"])
@pytest.mark.parametrize(
    ("title", "status"),
    [("Grade", "Draft (not submitted) - Graded"), ("評点", "下書き\uff08未提出\uff09")],
)
def test_a_person_decides_whether_a_draft_counts(enrol, homework, title, status):
    header = WORKSHEET[0].replace("|Grade|", f"|{title}|")
    sheet = saved([header, WORKSHEET[1].replace("Submitted", status), *WORKSHEET[2:]])
    held = days_late(enrol(MOODLE_FILES, homework, moodle=sheet))
    assert [name for name, days in held.items() if days is None] == ["Ada Lovelace"]
    marks = saved(["student|submitted", "Ada Lovelace|on time"])
    assert days_late(enrol(MOODLE_FILES, homework, moodle=sheet, marks=marks))["Ada Lovelace"] == 0


def test_canvass_test_student_is_no_student(enrol):
    book = saved([*GRADEBOOK, "Student, Test|99||a8f3c0de|S1|||", "Student, Test|98|A9|ts|S1|||"])
    everybody = enrol(CANVAS_FILES | {"studenttest_99_1_twice.c": ""}, canvas=book)
    assert {one.ids["canvas"] for one in everybody.penalties} & {"98", "99"} == {"98"}
    assert "Test Student is left out" in everybody.remarks[0]


@pytest.mark.parametrize("titles", ["Group|Grade", "Gruppe|Bewertung"])
def test_a_moodle_group_shares_its_work(enrol, titles):
    sheet = [
        f"Identifier|Full name|Status|{titles}|Maximum grade|Last modified (submission)|Graded",
        "Participant 11|Ada|x|Team_Red||8|6 March 2027, 10:00|-",
        "Participant 12|Bob|x|Team_Red||8|6 March 2027, 10:00|-",
        "Participant 13|Cy|x|Default group||8|-|-",
    ]
    everybody = enrol({"Team Red_13_assignsubmission_file/twice.c": "ours"}, moodle=saved(sheet))
    assert enrol.files == {"Ada": b"ours", "Bob": b"ours", "Cy": b""}
    assert [row[4] for row in filled(everybody, enrol.homework)[1:]] == ["5.4", "5.4", ""]
