"""What a student gets gives away neither the hidden tests nor the grading seed."""

import json
import re
import shutil
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta

import pytest
import stand_ins
from classes import SHY, contents, grade, scores
from kit import REFERENCE, chanlab, make_course, write

from chanlab.classroom.assign import assignment as assignments
from chanlab.classroom.grading import feedback, jobs, marks, redaction
from chanlab.classroom.intake.submission import Found
from chanlab.classroom.platforms import autolab, bundle, gradescope, prairielearn
from chanlab.search import search, tokens
from chanlab.system.errors import ChanlabError

pytestmark = pytest.mark.usefixtures("harness")

SEED = 52817
AHEAD, PAST = "due = 2999-03-05\n", "due = 2001-03-05\n"
AMPLE = bundle.Limits(seconds=36_000)
EXPECTED = "18"  # by the hidden test
# It is wrong only after so many choices that its schedule is too long for a token.
LONG = """\
#include "go.h"
int twice(int n) {
    chan(int) c = chan_make(int, 0);
    defer(chan_release, c);
    chan_close(c);
    int seconds = 0;
    for (int i = 0; i < 120; i++)
        seconds += chan_select(on_recv(c, NULL), on_recv(c, NULL));
    return n + n + (seconds > 45 && seconds < 75);
}
"""
ENDLESS = '#include "go.h"\nint twice(int n) { for (;;) go_yield(); }\n'


def homework(course, terms=""):
    text = f'title = "H"\nsteps = ["twice"]\ntime_zone = "UTC"\nseed = {SEED}\n{terms}'
    write(make_course(course), {"hw.toml": text})
    return assignments.load(course / "hw.toml")


def marked(assignment, source):
    return marks.mark(assignment, Found({("01-twice", "twice.c"): source.encode()}))


@pytest.fixture(scope="module")
def shy(tmp_path_factory, harness):
    return marked(homework(tmp_path_factory.mktemp("course")), SHY)


def test_before_the_deadline_feedback_is_the_same_whatever_hidden_tests_find(tmp_path):
    homework(tmp_path, AHEAD)
    write(tmp_path / "class", {"right/twice.c": REFERENCE, "shy/twice.c": SHY})
    done = grade(tmp_path, "--assignment", "hw.toml")
    assert "Grade again after 2999-03-05 23:59 UTC" in " ".join(done.stdout.split())
    assert scores(tmp_path / "out") == {"right": "8", "shy": "6"}
    right, shy = (contents(tmp_path / "out/feedback" / name) for name in ("right", "shy"))
    assert right.keys() == shy.keys()
    assert right["feedback.txt"] == shy["feedback.txt"]
    assert shy["feedback.txt"].startswith(b"Score on the public tests: 8/8.")
    above = [one["index.html"].partition(b"Your code")[0] for one in (right, shy)]
    assert above[0].replace(b": right<", b": shy<").replace(b">right<", b">shy<") == above[1]


def test_an_extension_in_moodle_keeps_hidden_tests_from_the_whole_class(tmp_path):
    due, own = (date.today() + timedelta(days=days) for days in (-5, 5))
    homework(tmp_path, f"due = {due}")
    worksheet = (
        "Identifier,Full name,Status,Due date,Grade,Maximum grade,Last modified (submission)\n"
        f"Participant 1,Ada,Submitted,{due} 23:59,,8,{due} 09:00\n"
        f"Participant 2,Bo,No submission,{own} 23:59,,8,-\n"
    )
    write(tmp_path, {"w.csv": worksheet, "class/Ada_1_assignsubmission_file/twice.c": SHY})
    done = grade(tmp_path, "--assignment", "hw.toml", "--moodle", "w.csv")
    assert f"Grade again after {own}" in " ".join(done.stdout.split()), done.stderr
    assert "of_nine" not in (tmp_path / "out/feedback/Ada/feedback.txt").read_text()


@pytest.mark.parametrize(
    ("terms", "shown"),
    [
        ("due = 2027-03-09", "report"),
        ("due = 2027-03-10 12:00", "nothing"),
        ("due = 2027-03-09\nextensions = { ada = 1 }", "nothing"),
        ("due = 2027-03-09\nlate = { max_days = 1 }", "nothing"),
        ("due = 2027-03-09\nexplain_hidden = false", "verdict"),
        ('due = 2027-03-09\nshow_hidden = "never"', "nothing"),
        ("due = 2027-03-09\nshow_hidden = 2027-03-10", "nothing"),
        ("due = 2027-03-11\nshow_hidden = 2027-03-10 11:59", "report"),
        ('due = 2027-03-11\nshow_hidden = "always"', "report"),
        ("", "verdict"),
    ],
)
def test_the_instructor_chooses_when_and_how_much(terms, shown, shy, tmp_path):
    now = datetime(2027, 3, 10, 12, 0, 30, tzinfo=UTC)
    text = feedback.text(redaction.for_student(shy, homework(tmp_path, terms), now))
    assert ("6/8" in text, "of_nine" in text) == (shown != "nothing",) * 2
    assert (EXPECTED in text, "twice(9)" in text) == (shown == "report",) * 2


def test_a_misspelt_rule_is_refused(tmp_path):
    with pytest.raises(ChanlabError, match='"after_due", "always" or "never", or a date'):
        homework(tmp_path, 'show_hidden = "later"')


def on_platform(platform, terms, source, root, capsys):
    """The score, and what the student sees, from the course as the bundle has it."""
    assignment = homework(root / "course", terms)
    files = platform.contents(assignment, bundle.Settings(platform.LIMITS))
    write(root / "bundle", {name: text for name, text in files.items() if "kit/" not in name})
    if platform is autolab:
        shutil.unpack_archive(root / "bundle/autograde.tar", root / "bundle")
    bundled = assignments.load(next(root.glob(f"bundle/**/{bundle.ASSIGNMENT}")))
    job = root / "job"
    metadata = {"created_at": "2000-01-01T00:00:00Z", "users": []}
    write(job, {"submission_metadata.json": json.dumps(metadata)})
    write(job / ("student" if platform is prairielearn else "submission"), {"twice.c": source})
    platform.grade(bundled, job, AMPLE)
    if platform is autolab:
        output = capsys.readouterr().out
        return json.loads(output.splitlines()[-1])["scores"]["01-twice-1"], output
    raw = json.loads((job / "results/results.json").read_bytes())
    if platform is prairielearn:
        return 8 * raw["score"], stand_ins.strings(raw)
    assert [test["visibility"] for test in raw["tests"]] == ["visible", "after_due_date"]
    return raw["score"], stand_ins.Gradescope.before_the_deadline(raw)


@pytest.mark.parametrize(
    ("platform", "terms", "recorded"),
    [
        (gradescope, AHEAD, [8, 6]),
        (prairielearn, AHEAD, [8, 8]),
        (autolab, AHEAD, [None, None]),
        (autolab, "", [8, 8]),
    ],
)
def test_a_platform_shows_the_same_whatever_hidden_tests_find(
    platform, terms, recorded, tmp_path, capsys
):
    right, shy = (
        on_platform(platform, terms, source, tmp_path / name, capsys)
        for name, source in {"right": REFERENCE, "shy": SHY}.items()
    )
    assert [right[0], shy[0]] == recorded
    assert right[1] == shy[1]
    assert "Score on the public tests: 8/8." in shy[1]
    assert "of_nine" not in shy[1]


def test_gradescope_does_not_show_that_a_hidden_test_was_stopped(tmp_path, capsys, monkeypatch):
    right = on_platform(gradescope, AHEAD, REFERENCE, tmp_path / "right", capsys)
    each_step = gradescope.marking._step

    def stopping(assignment, step, *rest):
        if redaction.has_hidden(step):
            return marks.StepMarks(step, None, why="This step was stopped.")
        return each_step(assignment, step, *rest)

    monkeypatch.setattr(gradescope.marking, "_step", stopping)
    assert on_platform(gradescope, AHEAD, REFERENCE, tmp_path / "slow", capsys) == (0, right[1])


def test_a_regrade_on_autolab_after_the_deadline_counts_hidden_tests(tmp_path, capsys):
    score, text = on_platform(autolab, PAST, SHY, tmp_path, capsys)
    assert (score, "of_nine" in text) == (6, True)


def first_token(assignment, source, seed=SEED):
    step = replace(assignment.steps[0], tests=assignment.steps[0].tests[:1])
    (test,) = jobs.run(jobs.Job(jobs.StepSpec.of(step, seed), {"twice.c": source.encode()})).tests
    assert re.findall(r"chanlab replay (\S+)", test.report) == [test.replay]
    return test


def replayed(course, source, token):
    write(course, {"labs/01-twice/twice.c": source})
    return chanlab(course, "replay", token).stdout


@pytest.mark.parametrize("source", [LONG, ENDLESS], ids=["long", "endless"])
def test_a_token_is_the_same_for_any_seed_and_replays(source, tmp_path):
    assignment = homework(tmp_path)
    test = first_token(assignment, source)
    assert first_token(assignment, source, 99).replay == test.replay
    assert replayed(tmp_path, source, test.replay).startswith(test.verdict)


def test_a_failure_that_seed_0_misses_has_its_whole_schedule_for_a_token(tmp_path, monkeypatch):
    repeat = search.repeat

    def missing(subject, token):
        found = repeat(subject, token)
        return found if token.plan else replace(found, verdict="pass", failure=None)

    monkeypatch.setattr(search, "repeat", missing)
    test = first_token(homework(tmp_path), LONG)
    assert len(tokens.parse(test.replay).plan) > 80
    assert replayed(tmp_path, LONG, test.replay).startswith("wrong")


def test_a_stored_token_that_holds_the_seed_replays_but_is_kept_from_the_student(tmp_path):
    assignment = homework(tmp_path, PAST)
    found = marked(assignment, LONG)
    test = found.steps[0].tests[0]
    old = str(replace(tokens.parse(test.replay), plan=(), search=(SEED, 0)))
    stored = replace(test, replay=old, report=test.report.replace(test.replay, old))
    step = replace(found.steps[0], tests=(stored, *found.steps[0].tests[1:]))
    shown = redaction.for_student(replace(found, steps=(step,)), assignment, datetime.now(UTC))
    assert old in stored.report
    assert old not in repr(shown)
    assert shown.steps[0].tests[0].report.startswith(test.message)
    assert replayed(tmp_path, LONG, old).startswith("wrong")
