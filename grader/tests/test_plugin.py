"""Grading through pytest."""

import os
import subprocess
import sys
from collections import Counter
from xml.etree import ElementTree

import pytest
from kit import MANIFEST, grade, make_course, write


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = make_course(tmp_path_factory.mktemp("course"))
    write(folder, {"labs/01-twice/twice.c": "int twice(int n) { return n == 3 ? 7 : 2 * n; }\n"})
    return folder


def run(course, *arguments, **environment):
    command = [sys.executable, "-m", "pytest", "-q", "labs/01-twice", *arguments]
    return subprocess.run(
        command,
        cwd=course,
        env=os.environ | environment,
        capture_output=True,
        text=True,
        check=False,
    )


def test_an_item_for_each_test_and_junit(course):
    done = run(course, "--junitxml=out.xml")
    assert done.returncode == 1
    assert "1 failed, 2 passed" in done.stdout
    cases = {c.get("name"): c for c in ElementTree.parse(course / "out.xml").iter("testcase")}
    assert list(cases) == ["of_zero", "of_three", "of_nine"]
    assert "actual: 7" in cases["of_three"].find("failure").text
    properties = {p.get("name"): p.get("value") for p in cases["of_three"].iter("property")}
    assert (properties["verdict"], float(properties["max_score"])) == ("wrong", 4)


@pytest.mark.parametrize(
    ("arguments", "summary"),
    [
        (["-k", "zero"], "1 passed, 2 deselected"),
        (["-k", "step1 and not three"], "2 passed, 1 deselected"),
        (["-x"], "1 failed, 1 passed"),
        (["--chanlab-from=solutions"], "3 passed"),
    ],
)
def test_selection(course, arguments, summary):
    assert summary in run(course, *arguments).stdout.splitlines()[-1]


def test_a_broken_toolchain_is_not_a_failed_test(course):
    done = run(course, CHANLAB_CLANG="no-such-clang")
    assert done.returncode == 2
    assert "failed" not in done.stdout


def test_the_items_add_up_to_the_steps_score_when_one_of_weight_0_fails(tmp_path):
    manifest = MANIFEST.replace("of_nine = 1", "of_nine = 0")
    write(make_course(tmp_path), {"labs/01-twice/lab.toml": manifest})
    graded = grade(tmp_path, "int twice(int n) { return n == 9 ? 0 : 2 * n; }\n")
    run(tmp_path, "--junitxml=out.xml")
    sums = Counter()
    for one in ElementTree.parse(tmp_path / "out.xml").iter("property"):
        if one.get("name").endswith("score"):
            sums[one.get("name")] += float(one.get("value"))
    assert (sums["score"], sums["max_score"]) == (graded.score, graded.max_score) == (6, 8)
