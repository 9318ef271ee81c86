"""A result is reused only while nothing that went into it has changed."""

import pytest
from kit import MANIFEST, REFERENCE, STUCK, grade, make_course, write

from chanlab.course.course import Course
from chanlab.search import result_cache, step_grader
from chanlab.search.search import Budget

LAB = "labs/01-twice"
SOURCE = '#include "factor.h"\n' + REFERENCE.replace("n + n", "FACTOR * n")


@pytest.fixture
def graded(tmp_path, monkeypatch):
    """A course whose reference has passed, and a list of the gradings since then."""
    course, calls, real = make_course(tmp_path), [], step_grader.grade
    write(course, {f"{LAB}/factor.h": "#define FACTOR 2\n"})
    assert grade(course, SOURCE).passed
    monkeypatch.setattr(step_grader, "grade", lambda *given: calls.append(given) or real(*given))
    return course, calls


def test_nothing_is_run_twice(graded):
    course, calls = graded
    assert grade(course, SOURCE).passed
    assert calls == []


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (f"{LAB}/twice.c", STUCK),
        (f"{LAB}/factor.h", "#define FACTOR 3\n"),
        (f"{LAB}/lab.toml", MANIFEST.replace("mutex_*", "chan_make")),
        (
            "solutions/01-twice/hidden/twice.c",
            '#include "gotest.h"\nTEST(of_nine, "") { panic("!"); }',
        ),
    ],
)
def test_any_change_counts(graded, name, text):
    course, _ = graded
    write(course, {name: text})
    assert not step_grader.check_step(Course(course).steps[0], None, Budget()).passed


@pytest.mark.parametrize(("budget", "afresh"), [(Budget(seed=1), False), (Budget(), True)])
def test_another_budget_or_a_wish_runs_it_again(graded, budget, afresh):
    course, calls = graded
    assert step_grader.check_step(Course(course).steps[0], None, budget, afresh).passed
    assert len(calls) == 1


def test_a_result_that_a_power_cut_has_shortened_is_not_used(graded):
    course, calls = graded
    stored = result_cache.slot(Course(course).steps[0], course / LAB, Budget())
    stored.write_bytes(stored.read_bytes()[:-9])
    assert grade(course, SOURCE).passed
    assert len(calls) == 1
