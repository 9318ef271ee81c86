"""What users stored with chanlab 0.1.0 opens whole.

The zip is a course as that release left it, byte for byte, after two checks, a hint, an `explore`
and the grading of three model-written submissions. It was built with clang 14 and Python 3.10.
"""

import csv
import json
import zipfile
from pathlib import Path

import pytest
from kit import ROOT, chanlab, write

from chanlab.course.course import Course
from chanlab.learner.progress import Progress


@pytest.fixture
def course(tmp_path):
    with zipfile.ZipFile(Path(__file__).with_name("stored-by-0.1.0.zip")) as archive:
        archive.extractall(tmp_path)
    return tmp_path


def test_progress_and_its_lab(course):
    progress = Progress(Course(course))
    first, _, third = steps = progress.course.steps
    assert [progress.state(step) for step in steps] == ["solved", "new", "tried"]
    assert (progress[first].hints, progress.latest()) == (1, third)
    assert (first.points, [test.name for test in first.tests][-1]) == (8, "of_nine")
    assert "About your `deadlock`: For each that waits" in chanlab(course, "hint").stdout
    assert chanlab(course, "check", "twice/1").returncode == 0


def test_grades_and_their_assignment(course):
    def scores():
        with (course / "graded/grades.csv").open(encoding="utf-8-sig") as file:
            return {row["student"]: row["score"] for row in csv.DictReader(file)}

    def results():
        return {path.name: path.read_bytes() for path in course.glob("graded/results/*.json")}

    before = scores(), results()
    options = ["--assignment", "homework.toml", "--roster", "roster.csv", "--out", "graded"]
    done = chanlab(course, "grade", "class", *options)
    assert done.returncode == 0, done.stderr
    assert "Ran 0 steps, and reused 2 stored results" in done.stdout
    assert "--afresh" in done.stdout
    assert (scores(), results()) == before
    assert scores() == {"ada": "8", "bob": "4", "cy": "7.2"}
    assert "actual: 7" in (course / "graded/feedback/bob/feedback.txt").read_text()

    assert "Ran 2 steps" in chanlab(course, "grade", "class", *options, "--afresh").stdout
    assert scores() == before[0]


def test_replay_tokens(course):
    of_step, of_program = (course / "tokens.txt").read_text().split()
    assert json.loads(chanlab(course, "replay", of_step, "--json").stdout)["verdict"] == "deadlock"
    chanlab(course, "explore", "lost.c")  # which tells this machine where the program is
    replayed = json.loads(chanlab(course, "replay", of_program, "--json").stdout)
    assert (replayed["verdict"], replayed["location"]) == ("wrong", "lost.c:17")
    assert "reads count = 0, then is interrupted" in replayed["story"][1]


def test_a_token_for_a_shipped_lab_whose_tests_have_been_rewritten(tmp_path):
    """0.1.0 printed it for the skeleton."""
    token = "races/3:two_deliveries:aeuxmg7saaaaeaidaic3ooa"
    write(tmp_path, {"02-races/stock.c": (ROOT / "labs/02-races/.skeleton/stock.c").read_bytes()})
    replayed = json.loads(chanlab(ROOT, "replay", token, "--from", tmp_path, "--json").stdout)
    assert "expected: 13\n    actual: 11" in replayed["message"]
    refused = chanlab(ROOT, "replay", token, "--from", "solutions")
    assert (refused.returncode, "from other code" in refused.stderr) == (2, True)
