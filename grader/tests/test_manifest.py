"""Reading lab.toml, and choosing steps by target."""

import shutil

import pytest
from kit import MANIFEST, ROOT, make_course, write

from chanlab.course.course import Course
from chanlab.system.errors import ChanlabError


def steps_with(tmp_path, manifest):
    write(make_course(tmp_path), {"labs/01-twice/lab.toml": manifest})
    return Course(tmp_path).steps


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("points = 8", "pionts = 8", "needs `points`"),
        ("points = 8", "points = 8\nhint = 1", "unknown key `hint`"),
        ("points = 8", 'points = "8"', "`points` must be a number"),
        ("points = 8", "points = -1", "0 or more"),
        ("points = 8", "points = nan", "0 or more"),
        ("points = 8", "points = ", "line 7"),
        ("twice.c", "../twice.c", "in the lab's folder"),
        ("of_three", "of_four", "lists `of_four`, but 0 files define it"),
        ("of_zero = 1, of_three = 2", "of_zero = 0", "a weight above 0"),
        ("format = 1", "format = 2", "needs a newer chanlab"),
    ],
)
def test_a_bad_manifest_names_its_fault(tmp_path, old, new, words):
    with pytest.raises(ChanlabError, match=words):
        steps_with(tmp_path, MANIFEST.replace(old, new))


def test_a_manifest_may_be_saved_by_windows(tmp_path):
    (step,) = steps_with(tmp_path, MANIFEST.replace("\n", "\r\n").encode("utf-8-sig"))
    assert [(test.name, test.weight) for test in step.tests] == [
        ("of_zero", 1),
        ("of_three", 2),
        ("of_nine", 1),
    ]


def test_hidden_tests_are_left_out_where_there_are_no_solutions(tmp_path):
    shutil.rmtree(make_course(tmp_path) / "solutions")
    assert [test.name for test in Course(tmp_path).steps[0].tests] == ["of_zero", "of_three"]


@pytest.mark.parametrize("target", ["09-pubsub", "pubsub", "PubSub", "9", "09", "labs/09-pubsub/"])
def test_names_for_a_lab(target):
    assert [step.id for step in Course(ROOT).select([target])] == [
        f"09-pubsub/{number}" for number in range(1, 6)
    ]


@pytest.mark.parametrize("target", ["pubsub/3", "9/3", "09-pubsub/03", "labs/09-pubsub/queue.c"])
def test_names_for_a_step(target):
    assert [step.id for step in Course(ROOT).select([target, "pubsub/3"])] == ["09-pubsub/3"]


@pytest.mark.parametrize(
    ("target", "words"),
    [("pubsbu", "Did you mean `pubsub`"), ("pubsub/6", "steps 1 to 5"), ("", "No lab")],
)
def test_an_unknown_target(target, words):
    with pytest.raises(ChanlabError, match=words):
        Course(ROOT).select([target])
