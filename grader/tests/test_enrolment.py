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
            found = {one.label: among(one.entries(), enrol.homework) for one in students}
        enrol.files = {label: b"".join(one.files.values()) for label, one in found.items()}
        return everybody

    return enrol


def days_late(everybody):
    return {student.label: penalty.days for student, penalty in everybody.penalties.items()}


def filled(everybody, homework):
    """As if all who sent something had earned 6 of 8."""
    grades = [
        Grade(one, "graded", penalty.applied_to(6) if one.sent else None, (), penalty, "", "a<b")
        for one, penalty in everybody.penalties.items()
    ]
    (platform,) = everybody.imports.values()
    return table(platform.filled(homework, grades))


@each_way
def test_canvas(enrol, way):
    everybody = enrol(CANVAS_FILES, canvas=saved(GRADEBOOK, **way))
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
    assert days_late(everybody) == {"007": 0, "anon_aB3x9": 1, "राम": 0}
    assert [row[1::4] for row in filled(everybody, enrol.homework)] == [
        *(["ID", "Homework 1"], ["", "8"], ["1", "6"], ["4", "6"])
    ]


def test_canvas_column_is_named_or_refused(enrol):
    assert enrol(CANVAS_FILES, column="7", canvas=saved(GRADEBOOK)).imports["canvas.csv"].most == 5
    with pytest.raises(ChanlabError, match=r'"Quiz \(7\)" or "Homework 1 \(55\)"'):
        enrol(CANVAS_FILES, column="Exam", canvas=saved(GRADEBOOK))


@pytest.mark.parametrize("excuse", ["grace_minutes = 5", "[extensions]\nwang = 1"])
def test_a_late_mark_costs_nothing_if_it_may_be_excused(enrol, excuse):
    everybody = enrol(CANVAS_FILES, HOMEWORK + excuse, canvas=saved(GRADEBOOK))
    assert days_late(everybody)["王小明"] == 0
    assert any("Canvas marks 王小明 as late" in remark for remark in everybody.remarks)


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
    with pytest.raises(ChanlabError, match=r"line 2: `Freitag.*download it in English"):
        enrol(MOODLE_FILES, moodle=saved(sheet))


@each_way
def test_roster(enrol, way):
    files = {"all/ada/twice.c": "", "all/王小明.zip": zipped({}), "all/eve/twice.c": ""}
    everybody = enrol(files, roster=saved(ROSTER, **way))
    assert days_late(everybody) == {"ada": 1, "eve": 0, "gone@example.edu": 0, "王小明": 0}
    strangers, untimed = everybody.remarks
    assert "submission of eve" in strangers
    assert "No time is known for 1 submission (eve)" in untimed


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
    "others",
    [
        ("3/8/2027 9:00",),
        ("2027-02-28 09:00",),
        ("27/2/28 9:00",),
        ("2/28/2027 9:00", "28/2/2027 9:00"),
        ("2/28/27 9:00", "28/2/27 9:00"),
    ],
)
def test_a_column_that_shows_no_order_is_refused_with_the_cure(enrol, others):
    with pytest.raises(ChanlabError, match=r"line 2: `3/7/2027 9:00`.*format yyyy-mm-dd hh:mm"):
        enrol({"s0/twice.c": ""}, roster=timed("3/7/2027 9:00", *others))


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
    assert days_late(everybody) == {"1": 0, "2": 0, "bob": 0, "Sam Lee": 0}


def test_dates_in_names_are_not_canvas_ids(enrol):
    everybody = enrol({f"{name}_2027_03_hw.zip": zipped({}) for name in ("ada", "bob")})
    assert (list(enrol.files), everybody.imports) == (["ada_2027_03_hw", "bob_2027_03_hw"], {})


def test_each_student_has_a_safe_folder_of_their_own(enrol):
    everybody = enrol({f"{name}/twice.c": "" for name in ("Ada", "ada", "<a>", "a", "?", "\x1b[m")})
    folders = sorted(student.folder for student in everybody.penalties)
    assert folders == ["Ada", "a", "a-2", "ada-2", "student", "x1b_m"]


@pytest.mark.parametrize(
    ("lists", "message"),
    [
        ({"roster": saved(ROSTER, encoding="gbk")}, 'Save it as "CSV UTF-8"'),
        ({"roster": b"ada\nbob\n"}, "a column called `student`"),
        ({"roster": b"login\nada\nADA\n"}, "line 3, lists `ada` again"),
        ({"roster": b'login,name\nada,"Ada\nbob,Bob\n'}, "stray quote"),
        ({"roster": b"login,name\nada,Lovelace,Ada\n"}, "line 2, has more cells"),
        ({"roster": b"login,submitted\nada,3/5/2027 10:00\n"}, "day could be its month"),
        ({"roster": b"login,submitted\nada,2027-03-05\n"}, "lacks its year or its hour"),
        ({"roster": b"login,submitted\nada,2027-03-05 10:00 CST\n"}, "cannot be read as a time"),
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
