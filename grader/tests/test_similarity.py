"""Copies are flagged through disguise, and honest work and skeletons are not."""

import re

import pytest
from kit import ROOT

from chanlab.classroom.assign import assignment
from chanlab.classroom.grading import similarity
from chanlab.classroom.intake.submission import Found, skeleton
from chanlab.course.course import Course

HOMEWORK = assignment.of_targets(Course(ROOT), ["pubsub/2"])
(LAB,) = HOMEWORK.labs
REFERENCE = "solutions/09-pubsub/loop.c"
ALTERNATIVE = "solutions/09-pubsub/alternatives/2-one-mailbox/loop.c"


def text(path):
    return (ROOT / path).read_text()


def disguised(source):
    source = re.sub(r"//.*", "/* my own work */", source).replace("    ", "\t")
    return re.sub(r"\b(s|r|e|loop|Request|reply|quit|subscribers)\b", r"my_\1", source)


def flags(**sources):
    index = similarity.Index(HOMEWORK)
    for student, source in sources.items():
        index.add(student, Found({(LAB.name, "loop.c"): source.encode()}))
    return {(m.student, group.who, m.same_text) for group in index.groups() for m in group.matches}


@pytest.mark.parametrize("path", [REFERENCE, ALTERNATIVE])
def test_a_copy_of_a_solution_is_flagged(path):
    assert flags(ada=text(path)) == {("ada", path, True)}
    assert flags(ada=disguised(text(path))) == {("ada", path, False)}


def test_a_classmates_copy_is_flagged_and_other_work_is_not():
    own = text("solutions/09-pubsub/alternatives/1-whoever-is-ready/mutex.c")
    edited = disguised(own) + "int extra;\n"
    other = text("solutions/09-pubsub/alternatives/1-two-locks/mutex.c")
    assert flags(ada=own, bob=other, eve=edited, max=own) == {
        ("eve", "ada", False),
        ("max", "ada", True),
    }


def test_a_short_answer_is_flagged_only_for_the_same_text():
    short = "int f(int *s) { while (s[0] < 9) s[1] += s[2] * 7 - (s[3] ^ s[4]); return !s; }"
    assert flags(ada=short, bob=disguised(short), eve=short) == {("eve", "ada", True)}


def test_the_skeleton_does_not_count():
    begun = skeleton(LAB, "loop.c").decode() + "int begun;\n"
    assert flags(ada=begun, bob=begun) == set()


def test_a_class_of_copies_costs_a_few_comparisons_each(monkeypatch):
    compared = []
    monkeypatch.setattr(similarity, "_match", lambda new, others: compared.append(len(others)))
    flags(**{f"s{n}": f"{text(REFERENCE)}int n = {n};" for n in range(200)})
    assert 10 < max(compared) < 60
