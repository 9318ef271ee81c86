"""Each platform's bundle, run by its own scripts in a stand-in for that platform."""

import json
import os
import shutil
import sys
import time
from dataclasses import replace
from functools import cache as once
from functools import partial
from importlib import metadata
from types import SimpleNamespace

import pytest
import stand_ins
from kit import HEADERS, REFERENCE, ROOT, chanlab, make_longer_course, write
from stand_ins import Autolab, Classroom50, Gradescope, PrairieLearn

from chanlab.build import confine
from chanlab.classroom.assign import assignment as assignments
from chanlab.classroom.grading import jobs
from chanlab.classroom.grading.marks import Marks, StepMarks
from chanlab.classroom.intake.submission import Found
from chanlab.classroom.platforms import (
    NAMES,
    autolab,
    bundle,
    classroom50,
    gradescope,
    marking,
    prairielearn,
)
from chanlab.course.course import Course
from chanlab.system import processes

FILE = """\
title = "Homework"
steps = ["twice/1", "twice/3"]
seed = 52817
show_hidden = "always"
due = 2027-03-05 17:00
time_zone = "America/New_York"
points = { "twice/3" = 2 }
late = { percent_per_day = 10, max_days = 5 }
extensions = { "ada@example.edu" = 2 }
"""
RIGHT = {"01-twice/twice.c": REFERENCE, "01-twice/again.c": REFERENCE}
# It fails of_three and the hidden of_nine, and prints what each platform might obey.
LOUD = RIGHT | {
    "01-twice/twice.c": HEADERS
    + r"""int twice(int n) {
    puts("\033[2J<script>\n```\n::error::x\n{\"scores\": {\"01-twice-1\": 8}}");
    return n;
}
"""
}
AMPLE = bundle.Limits(seconds=36_000)
TWO_DAYS_LATE = "2027-03-07T09:00:00.000000-08:00"
each_platform = pytest.mark.parametrize("kind", stand_ins.ALL, ids=lambda kind: kind.name)


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    course = make_longer_course(tmp_path_factory.mktemp("course"))
    write(course, {"hw.toml": FILE})
    return course / "hw.toml"


@pytest.fixture(scope="module")
def on(file, tmp_path_factory, harness):
    return once(lambda kind: kind(tmp_path_factory.mktemp(f"a {kind.name}"), file))


@each_platform
def test_right_work_gets_all_points(kind, on):
    # Python must not import these from the student's folder.
    planted = dict.fromkeys(("json.py", "chanlab/__init__.py"), "raise SystemExit(9)")
    assert on(kind).submit(RIGHT | planted).score == 10


@each_platform
def test_wrong_work_gets_its_share_and_its_text_stays_text(kind, on):
    seen = on(kind).submit(LOUD)
    is_public = kind is Classroom50
    assert seen.score == 4  # step 1 gives 8/4, or without its hidden test 8/3 rounded down
    assert r"\x1b[2J<script>" in seen.text
    assert "\x1b" not in seen.text
    assert "expect_eq(twice(3)" in seen.text
    assert ("of_nine" in seen.text) != is_public
    assert "expect_eq(twice(9)" not in seen.text
    assert str(on(kind).root) not in seen.text
    if is_public:
        assert "::error" not in on(kind).log
        body = seen.text.removeprefix(on(kind).log).split("\n")
        assert {line for line in body if not line.startswith("    ")} == {"### chanlab", "---", ""}
        assert seen.raw["schema"] == "classroom50/result/v1"
        assert (seen.raw["classroom"], seen.raw["submission"]) == ("systems", "submit/1")


@each_platform
def test_two_candidates_are_not_guessed_between(kind, on):
    seen = on(kind).submit({"a/twice.c": REFERENCE, "b/twice.c": REFERENCE + "//"})
    assert "a/twice.c or " in seen.text
    assert "The submission has no again.c." in seen.text
    assert "make submit" in seen.text
    assert seen.score == (None if kind in (PrairieLearn, Autolab) else 0)


def test_a_submission_without_the_files_costs_no_attempt(on):
    seen = on(PrairieLearn).submit({"notes.txt": "hello"})
    assert seen.raw["gradable"] is False
    assert "It holds submission.zip/notes.txt." in seen.text


@each_platform
def test_a_broken_grader_gives_no_score(kind, on):
    seen = on(kind).submit(RIGHT, CHANLAB_CLANG=shutil.which("false"))
    assert seen.score is None
    if kind is PrairieLearn:
        assert "The grader failed. This is not a zero." in seen.text
    if kind is Autolab:
        assert seen.raw == {"scores": {"01-twice-1": None, "01-twice-3": None}}


def test_autolab_gives_no_score_if_its_image_lacks_chanlab(on, tmp_path):
    seen = on(Autolab).submit(RIGHT, KIT=tmp_path)
    assert seen.raw == {"scores": {"01-twice-1": None, "01-twice-3": None}}


def test_nothing_runs_unconfined(file, monkeypatch):
    monkeypatch.setattr(confine, "problem", lambda: "No seccomp.")
    *_, marks = marking.as_they_come(assignments.load(file), found(RIGHT), AMPLE)
    assert [(step.score, step.tests) for step in marks.steps] == [(None, ())] * 2
    assert marking.faults(marks) == [
        "Students' code cannot be confined, so none is run. No seccomp."
    ]


def test_a_grader_that_dies_gives_no_score(file, monkeypatch):
    monkeypatch.setattr(jobs, "run", lambda job: os._exit(1))
    *_, marks = marking.as_they_come(assignments.load(file), found(RIGHT), AMPLE)
    assert (marks.score, marks.status) == (None, "error")


def found(files):
    return Found({tuple(name.split("/")): text.encode() for name, text in files.items()})


def test_autolab_keeps_a_hidden_test_that_does_not_compile_to_itself(tmp_path, capsys):
    course = make_longer_course(tmp_path / "course")
    broken = '#include "gotest.h"\nTEST(of_nine, "nine") { the_secret(); }\n'
    write(course, {"solutions/01-twice/hidden/twice.c": broken, "hw.toml": FILE})
    write(tmp_path / "job", RIGHT)
    autolab.grade(assignments.load(course / "hw.toml"), tmp_path / "job", AMPLE)
    output = capsys.readouterr().out
    assert "does not compile" in output
    assert "the_secret" not in output
    assert json.loads(output.split("\n")[-2]) == {"scores": {"01-twice-1": None, "01-twice-3": 2}}


def test_a_step_that_outlasts_its_time_is_stopped_and_the_next_is_graded(file, monkeypatch):
    """The first step never ends, and moves the clock of its own process a day on."""
    real_run = jobs.run

    def run(job):
        while job.spec.step.endswith("/1"):
            later = time.monotonic() + 86_400
            marking.time = SimpleNamespace(monotonic=partial(float, later))
            processes.run(["sleep", "1000"])
        return real_run(job)

    monkeypatch.setattr(jobs, "run", run)
    first, last = marking.as_they_come(assignments.load(file), found(RIGHT), AMPLE)
    assert [step.score for step in first.steps] == [None, None]
    assert [step.score for step in last.steps] == [None, 2]
    assert "needs more time" in last.steps[0].why
    assert marking.faults(last) == []


def test_a_step_is_stopped_before_gradescope_runs_out_of_memory(on):
    """Stacks are not heap, so chanlab's own limit comes only at 1,280 MB."""
    deep = """\
static void hold(void *arg) {
    char stack[200000], *volatile all = stack;
    memset(all, 1, sizeof stack);
    time_sleep(HOUR);
}
int twice(int n) {
    for (;; time_sleep(1))
        go(hold, NULL);
}
"""
    seen = on(Gradescope).submit(RIGHT | {"01-twice/twice.c": HEADERS + deep})
    assert seen.score == 2
    assert "needs more memory" in seen.raw["tests"][0]["output"]


def test_gradescope_has_results_after_each_step(file, tmp_path, monkeypatch):
    real_steps, scores = marking.as_they_come, []

    def watched(*arguments):
        for marks in real_steps(*arguments):
            yield marks
            scores.append(json.loads((tmp_path / "results/results.json").read_text())["score"])

    monkeypatch.setattr(marking, "as_they_come", watched)
    write(tmp_path / "submission", RIGHT)
    assignment = assignments.load(file)
    gradescope.grade(replace(assignment, late=replace(assignment.late, due=None)), tmp_path, AMPLE)
    assert scores == [0, 2, 10]  # hidden tests come last, and step 1 has one


BO = {"id": 1, "name": "Bo", "email": "bo@example.edu"}


@pytest.mark.parametrize(
    ("users", "score"),
    [
        ([BO | {"assignment": {"due_date": stand_ins.USUAL_DUE}}], 1.6),
        ([BO, {"id": 2, "name": "Ada", "email": "Ada@example.edu"}], 2),
        ([BO | {"assignment": {"due_date": "2027-03-06T14:00:00.000000-08:00"}}], 1.8),
    ],
)
def test_gradescope_deducts_once_for_lateness(users, score, on):
    seen = on(Gradescope).submit({"again.c": REFERENCE}, TWO_DAYS_LATE, users)
    assert seen.score == score
    assert [test["score"] for test in seen.raw["tests"]] == [0, 2]
    assert ("is deducted" in seen.text) == (score < 2)


def test_results_fit_however_much_there_is_to_say():
    steps = Course(ROOT).steps
    for text in ('"\\' * 200_000, "\U0001f600" * 200_000, "a\n" * 200_000):
        marks = Marks(Found(notes=(text,)), tuple(StepMarks(step, 0, why=text) for step in steps))
        assert 300_000 < len(prairielearn.results(marks)) < 1_000_000
        assert 50_000 < len(classroom50.release_body(marks)) < 125_000


@each_platform
def test_a_bundle_has_only_the_secrets_that_it_needs(kind, on):
    files = on(kind).files()

    def holders(secret):
        return [name for name, content in files.items() if secret.encode() in content]

    assert holders(REFERENCE) == []
    assert bool(holders("ada@example.edu") and holders("2027-03-07")) == (kind is Gradescope)
    assert bool(holders("52817")) == bool(holders("of_nine")) == (kind is not Classroom50)
    assert not [name for name in holders("of_nine") + holders("52817") if "kit/" in name]


def test_a_bundle_installs_each_library_that_it_imports():
    modules = ", ".join(f"chanlab.classroom.platforms.{name}" for name in ("__main__", *NAMES))
    code = f"import sys; before = set(sys.modules); import {modules}; "
    done = stand_ins.run([sys.executable, "-c", f"{code}print(*set(sys.modules) - before)"], ROOT)
    owners = metadata.packages_distributions()
    imported = {one.replace("_", "-") for m in done.stdout.split() for one in owners.get(m, ())}
    assert "click" in imported
    locked = {
        line.partition("==")[0] for line in bundle.kit()["requirements.lock"].decode().split()
    }
    assert imported - {"chanlab"} <= locked


def test_every_lab_goes_into_a_bundle_whole_and_without_its_solutions(tmp_path):
    course = Course(ROOT)
    assignment = assignments.of_targets(course, [lab.name for lab in course.labs])
    contents = bundle.course(assignment)
    write(tmp_path, contents)
    again = assignments.load(tmp_path / bundle.ASSIGNMENT)
    assert [(s.id, s.points, jobs.StepSpec.of(s, 0).digest) for s in again.steps] == [
        (s.id, s.points, jobs.StepSpec.of(s, 0).digest) for s in assignment.steps
    ]
    references = {(s.lab.solutions / n).read_bytes() for s in assignment.steps for n in s.files}
    assert references.isdisjoint([*contents.values(), *bundle.kit().values()])


@pytest.mark.parametrize("zone", ['\ntime_zone = "America/New_York"', "-03:30"])
def test_the_terms_read_back_as_they_were_set(zone, file, tmp_path):
    text = FILE.replace('\ntime_zone = "America/New_York"', zone)
    write(file.parent, {"other.toml": f"hints = false\nhidden_tests = false\n{text}"})
    assignment = assignments.load(file.parent / "other.toml")
    write(tmp_path, bundle.course(assignment))
    again = assignments.load(tmp_path / bundle.ASSIGNMENT)
    assert (again.seed, again.late) == (52817, assignment.late)
    assert again.due.tzinfo == assignment.due.tzinfo
    assert [test.name for test in again.steps[0].tests] == ["of_zero", "of_three"]
    assert again.steps[0].verdict_hints == {}


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("gradescope --out new", "either --assignment FILE or --lab LAB"),
        ("canvas --lab twice --out new", NAMES[0]),
        ("gradescope --lab twice --out hw.toml.zip", "exists, and was left as it is"),
        ("autolab --lab twice --out new.zip", "is a folder"),
        ("prairielearn --lab twice --timeout 601 --out new", "600 at most"),
        ("autolab --lab twice --timeout 901 --out new", "900 at most"),
        ("autolab --lab twice --image chanlab:1 --out new", "without their tags"),
        ("autolab --lab twice --image me/chanlab --out new", "without their tags"),
        ("gradescope --assignment slip.toml --out new", "Slip days need `chanlab grade`"),
        ("classroom50 --assignment hw.toml --out new", "only whole points, and twice/3 has 2.5"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(arguments, complaint, tmp_path):
    make_longer_course(tmp_path)
    write(tmp_path, {"hw.toml": FILE.replace('3" = 2', '3" = 2.5'), "hw.toml.zip": "mine"})
    write(tmp_path, {"slip.toml": FILE.replace("max_days", "slip_days")})
    done = chanlab(tmp_path, "export", *arguments.split())
    assert (done.returncode, complaint in done.stderr) == (2, True), done.stderr
    assert not list(tmp_path.glob("new*"))
    assert (tmp_path / "hw.toml.zip").read_text() == "mine"
