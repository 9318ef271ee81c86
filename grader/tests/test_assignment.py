"""Reading an assignment file, and what lateness costs."""

import re
import shutil
from datetime import UTC, datetime

import pytest
from kit import ROOT, make_longer_course, write

from chanlab.classroom.assign import assignment
from chanlab.classroom.assign.lateness import Penalty
from chanlab.course.course import Course
from chanlab.system.errors import ChanlabError

# Summer time begins on 14 March.
FILE = """\
format = 1
title = "Homework 4"
steps = ["pubsub/3", "pubsub/1"]
seed = 7
due = 2027-03-12 17:00
time_zone = "America/New_York"

[points]
"9/3" = 12.5

[late]
percent_per_day = 10
grace_minutes = 15
max_percent = 35
max_days = 6

[extensions]
"ada@example.edu" = 2
"José Núñez" = 2027-03-19
"李雷" = 2027-03-01 09:00
"""


@pytest.fixture
def load(tmp_path):
    def loaded(content=FILE):
        write(tmp_path, {"hw.toml": content})
        return assignment.load(tmp_path / "hw.toml")

    return loaded


def facts(one):
    return one.title, [(step.id, step.points) for step in one.steps], one.seed, one.late


def test_the_file_is_read(load):
    one = load()
    assert facts(one)[:3] == ("Homework 4", [("09-pubsub/1", 10), ("09-pubsub/3", 12.5)], 7)
    assert (one.max_score, one.due) == (22.5, datetime(2027, 3, 12, 22, tzinfo=UTC))
    assert [one.files(lab) for lab in one.labs] == [("mutex.c", "queue.c")]
    assert all(step.hints and step.tests[-1].hidden for step in one.steps)


def test_hidden_tests_and_hints_can_be_off(load):
    (step,) = load('title = "t"\nsteps = ["9/3"]\nhidden_tests = false\nhints = false').steps
    (whole,) = assignment.of_targets(Course(ROOT), ["9/3"]).steps
    assert step.tests == tuple(test for test in whole.tests if not test.hidden) != whole.tests
    assert (step.hints, step.verdict_hints) == ((), {})


@pytest.mark.parametrize(
    "content",
    [
        FILE.replace("\n", "\r\n").encode("utf-8-sig"),
        FILE.replace("\n", "\r"),
        FILE.replace("\n", " \t\n\n").rstrip(),
        FILE.replace("format = 1\n", ""),
        FILE.replace("2027-03-12 17:00", "2027-03-12T22:00:00Z"),
    ],
    ids=["windows", "old mac", "spaces", "no format", "offset"],
)
def test_other_forms_mean_the_same(load, content):
    assert facts(load(content)) == facts(load())


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_another_encoding_is_named(load, encoding):
    with pytest.raises(ChanlabError, match="save it as UTF-8"):
        load(FILE.encode(encoding, errors="replace"))


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("format = 1", "format = 2", "needs a newer chanlab"),
        ("steps =", "# ", "needs `steps`: a list such as"),
        ("seed", "Seeds", "unknown key `Seeds`. Did you mean `seed`?"),
        ("seed = 7", "seed = true", "`seed` must be a whole number"),
        ("seed = 7", 'hints = "no"', "`hints` must be true or false"),
        ("seed = 7", "hints = No", "Write true or false"),
        ("seed = 7", 'courses = ["gone"]', "in `courses`, `gone` has no labs/"),
        ("seed = 7", r'courses = ["..\mine"]', "Write / between folders"),
        ("max_days = 6", "hints = false", "`hints` is under [late]: move it above"),
        ('"pubsub/1"', '"pubsbu"', "in `steps`: No lab is called `pubsbu`. Did you mean"),
        ('", "', '"; "', "commas between the items"),
        ('"Homework 4"', "\u201cHomework 4\u201d", "straight quotes"),
        ('"Homework 4"', "Homework 4", "Put text in quotes"),
        ("seed = 7", "seed\xa0= 7", "special space"),
        ('"9/3"', "9/3", "Put the name in quotes"),
        ('"9/3"', '"9/2"', "`9/2` is not assigned"),
        ('"9/3"', "pubsub", "is several steps"),
        ("12.5", '1\n"pubsub/3" = 2', "a second time"),
        ("12.5", "12,5", '"9/3" = 12,5\nWrite a number with a point'),
        ("day = 10", "day = 10%", "with no unit"),
        ("day = 10", "day = 0.1", "such as 10 for a tenth"),
        ("2027-03-12 17:00", "12/03/2027", "year-month-day"),
        ("2027-03-12 17:00", "2027-03-12 5pm", "24-hour time"),
        ("2027-03-12 17:00", '"2027-03-12"', "without quotes"),
        ("due =", "# ", "need `due`"),
        ("time_zone =", "# ", "`due` needs a `time_zone`"),
        ("America/New_York", "New York", "no `time_zone` is called `New York`"),
        ("America/New_York", "America", "no `time_zone` is called `America`"),
        ('"ada@example.edu"', "ada.lovelace", "with the name in quotes"),
        ("max_days = 6", "max_slip_days = 1", "needs `slip_days`"),
        ("[points]", "[rubric]\nComment = 1\n[points]", "the name of another column"),
        ('"李雷"', '"José Núñez"', "It is there twice"),
        ('"José Núñez"', "Jose Nunez", "Put the name in quotes"),
    ],
)
def test_a_fault_is_named_with_its_cure(load, old, new, words):
    assert old in FILE
    with pytest.raises(ChanlabError, match=re.escape(words)):
        load(FILE.replace(old, new))


def test_own_labs_are_found_from_the_file_and_not_from_here(load, tmp_path):
    make_longer_course(tmp_path / "mine")
    one = load('title = "t"\ncourses = ["mine"]\nsteps = ["twice/3", "9/1"]')
    assert [step.lab.folder for step in one.steps] == [
        tmp_path / "mine/labs/01-twice",
        ROOT / "labs/09-pubsub",
    ]


def test_the_course_that_the_file_is_in_comes_before_the_kit(load, tmp_path):
    shutil.copytree(ROOT / "labs/09-pubsub", tmp_path / "labs/09-pubsub")
    with pytest.raises(ChanlabError, match="hidden tests of 09-pubsub/1 are not in"):
        load()
    assert load(f"hidden_tests = false\n{FILE}").labs[0].folder == tmp_path / "labs/09-pubsub"


@pytest.mark.parametrize(
    ("student", "when", "days", "percent"),
    [
        ("bo", "2027-03-12 17:15:59", 0, 0),
        ("bo", "2027-03-12 17:16:00", 1, 10),
        ("bo", "2027-03-12 22:15:00+00:00", 0, 0),
        ("bo", "2027-03-13 07:16:00+09:00", 1, 10),
        ("bo", "2027-03-13 17:15:00", 1, 10),
        ("bo", "2027-03-14 17:15:00", 2, 20),
        ("bo", "2027-03-14 17:16:00", 3, 30),  # only 47 hours on
        ("bo", "2027-03-18 17:15:00", 6, 35),
        ("bo", "2027-03-18 17:16:00", 7, 100),
        ("ADA@example.edu", "2027-03-14 17:15:00", 0, 0),
        (("Ada L", "ada@example.edu"), "2027-03-14 17:16:00", 1, 10),
        ("jose\u0301  nu\u0301n\u0303ez", "2027-03-19 17:15:00", 0, 0),
        ("José Núñez", "2027-03-19 17:16:00", 1, 10),
        ("李雷", "2027-03-12 17:00:00", 0, 0),  # `due` has moved past the extension
    ],
)
def test_what_lateness_costs(load, student, when, days, percent):
    penalty = load().late.penalty(student, datetime.fromisoformat(when))
    assert (penalty.days, penalty.percent, penalty.applied_to(50)) == (
        days,
        percent,
        50 - percent / 2,
    )


def test_a_penalty_says_why(load):
    assert load().late.penalty("ada@example.edu", datetime(2027, 3, 16, 9)).why == (
        "Submitted 2027-03-16 09:00 EDT, 2 days late for your extended deadline, "
        "2027-03-14 17:00 EDT: 20% of the score is deducted."
    )


def test_nothing_is_deducted_without_a_time_or_a_deadline(load):
    unknown = load().late.penalty("bo", None)
    assert (unknown.percent, "not known" in unknown.why) == (0, True)
    assert load('title = "t"\nsteps = ["9"]').late.penalty("bo", datetime.max) == Penalty()


def test_a_date_alone_lasts_all_day(load):
    assert load(FILE.replace(" 17:00", "")).due.isoformat() == "2027-03-12T23:59:00-05:00"


def test_the_manual_s_example_loads(load):
    example = (
        (ROOT / "docs/instructors/assignments.md").read_text().split("```toml\n")[1].split("```")[0]
    )
    assert load(example).test_points == 30 + sum(s.points for s in Course(ROOT).select(["races"]))
