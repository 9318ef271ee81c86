"""What a term needs of `chanlab grade`: marks by hand, regrades, groups and slip days.

Each test starts from the stored results of a few solutions, so that hardly any code is run.
"""

import json
import re
import shutil

import pytest
from classes import SHY, WRONG, contents, grade, rows, scores, table
from click.testing import CliRunner
from kit import REFERENCE, SKELETON, make_course, make_longer_course, write

from chanlab.classroom.grading import outputs
from chanlab.cli import main
from chanlab.system.errors import ChanlabError

HOMEWORK = """\
title = "Homework 1"
steps = ["twice/1"]
due = 2021-03-05 17:00
time_zone = "UTC"
"""
STRICT = HOMEWORK + "[late]\npercent_per_day = 10\n"
RUBRIC = '[rubric]\n"Code style" = 2\n'
CLASS = {"class/ada/twice.c": REFERENCE, "class/bob/twice.c": WRONG, "class/cy/twice.c": SHY}
EXPORT = (
    "Student,ID,SIS User ID,SIS Login ID,Section,Homework 1 (5)\nPoints Possible,,,,,8\n"
    '"L, Ada",1,,ada,,{}\n"M, Bob",2,,bob,,{}\n"N, Cy",3,,cy,,{}\n'
)


@pytest.fixture(scope="module")
def stored(tmp_path_factory, harness):
    course = make_course(tmp_path_factory.mktemp("stored"))
    write(course, CLASS | {"class/idle/twice.c": SKELETON})
    done = grade(course)
    assert done.returncode == 0, done.stderr
    return course / "out/results"


@pytest.fixture
def run(tmp_path, stored, monkeypatch):
    """Writes those files, grades, and returns what is printed, on one line."""
    write(make_course(tmp_path), {"hw.toml": HOMEWORK})
    monkeypatch.chdir(tmp_path)

    def run(files, *options, homework="hw.toml", out="out", status=0):
        write(tmp_path, files)
        shutil.copytree(stored, tmp_path / out / "results", dirs_exist_ok=True)
        command = ["grade", "class", "--assignment", homework, "--out", out, *options]
        done = CliRunner().invoke(main.app, command, catch_exceptions=False)
        assert done.exit_code == status, done.output
        return " ".join(done.output.split())

    return run


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def feedback(out, name):
    return (out / "feedback" / name / "feedback.txt").read_text()


def test_the_rubric_is_marked_in_a_file_that_grade_starts_and_never_changes(run, out, tmp_path):
    said = run(CLASS | {"hw.toml": STRICT + RUBRIC}, "--marks", "m.csv", status=1)
    assert "No score for ada, bob and cy until the rubric is filled" in said
    header, *blank = table((tmp_path / "m.csv").read_bytes())
    assert (header[:4], [row[0] for row in blank]) == (
        ["student", "name", "Code style", "adjust"],
        ["everyone", "ada", "bob", "cy"],
    )
    marks = (
        "student,code style,adjust,submitted,comment,note\n"
        "everyone,2,,on time,,\n"
        "ADA,1.5,-1,2021-03-06 09:00,Uses a <global>.,private\n"
        "bob,,+0.5,,,\nbob,,0.25,,,\n"
    )
    run({"m.csv": marks}, "--marks", "m.csv")
    assert scores(out) == {"ada": "7.55", "bob": "6.75", "cy": "8"}  # (8 + 1.5) * 0.9 - 1
    assert "Code style: 1.5/2.\nAdjustment: -1. Uses a <global>." in feedback(out, "ada")
    assert not any(b"private" in text for text in contents(out).values())
    before = contents(out)
    run({}, "--marks", "m.csv")
    assert (contents(out), (tmp_path / "m.csv").read_text()) == (before, marks)
    for options in ((), ("--marks", "n.csv")):
        with pytest.raises(ChanlabError, match="was graded with --marks"):
            run({}, *options)


def test_a_waived_test_is_left_out_and_never_lowers_a_score(run, out):
    files = {"class/idle/twice.c": SKELETON, "m.csv": "student,waive\ncy,twice/1 of_nine\n"}
    run(CLASS | files, "--marks", "m.csv")
    assert scores(out) == {"ada": "8", "bob": "4", "cy": "8", "idle": "0"}
    assert "Waived in 01-twice/1: of_nine." in feedback(out, "cy")
    run({"m.csv": "student,waive\neveryone,of_zero\n"}, "--marks", "m.csv")
    assert scores(out) == {"ada": "8", "bob": "5.33", "cy": "6", "idle": "0"}


def test_a_score_by_hand_settles_what_cannot_be_graded(run, out):
    files = {"class/ada.rar": "", "class/bob/twice.c": WRONG, "r.csv": "login\nada\nbob\ncy\n"}
    marks = "student,score,comment\nada,7,Read in person.\ncy,0,\n"
    run(files | {"m.csv": marks}, "--marks", "m.csv", "--roster", "r.csv")
    assert scores(out) == {"ada": "7", "bob": "4", "cy": "0"}
    assert "set the score to 7. Read in person." in feedback(out, "ada")


def test_a_person_decides_when_another_file_could_be_the_work(run, out):
    files = {
        "class/ada/twice.c": SKELETON,
        "class/ada/twice_final.c": REFERENCE,
        "class/bob/twice.c": WRONG,
        "class/bob/try2.c": SHY,
        "class/cy/twice.c": REFERENCE,
        "class/cy/twice_old.c": WRONG,
        "class/di/twice.c": WRONG,
        "class/di/main.c": "int main() { return twice(1); }",
    }
    said = run(files, status=1)
    assert scores(out) == {"ada": "", "bob": "", "cy": "8", "di": "4"}
    assert "No score for ada. Not used, but could be meant as twice.c: twice_final.c." in said
    assert "twice_old.c" in feedback(out, "cy") and "Not used: main.c." in feedback(out, "di")
    run({"m.csv": "student,use,ignore\nada,twice_final.c,\nbob,,try2.c\n"}, "--marks", "m.csv")
    assert scores(out) == {"ada": "8", "bob": "4", "cy": "8", "di": "4"}


def test_a_regrade_says_who_changed_from_what_to_what_and_why(run, out, tmp_path):
    roster = "login,submitted\nada,2021-03-06 09:00\nbob,on time\ncy,on time\n"
    run(CLASS | {"r.csv": roster, "hw.toml": STRICT}, "--roster", "r.csv")
    test = "solutions/01-twice/hidden/twice.c"
    changes = {
        "hw.toml": STRICT + "[extensions]\nada = 1\n",
        "class/bob/twice.c": REFERENCE,
        test: (tmp_path / test).read_text().replace("(9), 18", "(8), 16"),
    }
    said = run(changes, "--roster", "r.csv")
    assert "This run changed 3 scores: ada: From 7.2 to 8." in said
    run(
        {"m.csv": "student,adjust,comment\ncy,-2,Copied.\n"},
        "--roster",
        "r.csv",
        "--marks",
        "m.csv",
    )
    _, *log = table((out / "changes.csv").read_bytes())
    assert [row[:4] for row in log] == [
        *(["1", "ada", "7.2", "8"], ["1", "bob", "4", "8"], ["1", "cy", "6", "8"]),
        ["2", "cy", "8", "6"],
    ]
    ada, bob, cy, again = (row[4] for row in log)
    assert (ada, "another file was graded" in bob) == (
        "The late penalty went from 10% to 0%.",
        True,
    )
    assert cy.endswith("6 to 8: its tests or the seed changed; now passing: of_nine.")
    assert again == "By hand: Adjustment: -2. Copied."


def imported(out):
    return {row[3]: row[5] for row in table((out / "canvas.csv").read_bytes())[2:]}


def test_a_mark_given_in_canvas_stands_and_chanlabs_own_is_replaced(run, out):
    said = run(CLASS | {"c.csv": EXPORT.format("7.00", "", "")}, "--canvas", "c.csv")
    assert imported(out) == {"bob": "4", "cy": "6"}
    assert "ada: Canvas has 7/8, which was given there and stands. chanlab's score is 8/8." in said
    assert "Canvas has 7" in rows(out)["ada"]["note"]
    better = {"class/bob/twice.c": REFERENCE, "class/cy/twice.c": REFERENCE}
    run(better | {"c.csv": EXPORT.format("7", "4.00", "6.50")}, "--canvas", "c.csv")
    assert imported(out) == {"bob": "8"}
    run({"c.csv": EXPORT.format("7", "8", "6.5")}, "--canvas", "c.csv")
    run({"c.csv": EXPORT.format("7", "4", "6.5")}, "--canvas", "c.csv")  # somebody put it back
    assert imported(out) == {}
    assert "export the gradebook again" in run(
        {"c.csv": EXPORT.format(*[""] * 3)}, "--canvas", "c.csv"
    )


@pytest.mark.parametrize("edit", [("Homework 1", "Homework 2"), ("twice/1", "twice")])
def test_another_assignment_does_not_replace_the_first(run, out, tmp_path, edit):
    run(CLASS)
    make_longer_course(tmp_path)
    before = contents(out)
    with pytest.raises(ChanlabError, match=r"holds the grades of Homework 1.*its own --out"):
        run({"hw.toml": HOMEWORK.replace(*edit)})
    assert contents(out) == before


def test_a_folder_of_version_0_1_opens_whole(run, out, tmp_path):
    """It has no record, and its grades.csv ends at `note`."""
    run(CLASS | {"c.csv": EXPORT.format("", "", "")}, "--canvas", "c.csv")
    old = (
        "student,score,max_score,01-twice/1,status,late_days,late_percent,name,note\n"
        'ada,8,8,8,graded,,0,"L, Ada",\nbob,4,8,4,graded,,0,"M, Bob",\n'
        'cy,6,8,6,graded,,0,"N, Cy",\n'
    )
    kept = {name: (out / name).read_bytes() for name in ("canvas.csv", "index.html")}
    with outputs.opened(out) as folder:
        for name, content in (kept | {"grades.csv": old.encode("utf-8-sig")}).items():
            folder.write(name, content)
        folder.sweep()
    with pytest.raises(ChanlabError, match="holds the grades of Homework 1"):
        run({"other.toml": HOMEWORK.replace("work 1", "work 2")}, homework="other.toml")
    files = {"class/bob/twice.c": REFERENCE, "c.csv": EXPORT.format(8, 4, 7)}
    said = run(files, "--canvas", "c.csv")
    assert "changed 1 score: bob: From 4 to 8." in said and "Ran 0 steps" in said
    assert imported(out) == {"ada": "8", "bob": "8"}


def test_a_moodle_folder_of_version_0_1_knows_its_own_marks(run, out):
    """That release filled in each score, and left Moodle's mark for those who had none."""
    header = "Identifier,Full name,Status,Grade,Maximum grade,Sent,Graded,Feedback comments\n"
    people = ["Ann Lee", "Mary Ann Lee", "Wei Chen", "Wei Chen", "Cy Young"]

    def worksheet(*cells):
        lines = (
            f"Participant {n},{name},x,{mark},8,-,-,{comment}\n"
            for n, (name, (mark, comment)) in enumerate(zip(people, cells, strict=True), 1)
        )
        return header + "".join(lines)

    ours, theirs = ("4", "chanlab: Score: 4/8."), ("3", "")
    old = {
        "index.html": "<h1>Homework 1</h1>",
        "moodle.csv": worksheet(ours, theirs, ours, theirs, ours),
        "grades.csv": "student,score,max_score,01-twice/1,status,late_days,late_percent,name,note\n"
        "Ann Lee,4,8,4,graded,,0,Ann Lee,\nMary Ann Lee,,8,,missing,,0,Mary Ann Lee,\n"
        "Wei Chen (3),4,8,4,graded,,0,Wei Chen,\nWei Chen (4),,8,,missing,,0,Wei Chen,\n"
        "Cy Young,4,8,4,graded,,0,Cy Young,\n",
    }
    with outputs.opened(out) as folder:
        for name, content in old.items():
            folder.write(name, content.encode("utf-8-sig"))
        folder.sweep()
    files = {
        f"class/{name}_{n}_assignsubmission_file/twice.c": REFERENCE
        for n, name in enumerate(people, 1)
    }
    imported = ("4.00", "<p>chanlab: Score: 4/8.</p>")
    now = worksheet(imported, theirs, imported, theirs, ("5.00", imported[1]))
    said = run(files | {"w.csv": now}, "--moodle", "w.csv")
    _, *lines = table((out / "moodle.csv").read_bytes())
    assert [line[3] for line in lines] == ["8", "3", "8", "3", "5.00"]
    assert lines[0][7].startswith("chanlab: Score: 8/8.")
    assert "Ann Lee: From 4 to 8." in said and "Ran 0 steps" in said


def test_grades_csv_has_the_mark_that_stands(run, out):
    export = EXPORT.replace(",8\n", ",16\n").format("EX", "13", "5") + '"O, Di",4,,di,,N/A\n'
    files = {"class/ada/twice.c": REFERENCE, "class/bob/twice.c": WRONG, "c.csv": export}
    assert "N, Cy: Canvas has 5/16" in run(files, "--canvas", "c.csv")
    assert {name: (r["score"], r["status"], r["feedback"]) for name, r in rows(out).items()} == {
        "ada": ("", "excused", "ada"),
        "bob": ("6.5", "overridden", "bob"),
        "N, Cy": ("2.5", "overridden", ""),
        "O, Di": ("", "missing", ""),
    }
    assert "chanlab's score is 4/8" in rows(out)["bob"]["note"]


def test_with_no_times_the_scores_are_provisional_once_the_deadline_has_passed(run, out):
    assert "Not final: 3 scores" in run(CLASS | {"hw.toml": STRICT}, status=1)
    assert scores(out) == {"ada": "8", "bob": "4", "cy": "6"}
    assert {row["status"] for row in rows(out).values()} == {"provisional"}
    run({"hw.toml": STRICT.replace("2021", "2999")})
    run({"hw.toml": STRICT, "m.csv": "student,submitted\neveryone,on time\n"}, "--marks", "m.csv")


def test_a_deadline_that_moves_by_hours_is_not_taken_for_another_zone(run, out):
    files = {
        "hw.toml": STRICT,
        "class/Ada_1_assignsubmission_file/twice.c": REFERENCE,
        "w.csv": "Identifier,Full name,Due date,Grade,Maximum grade,Sent,Graded\n"
        "Participant 1,Ada,2021-03-05 17:00,,8,2021-03-05 18:00,-\n",
    }
    run(files, "--moodle", "w.csv")
    moved = {"hw.toml": STRICT.replace("17:00", "20:00")}
    assert "--moodle-zone" in run(moved, "--moodle", "w.csv", status=1)
    run({}, "--moodle", "w.csv", "--moodle-zone", "Mars", status=2)
    run({}, "--moodle", "w.csv", "--moodle-zone", "UTC")
    assert scores(out) == {"Ada": "8"}


def test_each_stage_is_rounded_and_an_exact_half_goes_to_the_even_digit(run, out):
    homework = STRICT.replace("= 10", "= 50") + '[points]\n"twice/1" = 8.25\n'
    roster = "login,submitted\nada,2021-03-06 09:00\nbob,on time\ncy,on time\n"
    run(CLASS | {"hw.toml": homework, "r.csv": roster}, "--roster", "r.csv")
    assert scores(out) == {"ada": "4.12", "bob": "4.12", "cy": "6.19"}  # 4.125 and 6.1875


def test_a_side_run_or_part_of_the_class_does_not_replace_the_slip_days(run, tmp_path):
    def recorded():
        entry = json.loads((tmp_path / "slip-days.json").read_text())["assignments"]["Homework 1"]
        return {row["label"]: row["days"] for row in entry["students"]}

    roster = "login,submitted\nada,2021-03-06 09:00\nbob,2021-03-07 09:00\ncy,on time\n"
    options = ("--roster", "r.csv")
    run(CLASS | {"hw.toml": STRICT + "slip_days = 3", "r.csv": roster}, *options)
    assert "Each student has 3 slip days" in (tmp_path / "out/index.html").read_text()
    run({}, *options, out="agrees")
    shutil.rmtree(tmp_path / "class/bob")
    for out, why in (("side", "the run into out"), ("out", "not among these submissions")):
        with pytest.raises(ChanlabError, match=f"slip days of bob .* {why}"):
            run({}, *options, out=out)
    run({}, *options, "--slip-record", "keep", out="side")
    assert recorded() == {"ada": 1, "bob": 2, "cy": 0}
    run({}, *options, "--slip-record", "replace", out="side")
    assert recorded() == {"ada": 1, "bob": 0, "cy": 0}
    run({"r.csv": "login,submitted\nada,on time\ncy,on time\n"}, *options, out="side")
    assert recorded() == {"ada": 0, "bob": 0, "cy": 0}


def test_a_canvas_group_shares_its_work(run, out):
    files = {"class/teamred_2_90_twice.c": SHY, "c.csv": EXPORT.format("", "", "")}
    assert "Give the groups with --groups" in run(files, "--canvas", "c.csv", status=1)
    groups = "name,canvas_user_id,login_id,group_name\nAda L,1,ada,Team Red\nBob M,2,bob,Team Red\n"
    files = {"g.csv": groups + "Cy N,3,cy,\n", "m.csv": "student,adjust\nteam red,1\nbob,-3\n"}
    said = run(files, "--canvas", "c.csv", "--groups", "g.csv", "--marks", "m.csv")
    assert (imported(out), "similar" in said) == ({"ada": "7", "bob": "4"}, False)
    assert scores(out) == {"L, Ada": "7", "M, Bob": "4", "N, Cy": ""}
    assert "This is the work of Team Red" in feedback(out, rows(out)["L, Ada"]["feedback"])


def test_slip_days_are_spent_in_the_order_of_the_deadlines(run, tmp_path):
    def homework(number, late, more="", status=0):
        text = STRICT.replace("work 1", f"work {number}").replace("-03-", f"-0{number}-")
        times = (f"{name},2021-0{number}-{5 + days:02} 16:00\n" for name, days in late.items())
        files = {
            "hw.toml": f"{text}slip_days = 3\nmax_slip_days = 2\n{more}",
            "r.csv": "login,submitted\n" + "".join(times),
            **{f"class/{name}/twice.c": REFERENCE for name in late},
        }
        said = run(files, "--roster", "r.csv", out=f"hw{number}", status=status)
        found = rows(tmp_path / f"hw{number}").values()
        return [(row["score"], row["slip_days_left"]) for row in found], said

    assert homework(1, {"ada": 3, "bob": 0})[0] == [("7.2", "1"), ("8", "3")]
    assert homework(2, {"ada": 2, "bob": 1})[0] == [("7.2", "0"), ("8", "2")]
    assert "1 slip day used, and 10% of" in feedback(tmp_path / "hw2", "ada")
    found, said = homework(1, {"ada": 3, "bob": 0}, "[extensions]\nada = 3")
    assert (found, "Grade Homework 2 again" in said) == ([("8", "3"), ("8", "3")], True)
    assert homework(3, {"ada": 2, "bob": 2})[0] == [("7.2", "0"), ("8", "0")]
    assert homework(2, {"ada": 2, "bob": 1})[0] == [("8", "1"), ("8", "2")]
    shutil.rmtree(tmp_path / "class/bob")
    found, said = homework(4, {"ada": 0, "robert": 1}, status=1)
    assert found[1] == ("", "") and re.search(r"not found in Homework \d, where bob used", said)
