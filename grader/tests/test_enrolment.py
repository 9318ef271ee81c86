"""Downloads, rosters, groups and marks by hand. No code is run here."""

import pytest
from classes import zipped
from kit import make_course, write
from lists import (
    CANVAS_FILES,
    GRADEBOOK,
    HOMEWORK,
    ROSTER,
    WORKSHEET,
    days_late,
    doubts,
    each_way,
    enroller,
    saved,
    timed,
)

from chanlab.classroom.assign import assignment
from chanlab.classroom.intake import downloads, sheets
from chanlab.system.errors import ChanlabError


@pytest.fixture
def enrol(tmp_path):
    return enroller(tmp_path)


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


@pytest.mark.parametrize("form", ["{}", "{}@example.edu"])
def test_an_exact_login_wins_over_one_in_another_case(enrol, form):
    rows = [f"{form.format(n)}|2027-03-0{day} 10:00" for n, day in (("ann", 8), ("Ann", 7))]
    files, roster = {"Ann/twice.c": "", "ann/twice.c": ""}, saved(["login|submitted", *rows])
    assert days_late(enrol(files, roster=roster)) == {"Ann": 2, "ann-2": 3}
    extended = enrol(files, HOMEWORK + "[extensions]\nann = 3", roster=roster)
    assert days_late(extended) == {"Ann": 2, "ann-2": 0}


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
        (["student|adjust", "ada|-30"], "from -10 to 10.*For a zero, put 0 in `score`"),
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
