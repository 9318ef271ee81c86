"""`verify` must itself fail when a lab is unsound."""

import difflib
import shutil

import pytest
from kit import MANIFEST, REFERENCE, SKELETON, chanlab, make_course, make_longer_course, write

from chanlab.authoring import readiness, verify
from chanlab.build import references
from chanlab.course.course import Course
from chanlab.search import step_grader
from chanlab.system.errors import ChanlabError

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
    (report,) = verify.verify(Course(course).steps, seeds=1, schedules=None)
    assert (report.faults, report.advice) == ((), ())


def test_parts_that_a_lab_works_without_are_advice(tmp_path):
    manifest = (make_longer_course(tmp_path) / "labs/01-twice/lab.toml").read_text()
    files = {
        "lab.toml": manifest.replace(', "c"]', "]"),
        ".skeleton/twice.c": SKELETON.replace("// TODO", ""),
    }
    write(tmp_path / "labs/01-twice", files)
    done = chanlab(tmp_path, "verify", "twice/1", "twice/2")
    assert (done.returncode, "FAULTY" in done.stdout) == (0, False), done.stdout
    advice = "\n".join(line for line in done.stdout.split("\n") if line.startswith("  advice: "))
    for part in ("2 hints", "hidden test", "1-NAME", "mistakes/", "TODO", "alternatives/1-plain"):
        assert part in advice


def test_each_kind_of_unsoundness_is_reported(course):
    files = {
        "labs/01-twice/.skeleton/twice.c": "int twice(int n) { int unused; return 0; }\n",
        f"{SOLUTIONS}/alternatives/1-sum/twice.c": "int twice(int n) { return n; }\n",
        f"{SOLUTIONS}/mistakes/a.patch": patch("wrong", "n + n", "2 * n"),
        f"{SOLUTIONS}/mistakes/b.patch": patch("race", "chan_send(c, n);", ""),
    }
    write(course, files)
    found = "\n".join(faults(course))
    assert "the skeleton has a warning: unused variable" in found
    assert "the skeleton must score 0, but it passes of_zero" in found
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


# ---- What `assign` and `export` check first ----

SKELETON_FILE = "labs/01-twice/.skeleton/twice.c"
HOMEWORK = 'title = "t"\nsteps = ["twice"]\n'
HANDING_OUT = pytest.mark.parametrize(
    "command", ["assign hw.toml", "export gradescope --assignment hw.toml"]
)


def ready(course, seed=0):
    return readiness.require_ready(Course(course).steps, seed)


@HANDING_OUT
def test_a_lab_whose_reference_fails_is_not_handed_out(course, command):
    wrong = "int twice(int n) { return n == 9 ? 0 : 2 * n; }\n"
    write(course, {f"{SOLUTIONS}/twice.c": wrong, "hw.toml": HOMEWORK})
    done = chanlab(course, *command.split(), "--out", "out")
    assert (done.returncode, (course / "out").exists()) == (2, False)
    assert "twice/1: the reference gets `wrong` in of_nine" in done.stderr


def test_only_the_tests_that_are_assigned_must_pass(course):
    wrong = "int twice(int n) { return n == 9 ? 0 : 2 * n; }\n"
    write(course, {f"{SOLUTIONS}/twice.c": wrong, "hw.toml": f"{HOMEWORK}hidden_tests = false\n"})
    assert chanlab(course, "assign", "hw.toml", "--out", "out").returncode == 0
    write(course, {"hw.toml": HOMEWORK})
    assert "in of_nine" in chanlab(course, "assign", "hw.toml", "--out", "more").stderr


@HANDING_OUT
def test_a_lab_with_no_reference_is_handed_out_with_a_caution(course, command):
    write(course, {"hw.toml": HOMEWORK})
    (course / SOLUTIONS / "twice.c").unlink()
    done = chanlab(course, *command.split(), "--out", "out")
    assert (done.returncode, "twice/1 has no reference" in done.stdout) == (0, True)


def test_a_test_that_does_not_compile_is_refused_even_with_no_reference(course):
    shutil.rmtree(course / SOLUTIONS)
    write(course, {"labs/01-twice/tests/helper.c": "oops"})
    with pytest.raises(ChanlabError, match=r"helper\.c does not compile"):
        ready(course)


def test_a_skeleton_that_passes_is_refused_unless_it_earns_nothing(course):
    write(course, {SKELETON_FILE: "int twice(int n) { return 2 * n; }\n"})
    with pytest.raises(ChanlabError, match="the skeleton passes every test"):
        ready(course)
    write(course, {"labs/01-twice/lab.toml": MANIFEST.replace("points = 8", "points = 0")})
    assert ready(course) == []


@pytest.mark.parametrize(
    ("skeleton", "caution"),
    [
        ("// Write twice here.\n", "from a skeleton that gets `compile-error`"),
        ("int twice(int n) { return 0; }\n", "give 2 of its 8 points"),
    ],
)
def test_a_doubtful_skeleton_gets_a_caution(course, skeleton, caution):
    write(course, {SKELETON_FILE: skeleton})
    (given,) = ready(course)
    assert caution in given


def test_both_seeds_are_tried_and_only_what_changed_is_tried_again(course, monkeypatch):
    seeds, real_search = [], step_grader.search

    def search(subject, names, budget):
        seeds.append(budget.seed)
        return real_search(subject, names, budget)

    monkeypatch.setattr(step_grader, "search", search)
    assert ready(course, seed=7) == ready(course, seed=7) == []
    assert sorted(seeds) == [0, 7, 7]  # the reference under each, and the skeleton
    write(course, {f"{SOLUTIONS}/twice.c": REFERENCE.replace("n + n", "n * n")})
    with pytest.raises(ChanlabError, match="the reference gets `wrong`"):
        ready(course, seed=7)
