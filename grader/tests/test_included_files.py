"""Grading, handouts and bundles carry whatever a lab includes, and give nothing hidden away."""

import json
import re
import shutil
from pathlib import Path

import classes
import pytest
from kit import chanlab, grade, make_course, write
from test_handout import assigned
from test_result_cache import CHANGES, FILES, LAB, SOURCE

from chanlab.classroom.assign import assignment, handout
from chanlab.classroom.grading import jobs
from chanlab.classroom.platforms import bundle
from chanlab.course.course import Course
from chanlab.system.errors import ChanlabError

HIDDEN = {
    "solutions/01-twice/hidden/twice.c": '#include "gotest.h"\n#include "data/nine.inc"\n'
    'int twice(int n);\nTEST(of_nine, "") {\n#include "check_nine.inc"\n}\n',
    "solutions/01-twice/hidden/data/nine.inc": "#define NINE 9\n",
    f"{LAB}/tests/check_nine.inc": 'expect(twice(NINE) == 18, "no"); // swordfish\n',
}
WRONG = SOURCE.replace("FACTOR * n", "n")


@pytest.fixture
def course(tmp_path):
    write(make_course(tmp_path / "course"), FILES | HIDDEN)
    return tmp_path / "course"


def spec(course):
    return jobs.StepSpec.of(Course(course).steps[0], 0)


def test_grading_has_them_and_shows_none_that_only_a_hidden_test_includes(course):
    right, wrong = (
        jobs.run(jobs.Job(spec(course), {"twice.c": s.encode()})) for s in (SOURCE, WRONG)
    )
    assert [test.verdict for test in right.tests] == ["pass"] * 3
    assert [test.verdict for test in wrong.tests] == ["pass", "wrong", "wrong"]
    assert "swordfish" not in repr(wrong)


def test_any_change_to_them_is_another_spec(course):
    changes = [one for name, one in CHANGES.items() if name != "the solution"]
    changes += [(f"{LAB}/lab.toml", 'std = "gnu17"\n' + CHANGES["a ban"][1])]
    changes.insert(0, ("solutions/01-twice/hidden/data/nine.inc", "#define NINE 8\n"))
    changes.sort(key=lambda change: change[0] == f"{LAB}/factor.h")  # which drops an #include
    digests = [spec(course).digest]
    for name, text in changes:
        write(course, {name: text})
        digests.append(spec(course).digest)
    assert len(set(digests)) == len(digests)


def test_a_handout_has_the_public_ones_and_replays_the_graders_token(course, tmp_path):
    files = handout.contents(assigned(course, ["twice"]))
    assert FILES.keys() <= files.keys() and not HIDDEN.keys() & files.keys()
    given = tmp_path / "handout"
    write(given, {name: files[name] for name in files if name.startswith(("labs/", "common/"))})
    assert grade(given, WRONG).tests[1].replay == grade(course, WRONG).tests[1].replay
    token = grade(given, WRONG).tests[1].replay
    write(given, dict([CHANGES["an included file"]]))
    assert "the source has changed" in chanlab(given, "replay", token).stderr


def test_a_bundle_has_them_all(course, tmp_path):
    write(tmp_path / "bundle", bundle.course(assigned(course, ["twice"])))
    (step,) = assignment.load(tmp_path / "bundle" / bundle.ASSIGNMENT).steps
    assert jobs.StepSpec.of(step, 0).digest == spec(course).digest


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("../../../solutions/01-twice/hidden/data/nine.inc", "students must not get"),
        ("link.inc", "students must not get"),
        ("../twice.c", "which learners edit"),
        ("../../../../outside.h", "outside the course"),
    ],
)
def test_a_handout_is_refused_if_a_public_test_includes_what_cannot_go(course, name, words):
    write(course, {"../outside.h": "", f"{LAB}/tests/want.inc": f'#include "{name}"\n'})
    (course / LAB / "tests/link.inc").symlink_to(course / "solutions/01-twice/twice.c")
    with pytest.raises(ChanlabError, match=words):
        handout.contents(assigned(course, ["twice"]))


@pytest.mark.parametrize(
    ("name", "verdict"),
    [
        ("../../common/shared.h", "pass"),
        ("tests/want.inc", "forbidden"),
        ("tests/check_nine.inc", "forbidden"),
        ("../../solutions/01-twice/hidden/data/nine.inc", "forbidden"),
    ],
)
def test_a_solution_may_include_a_shared_header_but_no_tests_data(course, name, verdict):
    assert grade(course, f'#include "{name}"\n{SOURCE}').verdict == verdict


def test_a_solution_may_embed_what_its_skeleton_does(course):
    embeds = 'const char two[] = {\n#embed "two.bin"\n};\n'
    write(course, {f"{LAB}/two.bin": "\2"})
    source = embeds + "int twice(int n) { return two[0] * n; }"
    assert grade(course, source).verdict == "forbidden"
    write(course, {f"{LAB}/.skeleton/twice.c": embeds})
    assert grade(course, source).passed
    assert f"{LAB}/two.bin" in spec(course).public


@pytest.fixture
def from_first_release(tmp_path):
    """A course, with a result and tokens that chanlab 0.1 made. The result's picture is cut."""
    write(tmp_path, json.loads(Path(__file__).with_name("stored_by_0.1.json").read_text()))
    return tmp_path


def test_a_stored_result_of_the_first_release_is_reused_with_a_notice(from_first_release):
    course, homework = from_first_release, 'title = "H"\nsteps = ["half/1"]\n'
    write(course, {"hw.toml": homework})
    (stored,) = course.glob("out/results/*.json")
    before = stored.read_bytes()
    said = classes.grade(course, "--assignment", "hw.toml").stdout
    assert "Ran 0 steps, and reused 1 stored result" in said
    assert "Another compiler or chanlab made 1" in said
    assert (classes.scores(course / "out"), stored.read_bytes()) == ({"ada": "2"}, before)
    report = json.loads(before)["tests"][1]["report"]
    feedback = (course / "out/feedback/ada/feedback.txt").read_text()
    assert " ".join(report.split()) in " ".join(feedback.split())

    # So is one that only the Python code tells from ours.
    assert "Another" not in classes.grade(course, "--assignment", "hw.toml", "--afresh").stdout
    stored.write_text(re.sub(r", grader \w+", ", grader 0", stored.read_text()))
    assert "Another compiler or" in classes.grade(course, "--assignment", "hw.toml").stdout


def test_the_tokens_of_the_first_release_find_their_source(from_first_release):
    course = from_first_release
    shutil.copy(course / "class/ada/half.c", course / "labs/01-half")
    for token in (course / "tokens.txt").read_text().split():
        assert chanlab(course, "replay", token).stdout.startswith("wrong")
