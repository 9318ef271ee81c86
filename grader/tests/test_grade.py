"""`chanlab grade` from end to end, on the small course."""

import json
import os
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from xml.etree import ElementTree

import psutil
import pytest
from classes import (
    BROKEN,
    SHY,
    SPINNING,
    WRONG,
    contents,
    grade,
    rows,
    scores,
    start_grading,
    table,
    write_class,
    zipped,
)
from kit import REFERENCE, STUCK, chanlab, make_course, make_longer_course, write
from waiting import eventually

from chanlab.build import confine
from chanlab.classroom.grading import jobs, outcome, outputs, workers
from chanlab.cli import main
from chanlab.course.course import HANDOUT_RECORD, Course
from chanlab.system.errors import ChanlabError

pytestmark = pytest.mark.usefixtures("harness")

LOUD = "#include <stdio.h>\n" + WRONG.replace(
    "    return n;", '    printf("\\033[2J<script>]]>\\1\\xff %s\\n", __FILE__);\n    return n;'
)
PRIVATE = "bobs_private_idea"


@pytest.fixture(scope="module")
def messy(tmp_path_factory, harness):
    course = make_course(tmp_path_factory.mktemp("a course"))
    bobs = course / "class/bob/twice.c"
    files = {
        "王小明/src/Twice.c": REFERENCE,
        "=1+1.zip": zipped({"twice.c": REFERENCE, "tests/twice.c": "my own test"}),
        "<script>/twice.c": LOUD,
        "bob/twice.c": f"int {PRIVATE};\n{STUCK}",
        "broken/twice.c": BROKEN,
        "corrupt.zip": "PK",
        "empty/essay.pdf": "",
        "exits/twice.c": "#include <stdlib.h>\nint twice(int n) { exit(0); }\n",
        "floods/twice.c": '#include <stdio.h>\nint twice(int n) { for (;;) printf("%999d", n); }\n',
        "includes/twice.c": f'#include "{bobs}"\n',
        "points/twice.c": f'#line 1 "{bobs}"\n{BROKEN}',
        "shy/twice.c": SHY,
        "spins/twice.c": SPINNING,
        "two/twice.c": REFERENCE,
        "two/twice-1.c": WRONG,
    }
    write(course / "class", files)
    write(course, {"roster.csv": "student\nbob\ngone\n"})
    return course, grade(course, "--roster", "roster.csv")


def test_every_submission_has_a_row(messy):
    course, done = messy
    assert done.returncode == 1, done.stderr
    header = "\ufeffstudent,score,max_score,01-twice/1,status,"
    assert (course / "out/grades.csv").read_text(encoding="utf-8").startswith(header)
    assert {name: (row["score"], row["status"]) for name, row in rows(course / "out").items()} == {
        "王小明": ("8", "graded"),
        "'=1+1": ("8", "graded"),
        "<script>": ("4", "graded"),
        "bob": ("0", "graded"),
        "broken": ("0", "graded"),
        "corrupt": ("", "unreadable"),
        "empty": ("0", "empty"),
        "exits": ("0", "graded"),
        "floods": ("0", "graded"),
        "gone": ("", "missing"),
        "includes": ("0", "graded"),
        "points": ("0", "graded"),
        "shy": ("6", "graded"),
        "spins": ("0", "graded"),
        "two": ("", "ambiguous"),
    }
    assert "No score for two. twice.c could be twice-1.c or twice.c" in done.stdout


def test_outputs_hold_no_path_or_markup_and_nothing_private(messy):
    course, _ = messy
    for name, content in contents(course / "out").items():
        if not name.endswith(".c"):
            assert b"\x1b" not in content, name
            assert b"expect_eq(twice(9)" not in content, name
            assert not re.search(rb"chanlab-\w{8}/|/exams/", content), name
        if name.endswith("index.html"):
            assert b"<script" not in content, name
        if name.startswith("feedback/") and not name.startswith("feedback/bob/"):
            assert PRIVATE.encode() not in content, name
    said = (course / "out/feedback/script/feedback.txt").read_text(encoding="utf-8")
    assert "\\x1b[2J<script>]]>\\x01\ufffd labs/01-twice/twice.c" in said
    assert "expect_eq(twice(0)" in said


def test_names_of_students_and_files_stay_text(tmp_path):
    odd = '=1+1<img src=x>"\x1b[2J\u202e\nforged'
    files = {
        f"class/{odd}/twice.c": f"#error {odd}\n",
        f"class/two/{odd}/twice.c": "int a;",
        "class/two/twice.c": "int b;",
        f"class/none/{odd}.txt": "",
        f"class/{odd}.txt": "",
        "r.csv": "login,name\n{0},\nnone,{0}\n".format('"' + odd.replace('"', '""') + 'x"'),
    }
    write(make_course(tmp_path), files)
    done = grade(tmp_path, "--roster", "r.csv")
    assert done.returncode == 1, done.stderr
    written = {n: text for n, text in contents(tmp_path / "out").items() if not n.endswith(".c")}
    texts = {name: text.decode() for name, text in written.items()}
    for name, text in (texts | {"stdout": done.stdout, "stderr": done.stderr}).items():
        assert not re.search("\x1b|\u202e|\nforged", name + text), name
        assert "<img" not in text or not name.endswith((".html", ".xml")), name
    assert "&lt;img src=x&gt;" in texts["index.html"] and "\\x1b[2J" in done.stdout
    cells = [cell for row in table(written["grades.csv"]) for cell in row]
    assert any(cell.startswith("'=1+1") for cell in cells)
    assert not any(cell.startswith("=") for cell in cells)


def test_the_pages_link_to_what_is_there(messy):
    course, _ = messy
    page = (course / "out/feedback/bob/index.html").read_text(encoding="utf-8")
    files = re.findall(r'href="([^"#]+)"', page)
    assert len(files) == 3  # the public tests' pictures, and the source
    assert all((course / "out/feedback/bob" / name).is_file() for name in files)
    page = (course / "out/index.html").read_text(encoding="utf-8")
    assert re.findall(r"<li>(\d+)<div", page) == list("80000101002")
    assert re.search(r'1 student</b> in 01-twice/1:\s*<b class="fail">deadlock', page)


def test_junit(messy):
    course, _ = messy
    suites = {p.stem: ElementTree.parse(p).getroot()[0] for p in (course / "out/junit").iterdir()}
    counts = {
        name: [s.get(k) for k in ("tests", "failures", "errors")] for name, s in suites.items()
    }
    assert counts["script"] == ["3", "2", "0"]
    assert counts["corrupt"] == ["3", "0", "3"]
    assert counts["王小明"] == ["3", "0", "0"]


def test_tokens_replay_for_the_student_and_hidden_ones_for_the_instructor(messy, tmp_path):
    course, _ = messy
    shutil.rmtree(make_course(tmp_path) / "solutions")
    shutil.copy(course / "class/bob/twice.c", tmp_path / "labs/01-twice")
    said = (course / "out/feedback/bob/feedback.txt").read_text()
    tokens = re.findall(r"chanlab replay (\S+)", said)
    assert [token.split(":")[1] for token in tokens] == ["of_zero", "of_three"]
    assert chanlab(tmp_path, "replay", tokens[0]).stdout.startswith("deadlock")
    (token,) = re.findall(r'"replay" value="(.*?)"', (course / "out/junit/shy.xml").read_text())
    assert chanlab(course, "replay", token, "--from", "out/feedback/shy").stdout.startswith("wrong")


def test_only_what_changed_is_run_again(tmp_path):
    course, out = make_longer_course(tmp_path), tmp_path / "out"
    homework = 'title = "H"\nsteps = ["twice"]\ntime_zone = "UTC"\ndue = 2027-03-05\n'
    late = "[late]\npercent_per_day = 10\n"
    write(course, {"hw.toml": homework + late, "r.csv": "login,submitted\nada,2027-03-06 12:00\n"})
    write(course / "class/ada", {"twice.c": REFERENCE, "again.c": STUCK})

    def again(changes, *options):
        write(course, changes)
        done = grade(course, "--assignment", "hw.toml", "--roster", "r.csv", *options)
        return int(re.findall(r"Ran (\d+)", done.stdout)[0]), scores(out)["ada"]

    assert again({}) == (3, "8.1")
    assert (out / "feedback/ada/01-twice/3-of_zero.html").exists()
    assert again({"class/ada/again.c": REFERENCE}) == (1, "9")
    assert not (out / "feedback/ada/01-twice/3-of_zero.html").exists()
    moved = homework.replace("03-05", "03-06") + '[points]\n"twice/2" = 5\n'
    assert again({"hw.toml": moved + late}) == (0, "14")
    test = "labs/01-twice/tests/below.c"
    assert again({test: (course / test).read_text().replace("-2", "-3")}) == (1, "9")
    assert again({str(path): "{" for path in out.glob("results/*")}) == (3, "9")
    assert again({}, "--afresh") == (3, "9")


@contextmanager
def held_midway(course, student):
    """Grades until it comes to that student, whose stored result is a pipe that it waits on."""
    solution = {"twice.c": (course / "class" / student / "twice.c").read_bytes()}
    key = jobs.Job(jobs.StepSpec.of(Course(course).steps[0], 0), solution).key
    pipe = course / f"out/results/{key}.json"
    pipe.parent.mkdir(parents=True)
    os.mkfifo(pipe)
    process = start_grading(course, "--jobs", "1")
    with ThreadPoolExecutor(1) as pool:
        opening = pool.submit(pipe.open, "w")
        eventually(lambda: opening.done() or process.poll() is not None)
        with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)), opening.result():
            assert process.returncode is None, process.communicate()
            pipe.unlink()
            yield process


def test_a_kill_and_a_resume_give_the_same_bytes(tmp_path):
    course = make_course(tmp_path)
    write_class(course / "class", 6)
    assert grade(course, out="whole").returncode == 0
    with held_midway(course, "s05") as process:
        process.kill()
        process.communicate()  # which returns when the worker, who shares its pipes, has ended
    assert not (course / "out/grades.csv").exists()
    assert int(re.findall(r"reused (\d+)", grade(course).stdout)[0]) >= 3
    assert contents(course / "out") == contents(course / "whole")


def test_a_worker_that_dies_gives_no_zeros(tmp_path):
    course = make_course(tmp_path)
    write(course / "class", {f"s{n}/twice.c": f"{REFERENCE}// {n}\n" for n in range(4)})
    with held_midway(course, "s3") as process:
        children = psutil.Process(process.pid).children()
        (worker,) = [one for one in children if "spawn_main" in str(one.cmdline())]
        worker.terminate()
        worker.wait()
    process.communicate()
    assert process.returncode == 2
    found = {(row["score"], row["status"]) for row in rows(course / "out").values()}
    assert found == {("8", "graded"), ("", "error")}


def test_the_graders_failure_is_not_a_zero_and_is_not_stored(tmp_path):
    course = make_longer_course(tmp_path)
    write(
        course, {"labs/01-twice/tests/below.c": "TEST(of_minus_one", "class/a_1_2_twice.c": WRONG}
    )
    done = grade(course)
    (row,) = rows(course / "out").values()
    assert (done.returncode, row["status"], row["score"]) == (2, "error", "")
    assert [row[f"01-twice/{step}"] for step in (1, 2, 3)] == ["4", "", "0"]
    assert "labs/01-twice/tests/below.c does not compile" in row["note"]
    assert "/exams/" not in row["note"]
    assert len(list(course.glob("out/results/*"))) == 1
    assert len((course / "out/canvas.csv").read_text().splitlines()) == 2


def test_nothing_runs_without_confinement(tmp_path, monkeypatch):
    write_class(make_course(tmp_path) / "class", 1)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(confine, "problem", lambda: "No seccomp here.")
    with pytest.raises(ChanlabError, match=r"cannot be confined, so none is run\. No seccomp here"):
        main.app(["grade", "class", "--lab", "twice", "--out", "out"], standalone_mode=False)
    assert not (tmp_path / "out").exists()
    with pytest.raises(ChanlabError, match="No seccomp here"):
        workers.work(None)


def test_only_its_own_files_are_replaced_or_removed(tmp_path):
    def run(**files):
        with outputs.opened(tmp_path / "out") as out:
            for name, content in files.items():
                out.write(f"feedback/{name}", content)
            out.sweep()
        return out.kept

    run(edited=b"1", stale=b"1", noted=b"1", ours=b"1")
    write(tmp_path / "out/feedback", {"edited": "mine", "noted": "mine", "new": "mine"})
    write(tmp_path, {"elsewhere": "1"})
    (tmp_path / "out/feedback/link").symlink_to(tmp_path / "elsewhere")
    kept = run(edited=b"2", new=b"2", link=b"2", ours=b"2")
    assert kept == ["feedback/edited", "feedback/new", "feedback/link"]
    assert contents(tmp_path / "out/feedback") == {
        **dict.fromkeys(["edited", "noted", "new"], b"mine"),
        "link": b"1",
        "ours": b"2",
    }


def test_format_1_opens_and_a_newer_one_is_refused():
    test = {"name": "of_zero", "verdict": "race", "report": "words", "added later": 1}
    stored = {"format": 1, "step": "01-twice/1", "grader": "clang 14", "tests": [test]}
    found = outcome.loads(json.dumps(stored).encode())
    assert found.tests == (outcome.TestOutcome("of_zero", "race", report="words"),)
    with pytest.raises(ChanlabError, match="needs a newer chanlab"):
        outcome.loads(json.dumps(stored | {"format": 2}).encode())


@pytest.mark.parametrize("command", [("grade", "class"), ("export", "autolab")])
def test_a_handouts_labs_are_refused_since_they_lack_the_hidden_tests(command, tmp_path):
    write(make_course(tmp_path), {HANDOUT_RECORD: "{}", "class/shy/twice.c": SHY})
    shutil.rmtree(tmp_path / "solutions")
    done = chanlab(tmp_path, *command, "--lab", "twice", "--out", "out")
    assert (done.returncode, (tmp_path / "out").exists()) == (2, False)
    assert "is a handout, so its labs have no hidden tests" in done.stderr
