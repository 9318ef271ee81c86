"""Downloads, rosters, gradebooks and worksheets. No code is run here."""

import csv
import io
import re

import pytest
from classes import table, zipped
from kit import make_course, write

from chanlab.classroom.assign import assignment
from chanlab.classroom.gradebooks import enrolment
from chanlab.classroom.gradebooks.gradebook import Grade
from chanlab.classroom.gradebooks.uploads import Uploads
from chanlab.classroom.intake import downloads, sheets
from chanlab.classroom.intake.submission import among
from chanlab.model.errors import ChanlabError

HOMEWORK = """\
title = "Homework 1"
steps = ["twice"]
due = 2027-03-05
time_zone = "Europe/Berlin"
[late]
percent_per_day = 10
"""
CANVAS_FILES = {
    "lovelaceada_101_9001_twice-1.c": "ada",
    "王小明_LATE_102_9002_work.zip": zipped({"twice.c": "wang"}),
    "leesam_103_9003_twice.c": "sam",
    "leesam_103_9004_notes_1_2_.txt": "",
    "leesam_104_text.html": "",
}
GRADEBOOK = [
    "Student|ID|SIS User ID|SIS Login ID|Section|Quiz (7)|Homework 1 (55)|Current Score",
    "||||||Manual Posting|",
    "    Points Possible|||||5.00|20.00|(read only)",
    "Lovelace, Ada|101|A1|ada|S1|4.00||80.00",
    "王小明|102|A2|wang|S1|||",
    "Lee, Sam|103|A3|sam1|S1||EX|",
    "Lee, Sam|104|A4|sam2|S1|||",
    "=1+1|105|A5|gone|S2||3.00|",
]
MOODLE_FILES = {
    "Ada Lovelace_11_assignsubmission_file/src/twice.c": "ada",
    "Ada Lovelace_11_assignsubmission_onlinetext/onlinetext.html": "",
    "王小明_12_assignsubmission_file_twice.c": "wang",
}
WORKSHEET = [
    "Identifier|Full name|Email address|Status|Grade|Maximum Grade|Grade can be changed"
    "|Last modified (submission)|Last modified (grade)|Feedback comments",
    "Participant 11|Ada Lovelace|ada@example.edu|Submitted||100.00|Yes"
    "|Friday, 5 March 2027, 11:59 PM|-|",
    "Participant 12|王小明|wang@example.edu|Submitted||100.00|Yes"
    "|Sunday, 7 March 2027, 12:01 AM|-|Well done",
    "Participant 13|Gone Away|gone@example.edu|No submission||100.00|Yes|-|-|",
]
ROSTER = [
    "Name|Email|Submitted",
    "Lovelace, Ada|ada@example.edu|2027-03-05T23:30:00Z",
    "王小明|w@example.edu|5 March 2027 20:00",
    "Gone Away|gone@example.edu|",
]


def saved(lines, delimiter=",", before="", after="", end="\n", comma=False, encoding="utf-8"):
    text = io.StringIO()
    cells = [line.replace(".00", ",00" if comma else ".00").split("|") for line in lines]
    csv.writer(text, delimiter=delimiter, lineterminator=end).writerows(cells)
    return (before + text.getvalue() + after).encode(encoding)


WAYS = {
    "plain": {},
    "windows": {"encoding": "utf-8-sig", "end": "\r\n"},
    "european": {"delimiter": ";", "comma": True},
    "tabs": {"delimiter": "\t"},
    "unicode-text": {"delimiter": "\t", "encoding": "utf-16", "end": "\r\n"},
    "titled": {"before": "CS 101, spring,,\n,,\n", "after": "\n,,\n"},
    "separator-line": {"before": "sep=;\n", "delimiter": ";"},
}
each_way = pytest.mark.parametrize("way", WAYS.values(), ids=WAYS)


@pytest.fixture
def enrol(tmp_path):
    def enrol(files, homework=HOMEWORK, column=None, **lists):
        download = files if isinstance(files, bytes) else zipped(files)
        write(make_course(tmp_path), {"hw.toml": homework, "class.zip": download, **lists})
        enrol.homework = assignment.load(tmp_path / "hw.toml")
        paths = enrolment.Lists(column=column, **{name: tmp_path / name for name in lists})
        with downloads.opened(tmp_path / "class.zip", enrol.homework) as (students, remarks):
            everybody = enrolment.enrol(enrol.homework, students, paths, remarks)
            found = {
                one.label: among(one.entries(), enrol.homework, one.choices) for one in students
            }
        enrol.files = {label: b"".join(one.files.values()) for label, one in found.items()}
        return everybody

    return enrol


def days_late(everybody):
    """None for those whose lateness a person must settle."""
    return {s.label: None if one.doubt else one.days for s, one in everybody.penalties.items()}


def doubts(everybody):
    return " ".join(penalty.doubt for penalty in everybody.penalties.values())


def filled(everybody, homework, uploads=None, earned=6):
    """As if all who sent something had earned that much of 8."""
    grades = [
        Grade(one, "graded", score, (), penalty, "", "a<b")
        for one, penalty in everybody.penalties.items()
        for score in [penalty.applied_to(earned) if one.sent and not penalty.doubt else None]
    ]
    (platform,) = everybody.imports.values()
    return table(platform.filled(homework, grades, uploads or Uploads()).content)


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
        enrol(CANVAS_FILES, column="Exam", canvas=saved(GRADEBOOK))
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


def test_a_group_has_one_submission_and_its_latest_deadline(enrol):
    groups = saved(["login|group", "ada|Red", "bob|red", "cy|Blue", "di|Blue"])
    sent = ["ada|2027-03-07 10:00", "bob|", "cy|2027-03-05 10:00", "di|2027-03-06 10:00"]
    lists = {"groups": groups, "roster": saved(["login|submitted", *sent])}
    files = {"ada/twice.c": "red", "cy/twice.c": "one", "di/twice.c": "another"}
    everybody = enrol(files, HOMEWORK + "[extensions]\nbob = 1", **lists)
    assert enrol.files == {"ada": b"red", "bob": b"red", "cy": b"", "di": b""}
    assert days_late(everybody) == {"ada": 1, "bob": 1, "cy": None, "di": None}
    marks = saved(["student|use|submitted", "Blue|di/twice.c|2027-03-06 10:00"])
    assert days_late(enrol(files, marks=marks, **lists))["cy"] == 1
    assert enrol.files["cy"] == b"another"
    with pytest.raises(ChanlabError, match=r"line 3: no student is called `bobb`\. Did you mean"):
        enrol(files, **lists | {"groups": groups.replace(b"bob", b"bobb")})


@each_way
def test_roster(enrol, way):
    files = {"all/ada/twice.c": "", "all/王小明.zip": zipped({}), "all/eve/twice.c": ""}
    everybody = enrol(files, roster=saved(ROSTER, **way))
    assert days_late(everybody) == {"ada": 1, "eve": None, "gone@example.edu": 0, "王小明": 0}
    assert "submission of eve" in everybody.remarks[0]
    assert "No list says when it was submitted" in doubts(everybody)


def test_with_no_times_at_all_nothing_is_deducted_and_that_is_said(enrol):
    everybody = enrol({"ada/twice.c": "", "bob/twice.c": ""})
    assert days_late(everybody) == {"ada": 0, "bob": 0}
    assert "No time is known for 2 submissions (ada and bob)" in everybody.remarks[0]


@pytest.mark.parametrize(
    ("name", "encoding"), [("王小明", "utf-8"), ("Jose\u0301", "utf-8"), ("José", "cp437")]
)
def test_a_zip_need_not_say_how_its_names_are_encoded(enrol, name, encoding):
    raw = name.encode(encoding)
    download = zipped({"Q" * len(raw) + "/twice.c": ""}).replace(b"Q" * len(raw), raw)
    roster = saved(["name|submitted", "王小明|2027-03-07 10:00", "José|2027-03-07 10:00"])
    assert days_late(enrol(download, roster=roster))[name] == 2


def timed(*times):
    return saved(["login|submitted", *(f"s{at}|{time}" for at, time in enumerate(times))])


@pytest.mark.parametrize(
    "times",
    [
        ("3/7/2027 9:00", "2/28/2027 9:00"),
        ("3/7/27 9:00 AM", "2/28/27 9:00 AM"),
        ("07/03/2027 09:00", "28/02/2027 09:00"),
        ("07.03.2027 09:00", "28.02.2027 09:00"),
        ("2027-03-07 09:00", "28/02/2027 09:00"),
    ],
)
def test_one_time_in_a_column_shows_the_order_of_all(enrol, times):
    everybody = enrol({"s0/twice.c": "", "s1/twice.c": ""}, roster=timed(*times))
    assert days_late(everybody) == {"s0": 2, "s1": 0}


@pytest.mark.parametrize(
    ("time", "words"),
    [
        ("3/7/2027 9:00", "could be 2027-03-07 09:00 CET or 2027-07-03 09:00 CEST. Give --date-or"),
        ("2027-03-07 10:00 CST", "does not identify a time zone"),
        ("2027-03-05", "has no time of day"),
    ],
)
def test_a_time_that_is_not_certain_leaves_that_student_without_a_score(enrol, time, words):
    files, homework = {"s0/twice.c": "", "s1/twice.c": ""}, HOMEWORK.replace("-05", "-05 17:00")
    everybody = enrol(files, homework, roster=timed(time, "2027-03-01"))
    assert days_late(everybody) == {"s0": None, "s1": 0}
    assert doubts(everybody).startswith("roster, line 2: ") and words in doubts(everybody)


def test_a_loose_file_is_from_a_listed_student_who_sent_nothing_else(enrol):
    files = {"ada/twice.c": "ada", "ada.pdf": "", "王小明.docx": "", "syllabus.pdf": ""}
    everybody = enrol(files, roster=saved(ROSTER))
    sent = {one.name: [entry.path for entry in one.entries()] for one in everybody.penalties}
    assert sent == {"Lovelace, Ada": ["twice.c"], "王小明": ["王小明.docx"], "Gone Away": []}
    assert everybody.remarks == [
        "Left out, as neither a folder nor an archive: ada.pdf and syllabus.pdf."
    ]


@pytest.mark.parametrize(
    ("files", "is_remarked"),
    [
        (["hw/ada/twice.c", "hw/bob.zip"], True),
        (["ada/twice.c", "ada/notes.txt"], False),
        (["ada.zip"], False),
        (["ada/src/twice.c", "ada/notes.txt", "bob/twice.c"], False),
    ],
)
def test_a_class_one_folder_down_is_pointed_out(tmp_path, files, is_remarked):
    write(make_course(tmp_path), {"hw.toml": HOMEWORK, **{f"class/{name}": "" for name in files}})
    with downloads.opened(tmp_path / "class", assignment.load(tmp_path / "hw.toml")) as (_, said):
        assert ["hw is the only folder" in remark for remark in said] == [True] * is_remarked


def test_namesakes_are_not_guessed(enrol):
    roster = saved(["id|name|submitted", "1|Sam Lee|2027-04-01 10:00", "2|Sam Lee|"])
    everybody = enrol({"Sam Lee/twice.c": "", "bob/twice.c": ""}, roster=roster)
    assert days_late(everybody) == {"1": 0, "2": 0, "bob": None, "Sam Lee": None}
    marks = saved(["student|submission", "2|Sam Lee"])
    enrol({"Sam Lee/twice.c": "sam", "bob/twice.c": ""}, roster=roster, marks=marks)
    assert enrol.files == {"1": b"", "2": b"sam", "bob": b""}


def test_an_extension_is_for_exactly_one_student(enrol):
    def extended(name):
        roster = saved(["login|submitted", "sam1|2027-03-07 10:00", "sam2|2027-03-07 10:00"])
        homework = f'{HOMEWORK}[extensions]\n"{name}" = 2'
        return days_late(enrol(CANVAS_FILES, homework, canvas=saved(GRADEBOOK), roster=roster))

    assert [extended("SAM2")[f"leesam ({user})"] for user in (103, 104)] == [2, 0]
    with pytest.raises(
        ChanlabError, match=r"`Sam Lee` could be 2 students\. Write `sam1` or `sam2`"
    ):
        extended("Sam Lee")
    with pytest.raises(ChanlabError, match=r"no student is called `wnag`\. Did you mean `wang`"):
        extended("wnag")


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["student|adjust", "adda|1"], "line 2: no student is called `adda`. Did you mean `ada`"),
        (["student|adjust", "|1"], "line 2, names no student"),
        (["student|stile", "ada|1"], "`stile`, is neither.*Did you mean `style`"),
        (["student|style|Style", "ada|1|2"], "two columns called `style`"),
        (["student|style", "ada|3"], "`Style` is `3`. It must be a number of points from 0 to 2"),
        (["student|style", "ada|1", "Ada|2"], "line 3, gives `Style` for Ada again"),
        (["student|adjust", "ada|-10%"], "`adjust` is `-10%`"),
        (["student|adjust", "ada|-1", "ada|-1"], "line 3, repeats"),
        (["student|waive", "ada|of_zero, of_nein"], "`of_nein` is not a test.*mean `of_nine`"),
        (["student|waive", "ada|twice/2 of_zero"], "no `2`"),
        (["student|use", "ada|final.c"], "`final.c` is not in the submission. It holds twice.c"),
        (["student|submission", "ada|lovelace"], "no submission is called `lovelace`"),
    ],
)
def test_a_mistake_in_the_marks_is_refused_with_its_line(enrol, lines, message):
    with pytest.raises(ChanlabError, match=message):
        enrol({"ada/twice.c": ""}, HOMEWORK + "[rubric]\nStyle = 2", marks=saved(lines))


@each_way
def test_marks(enrol, way):
    marks = saved(
        ["Student|Style|Adjust|Comment", "ada|1.00|\u22122.00|Late; but, good", "bob|||"], **way
    )
    everybody = enrol({"ada/twice.c": ""}, HOMEWORK + "[rubric]\nStyle = 2", marks=marks)
    ((row,),) = everybody.decisions.values()
    assert (row.rubric, row.adjust, row.comment) == ({"Style": 1}, -2, "Late; but, good")


def test_dates_in_names_are_not_canvas_ids(enrol):
    everybody = enrol({f"{name}_2027_03_hw.zip": zipped({}) for name in ("ada", "bob")})
    assert (list(enrol.files), everybody.imports) == (["ada_2027_03_hw", "bob_2027_03_hw"], {})


def test_each_student_has_a_safe_folder_of_their_own(enrol):
    names = ("Ada", "ada", "ada-2", "<a>", "a", "?", "\x1b[m")
    everybody = enrol({f"{name}/twice.c": name for name in names})
    assert {student.label: student.folder for student in everybody.penalties} == {
        **{name: name for name in ("Ada", "ada-2", "ada-3", "a")},
        "<a>": "a-2",
        "?": "student",
        "\\x1b[m": "x1b_m",
    }
    assert enrol.files["ada-3"] == b"ada" and "so it is `ada-3`" in everybody.remarks[0]


@pytest.mark.parametrize(
    ("lists", "message"),
    [
        ({"roster": saved(ROSTER, encoding="gbk")}, 'Save it as "CSV UTF-8"'),
        ({"roster": b"ada\nbob\n"}, "a column called `student`"),
        ({"roster": b"login\nada\nADA\n"}, "line 3, lists `ada` again"),
        ({"roster": b'login,name\nada,"Ada\nbob,Bob\n'}, "stray quote"),
        ({"roster": b"login,name\nada,Lovelace,Ada\n"}, "line 2, has more cells"),
        ({"roster": b"login,when\nada,2027-03-05 10:00\n"}, "call it `submitted`"),
        ({"canvas": saved(ROSTER)}, "Canvas's Grades > Export"),
        ({"canvas": saved(GRADEBOOK).replace(b"101", b"1.01E+14")}, "not a whole number"),
        ({"moodle": saved(GRADEBOOK)}, "Moodle's grading worksheet"),
        ({"moodle": saved(WORKSHEET).replace(b"100.00", b"Pass")}, "type to Point"),
    ],
)
def test_a_bad_list_is_refused_with_its_cause(enrol, lists, message):
    with pytest.raises(ChanlabError, match=message):
        enrol({"ada/twice.c": ""}, **lists)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"twice.c": ""}, "one student's work"),
        ({"notes.pdf": ""}, "holds no submissions"),
        ({"ada/twice.c": "", "../twice.c": ""}, "points outside"),
    ],
)
def test_what_is_not_a_class_is_refused(enrol, files, message):
    with pytest.raises(ChanlabError, match=message):
        enrol(files)


def test_cells_stay_text():
    written = sheets.write([["=1+1", "+a", "-a", " @a", "-", "王"], ["a;=1+1"]])
    assert written.decode() == "\ufeff'=1+1,'+a,'-a,' @a,-,王\r\n\"a;=1+1\"\r\n"


def test_amounts():
    cells = ["7", "7,5", "100.000", "1,000.50", "1.000,50", "1 000,50", "1,2,3", "-1", "nan"]
    assert list(map(sheets.amount, cells)) == [7, 7.5, 100, *[1000.5] * 3, *[None] * 3]
