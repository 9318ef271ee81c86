"""A student's page and the class's, from stored results alone."""

import re
from dataclasses import replace

import pytest
from kit import REFERENCE, make_longer_course
from test_picture_page import BROWSER, tab  # noqa: F401

from chanlab.classroom import pages
from chanlab.classroom.assign import assignment as assignments
from chanlab.classroom.assign.lateness import Penalty
from chanlab.classroom.gradebooks.gradebook import Grade
from chanlab.classroom.grading.marks import HandMark, Marks, scored
from chanlab.classroom.grading.outcome import Outcome, TestOutcome
from chanlab.classroom.intake.students import Student
from chanlab.classroom.intake.submission import Found
from chanlab.course.course import Course

# These have only the fields that chanlab 0.1.0 stored.
RACE = {
    "verdict": "race",
    "kind": "data-race",
    "message": "data race on n",
    "picture": "<p>",
    "report": """\
Write of n by goroutine 2 (add):
      labs/01-twice/twice.c:7: chan_send(c, n + n);
Previous read of n by goroutine 1 (the test):
      labs/01-twice/twice.c:14: chan_recv(c, &n);
Goroutine 2 created at:
  twice()
      labs/01-twice/twice.c:12

How it happened:
  1 test  tests/twice.c:3  <b>
  2 add   twice.c:6  twice.c:999""",
}
WRONG = RACE | {
    "verdict": "wrong",
    "kind": "expectation",
    "message": "the result\n  expected: <6>\x1b",
    "report": "tests/twice.c:3\n\nHow it happened:\n twice.c:6\n twice.c:14\n\ntwice.c:1",
}


def broken(name):
    message = f"use of undeclared identifier '{name}'"
    report = f"labs/01-twice/twice.c:5:9: error: {message}"
    return {"verdict": "compile-error", "kind": "compile", "message": message, "report": report}


@pytest.fixture(scope="module")
def homework(tmp_path_factory):
    course = Course(make_longer_course(tmp_path_factory.mktemp("course")))
    return assignments.of_targets(course, ["twice/1", "twice/2"])


def marked(homework, failure, source=REFERENCE):
    steps = (
        scored(
            step, Outcome(step.id, "", tuple(TestOutcome(t.name, **failure) for t in step.tests))
        )
        for step in homework.steps
    )
    return Marks(Found({("01-twice", "twice.c"): source.encode()}), tuple(steps))


def student(name):
    return Student(name, sent=[list], folder=re.sub(r"\W", "", name))


def page_of(marks):
    return dict(pages.for_student("H", student("ada"), marks, Penalty()))["index.html"].decode()


def class_page(homework, everybody, **changes):
    causes, grades = pages.Causes(), []
    for name, marks in everybody.items():
        causes.add(student(name), marks)
        grades.append(replace(Grade.of(student(name), marks, Penalty()), **changes))
    return pages.for_class(homework, grades, causes, [], []).decode()


def failing_lines(page):
    return [int(line) for line in re.findall(r':(\d+)" class="failing"', page)]


@pytest.mark.parametrize(("failure", "lines"), [(RACE, [7, 14]), (WRONG, [14]), (broken("x"), [5])])
def test_a_failure_is_linked_to_its_lines_and_every_link_leads_somewhere(failure, lines, homework):
    page = page_of(marked(homework, failure))
    assert failing_lines(page) == lines
    top = page.partition("What to do next")[2].partition("</section>")[0]
    assert f'href="#01-twice/twice.c:{lines[0]}"' in top
    assert "chanlab check twice/1" in top
    assert ("expected: &lt;6&gt;\\x1b" in top) == (failure is WRONG)
    assert set(re.findall(r'href="#(.*?)"', page)) <= set(re.findall(r' id="(.*?)"', page))
    assert "twice.c:3</a>" not in page  # which is the test's


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_code_is_highlighted_numbered_as_clang_does_and_stays_text(ending, homework):
    source = "\ufeff\n/* </code><script>\f\u2028\x1b\n*/\nreturn 1;".replace("\n", ending)
    page = page_of(marked(homework, {"verdict": "pass"}, source))
    assert re.search(r'<i>4</i><code><span class="k">return</span>', page)
    assert page.count("<i>") == 4
    assert not re.search("<script|\x1b|What to do next", page)


def test_a_waived_failure_is_not_the_next_thing_and_hand_marks_are_shown(homework):
    marks = marked(homework, WRONG)
    steps = tuple(replace(s, waived=frozenset(t.name for t in s.tests)) for s in marks.steps)
    page = page_of(replace(marks, steps=steps, by_hand=(HandMark("adjust", 2, "Good <work>"),)))
    assert "What to do next" not in page
    assert failing_lines(page) == []
    assert "of_zero (waived)" in page
    assert page.count("Good &lt;work&gt;") == 1


def test_the_class_page_groups_by_cause_and_names_everybody(homework):
    everybody = {f"r{n}": marked(homework, RACE | {"message": f"on v{n}"}) for n in range(50)}
    everybody |= {name: marked(homework, broken(name)) for name in ("<ann>", "bob")}
    page = class_page(homework, everybody, change="From 8 to 10.")
    groups = re.findall(r"<summary><b>(\d+) students</b> in (\S+):(.*?)</details>", page, re.S)
    assert [(int(size), where) for size, where, _ in groups] == [
        (50, "01-twice/1"),
        (50, "01-twice/2"),
        (2, "01-twice/twice.c"),
    ]
    links = re.findall(r'href="feedback/(\w+)/index.html#01-twice/twice.c:7"', groups[0][2])
    assert links == [f"r{n}" for n in range(50)]
    assert "<ann>" not in page
    assert page.count("From 8 to 10.") == 52


@pytest.mark.skipif(not BROWSER, reason="no chromium on PATH")
def test_the_pages_fit_a_phone(homework, tab):  # noqa: F811
    marks = marked(homework, RACE | {"message": "m" * 300}, REFERENCE + "x" * 300)
    tab.set_viewport_size({"width": 390, "height": 800})
    for page in (page_of(marks), class_page(homework, {"n" * 200: marks})):
        tab.set_content(page)
        assert tab.evaluate("document.documentElement.scrollWidth") == 390
