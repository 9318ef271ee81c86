"""`verify` must itself fail when a lab is unsound."""

import difflib

import pytest
from kit import REFERENCE, chanlab, make_course, write

from chanlab.authoring import mutate, verify
from chanlab.build import references
from chanlab.course.course import Course
from chanlab.model.errors import ChanlabError

SOLUTIONS = "solutions/01-twice"


def diff(old, new):
    lines = old.splitlines(True), new.splitlines(True)
    return "".join(difflib.unified_diff(*lines, "twice.c", "twice.c"))


def patch(verdict, old, new):
    return f"Step: 1\nVerdict: {verdict}\n\n{diff(REFERENCE, REFERENCE.replace(old, new))}"


@pytest.fixture
def course(tmp_path):
    files = {
        f"{SOLUTIONS}/alternatives/1-sum/twice.c": "int twice(int n) { return n + n; }\n",
        f"{SOLUTIONS}/mistakes/a.patch": patch("wrong", "n + n", "n * n"),
        f"{SOLUTIONS}/mistakes/b.patch": patch("deadlock", "chan_send(c, n);", ""),
        f"{SOLUTIONS}/mistakes/c.patch": patch("panic", "go(add, c);", "chan_close(c); add(c);"),
    }
    write(make_course(tmp_path), files)
    return tmp_path


def faults(course):
    (report,) = verify.verify(Course(course).steps, seeds=2, schedules=None)
    return report.faults


def test_a_sound_lab(course):
    assert faults(course) == ()


def test_each_kind_of_unsoundness_is_reported(course):
    files = {
        "labs/01-twice/.skeleton/twice.c": "int twice(int n) { int unused; return 0; }\n",
        f"{SOLUTIONS}/alternatives/1-sum/twice.c": "int twice(int n) { return n; }\n",
        f"{SOLUTIONS}/mistakes/a.patch": patch("wrong", "n + n", "2 * n"),
        f"{SOLUTIONS}/mistakes/b.patch": patch("race", "chan_send(c, n);", ""),
    }
    write(course, files)
    (course / SOLUTIONS / "mistakes/c.patch").unlink()
    found = "\n".join(faults(course))
    assert "it needs 3 mistakes" in found
    assert "the skeleton has a warning: unused variable" in found
    assert "the skeleton must score 0, but it passes of_zero" in found
    assert "the skeleton has no TODO" in found
    assert "alternatives/1-sum must get `pass`, but with seed 0 it gets `wrong`" in found
    assert "a.patch must get `wrong`, but with seed 0 it passes" in found
    assert "b.patch must get `race`, but with seed 0 it gets `deadlock`" in found


@pytest.mark.parametrize("folder", ["labs/01-twice/tests", f"{SOLUTIONS}/hidden"])
def test_a_test_that_no_step_lists_is_a_fault(course, folder):
    write(course, {f"{folder}/more.c": '#include "gotest.h"\nTEST(forgotten, "f") {}\n'})
    (fault,) = faults(course)
    assert f"`forgotten` of {folder.rpartition('/')[2]}/more.c never runs" in fault


def test_a_patch_that_no_longer_applies_is_an_error(course):
    write(course, {f"{SOLUTIONS}/twice.c": REFERENCE.replace("n + n", "2 * n")})
    with pytest.raises(ChanlabError, match="does not apply"):
        faults(course)


def as_saved_on_windows(text):
    return "\ufeff" + text.replace("\n", "\r\n")


@pytest.mark.parametrize("save_file", [str, as_saved_on_windows])
@pytest.mark.parametrize("save_patch", [str, as_saved_on_windows])
def test_an_alternative_may_be_a_patch_on_another(course, save_file, save_patch):
    doubled, shifted = (REFERENCE.replace("n + n", new) for new in ("2 * n", "n << 1"))
    files = {
        "twice.c": save_file(REFERENCE),
        "alternatives/1-Doubles.patch": save_patch(diff(REFERENCE, doubled)),
        "alternatives/1-shifts.patch": save_patch(f"Base: 1-Doubles\n\n{diff(doubled, shifted)}"),
    }
    write(course / SOLUTIONS, files)
    (step,) = Course(course).steps
    assert references.alternatives_of(step) == ["1-doubles", "1-shifts", "1-sum"]
    assert references.reference(step, "1-shifts") == {"twice.c": shifted.encode()}


@pytest.mark.parametrize(
    ("name", "header", "problem"),
    [
        ("1-a", "Base: 1-gone", "has no `1-gone`, which 1-a.patch has as its `Base`"),
        ("1-a", "Base: 1-a", "is based on itself"),
        ("1-a", "Base: 1-sum", "1-a.patch does not apply"),
        ("1-sum", "", "have one name"),
    ],
)
def test_a_bad_alternative_is_an_error(course, name, header, problem):
    text = f"{header}\n\n{diff(REFERENCE, REFERENCE.replace('n + n', '2 * n'))}"
    write(course / SOLUTIONS, {f"alternatives/{name}.patch": text})
    with pytest.raises(ChanlabError, match=problem):
        faults(course)


def test_the_solution_shown_may_come_from_a_patch(course):
    plain = REFERENCE.replace("n + n", "2 * n")
    write(course / SOLUTIONS, {"alternatives/1-plain.patch": diff(REFERENCE, plain)})
    chanlab(course, "solution", "twice/1")
    assert "+    chan_send(c, 2 * n);" in chanlab(course, "solution", "twice/1").stdout


def test_each_kind_of_mutant_is_made():
    source = """\
void f(S *s) {
    chan(int) c = chan_make(int, size(s));
    go(work, s);
    go_copy(work, (S){1, 2});
    mutex_lock(&s->mu);
    if (s->n)
        mutex_unlock(&s->mu);
    mutex_unlock(&s->mu);
    mutex_lock(&s->mu);
    defer_unlock(&s->mu);
    chan_close(c);
    wg_wait(&s->wg);
    timer_stop(s->t);
}
"""
    made = {m.name.removeprefix("a.c: f: "): m.source for m in mutate.mutants("a.c", source)}
    assert made["no lock of &s->mu"].count("&s->mu") == 2
    assert made["no lock of &s->mu #2"].count("&s->mu") == 3
    assert "chan_make(int, 0)" in made["no buffer in chan_make(int, size(s))"]
    assert "    work(s);" in made["work inline"]
    assert "own = ((S){1, 2}); work(&own);" in made["work inline #2"]
    for call in ("chan_close(c)", "wg_wait(&s->wg)", "timer_stop(s->t)"):
        assert call not in made[f"no {call}"]


def test_a_survivor_needs_a_reason_and_a_reason_needs_a_survivor(course):
    write(
        course,
        {f"{SOLUTIONS}/twice.c": REFERENCE.replace("    return", "    chan_close(c);\n    return")},
    )
    (tally,) = mutate.mutate(Course(course).steps)
    assert (tally.made, tally.killed, tally.explained) == (2, 1, 0)
    assert '"twice.c: twice: no chan_close(c)" survives' in tally.faults[0]

    reasons = '"twice.c: twice: no chan_close(c)" = "Nobody waits."\n"twice.c: gone" = "Stale."\n'
    write(course, {f"{SOLUTIONS}/survivors.toml": reasons})
    (tally,) = mutate.mutate(Course(course).steps)
    assert (tally.explained, len(tally.faults)) == (1, 1)
    assert "no such mutant" in tally.faults[0]
