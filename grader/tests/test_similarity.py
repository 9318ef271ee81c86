"""Copies are flagged through disguise, and honest work and skeletons are not."""

import re

import pytest
from classes import grade, table
from disguises import disguised
from kit import ROOT, make_course, write

from chanlab.classroom.assign import assignment
from chanlab.classroom.intake.submission import Found, skeleton
from chanlab.classroom.similarity import alignment, fingerprints, index
from chanlab.course.course import Course
from chanlab.system.errors import ChanlabError

HOMEWORK = assignment.of_targets(Course(ROOT), ["pubsub/2"])
(LAB,) = HOMEWORK.labs
REFERENCE = "solutions/09-pubsub/loop.c"
# These solve other labs, so they are like none of this one's references.
OWN = (ROOT / "solutions/12-mux/mux.c").read_text()
OTHER = (ROOT / "solutions/06-pool/pool.c").read_text()


def flags(earlier=(), **sources):
    found = index.Index(HOMEWORK, earlier)
    for student, source in sources.items():
        found.add(student, Found({(LAB.name, "loop.c"): source.encode()}))
    return {(m.work.who, g.work.who, m.same_text) for g in found.groups() for m in g.matches}


def prints(body):
    return fingerprints.of(f"int f(S *s, int i, int n) {{ {body} }}".encode())


@pytest.mark.parametrize(
    "ways",
    [
        ("i++;", "++i;", "i += 1;", "i = i + 1;", "i = 1 + i;", "n++; // mine"),
        ("s->a = 0; s->b++; g(s->a);", "s->b++; s->a = NULL; g((*s).a);"),
        ("for (i = 0; i < n; i++) g(i);", "i = 0; while (n > i) { g(i); ++i; }"),
        ("if (i == 0) g(); else h();", "if (i) { h(); } else { g(); }", "if (!i) g(); else h();"),
        ("for (;;) g();", "while (true) g();", "do g(); while (1);"),
        ("return g(i);", "int r = g(i); int unused = 3; return (int)r;"),
    ],
)
def test_each_way_to_write_a_thing_has_the_same_fingerprints(ways):
    assert len({prints(way) for way in ways}) == 1


def test_another_meaning_has_other_fingerprints():
    bodies = ("i++;", "i--;", "g(i);", "h(i);", "g(i); h(i);", "h(i); g(i);", "g(i); h(n);")
    assert len({prints(body) for body in bodies}) == len(bodies)


def test_copies_of_a_reference_are_flagged_for_it_and_not_for_each_other():
    source = (ROOT / REFERENCE).read_text()
    assert flags(ada=source, bob=disguised(source, "and padded")) == {
        ("ada", REFERENCE, True),
        ("bob", REFERENCE, False),
    }


def test_a_classmates_copy_is_flagged_and_other_work_is_not():
    saved_on_windows = OWN.replace("\n", "\r\n")
    assert flags(ada=OWN, bob=OTHER, eve=disguised(OWN, "and padded"), max=saved_on_windows) == {
        ("eve", "ada", False),
        ("max", "ada", True),
    }


@pytest.mark.parametrize("path", ["ada/loop.c", "feedback/ada/09-pubsub/loop.c"])
def test_an_earlier_term_is_compared_with_but_not_within(path, tmp_path):
    write(tmp_path, {path: OWN, path.replace("ada", "bob"): OWN})
    copy = disguised(OWN, "and respelt")
    assert flags([tmp_path], eve=copy, max=OTHER) == {("eve", f"{tmp_path}: ada", False)}


def test_an_earlier_term_of_another_lab_is_refused(tmp_path):
    write(tmp_path, {"ada/pool.c": OTHER})
    with pytest.raises(ChanlabError, match="none of this assignment's files"):
        flags([tmp_path])


def test_a_short_answer_is_flagged_only_for_the_same_text():
    short = (ROOT / "solutions/01-goroutines/copier.c").read_text()
    assert flags(ada=short, bob=disguised(short, "renamed"), eve=short) == {("eve", "ada", True)}


def test_the_skeleton_does_not_count():
    begun = skeleton(LAB, "loop.c").decode() + "int begun;\n"
    assert flags(ada=begun, bob=begun) == set()


@pytest.mark.parametrize("junk", ["(" * 5000, "if (a) " * 5000 + ";", "a + " * 5000 + "1;", "\0"])
def test_deep_nesting_and_syntax_errors_leave_the_rest_of_a_file_readable(junk):
    beside = fingerprints.of(f"{OWN}int f() {{ {junk} }}".encode())
    assert fingerprints.of(OWN.encode()) <= beside


def test_a_copy_is_found_in_a_crowd_with_a_few_comparisons_each(monkeypatch):
    compared, likeness = [], index.likeness
    monkeypatch.setattr(index, "likeness", lambda *pair: compared.append(1) or likeness(*pair))
    crowd = {f"s{n}": f"{OWN}void f() {{ g({n}); h({n}); }}" for n in range(60)}
    assert ("eve", "s55", False) in flags(**crowd, eve=disguised(crowd["s55"], "renamed"))
    assert len(compared) < 61 * 12


def test_functions_stand_beside_their_copies_whatever_the_order():
    left = b"void a() {\n g(1);\n h();\n}\n// b\nvoid b() {\n k(2);\n}\n"
    right = b"void c() {\n m();\n}\nvoid y() {\n k(2);\n}\nvoid z() {\n n();\n g(1);\n}\n"
    rows = [[p and (p.lines, p.matching) for p in row] for row in alignment.rows(left, right)]
    assert rows == [
        [(range(1, 5), {2}), (range(7, 11), {9})],
        [(range(5, 9), {7}), (range(4, 7), {5})],
        [None, (range(1, 4), set())],
    ]


def test_grade_shows_each_match_side_by_side(tmp_path, harness):
    copy = disguised(OWN, "and respelt") + "\n// </code><script>\x1b\n"
    write(make_course(tmp_path), {"old/ada/twice.c": OWN, "class/<eve>/twice.c": copy})
    assert "1 group of similar files" in grade(tmp_path, "--earlier", "old").stdout
    _, row = table((tmp_path / "out/similar.csv").read_bytes())
    assert row[:3] + row[4:6] == ["01-twice/twice.c", "<eve>", "old: ada", "no", "earlier term"]
    assert f'href="{row[6]}"' in (tmp_path / "out/index.html").read_text()
    page = (tmp_path / "out" / row[6]).read_text()
    assert not re.search("<script|<eve|\x1b", page)
    assert page.count("<i>") == len(OWN.splitlines()) + len(copy.splitlines())
    assert page.count('class="alike"') > 80
