"""A result is reused only while nothing that went into it has changed."""

from dataclasses import replace

import pytest
from kit import MANIFEST, REFERENCE, STUCK, grade, make_course, write

from chanlab.build import compiler, toolchain
from chanlab.course.course import Course
from chanlab.search import step_grader
from chanlab.search.search import Budget
from chanlab.system import kit, processes

LAB = "labs/01-twice"
SOURCE = '#include "factor.h"\n' + REFERENCE.replace("n + n", "FACTOR * n")
TESTS = """\
#include "gotest.h"
#include "want.inc"
#include "../../../common/shared.h"
#define NAMED_BY_MACRO "zero.h"
#include NAMED_BY_MACRO
#if __has_embed("absent.bin")
#error
#elif __has_include("extra.h")
#include "extra.h"
#else
#define EXTRA 0
#endif
static const char three[] = {
#embed "a $3 #.bin"
};
int twice(int n);
TEST(of_zero, "") { expect_eq(twice(0), ZERO + SHARED + EXTRA, "the result"); }
TEST(of_three, "") { expect_eq(twice(three[0]), WANT, "the result"); }
"""
FILES = {
    f"{LAB}/factor.h": '#include "parts/two.h"\n#define FACTOR TWO\n',
    f"{LAB}/parts/two.h": "#define TWO 2\n",
    f"{LAB}/zero.h": "#define ZERO 0\n",
    f"{LAB}/tests/twice.c": TESTS,
    f"{LAB}/tests/want.inc": "#define WANT 6\n",
    f"{LAB}/tests/a $3 #.bin": "\3",
    "common/shared.h": "#define SHARED 0\n",
}
CHANGES = {
    "the solution": (f"{LAB}/twice.c", STUCK),
    "a header": (f"{LAB}/factor.h", "#define FACTOR 3\n"),
    "a header in a subfolder": (f"{LAB}/parts/two.h", "#define TWO 3\n"),
    "a shared header": ("common/shared.h", "#define SHARED 1\n"),
    "an included file": (f"{LAB}/tests/want.inc", "#define WANT 7\n"),
    "an embedded file": (f"{LAB}/tests/a $3 #.bin", "\4"),
    "a new file that shadows one": (f"{LAB}/tests/zero.h", "#define ZERO 1\n"),
    "a new file that was asked for": (f"{LAB}/extra.h", "#define EXTRA 1\n"),
    "a ban": (f"{LAB}/lab.toml", MANIFEST.replace("mutex_*", "chan_make")),
    "a hidden test": (
        "solutions/01-twice/hidden/twice.c",
        '#include "gotest.h"\nTEST(of_nine, "") { panic("!"); }',
    ),
}
FEW = Budget(schedules=2)


def check(course, budget=FEW, afresh=False):
    return step_grader.check_step(Course(course).steps[0], None, budget, afresh)


def spy(monkeypatch, module, name):
    calls, real = [], getattr(module, name)
    monkeypatch.setattr(module, name, lambda *given: calls.append(given) or real(*given))
    return calls


@pytest.fixture
def course(tmp_path):
    """Its solution has passed."""
    write(make_course(tmp_path), FILES | {f"{LAB}/twice.c": SOURCE})
    assert check(tmp_path).passed
    return tmp_path


def test_a_known_result_starts_no_process(course, monkeypatch):
    started = spy(monkeypatch, processes, "run")
    write(course, {f"{LAB}/README.md": "New.", f"{LAB}/tests/unused.inc": ""})
    assert check(course).passed
    assert started == []


@pytest.mark.parametrize("change", CHANGES)
def test_any_change_counts(course, change):
    write(course, dict([CHANGES[change]]))
    assert not check(course).passed


def test_a_file_that_changes_while_it_is_compiled_is_compiled_again(course, monkeypatch):
    real = processes.run

    def run(command, *rest):
        done = real(command, *rest)
        if course / LAB / "tests/twice.c" in command:
            write(course, {f"{LAB}/tests/want.inc": "#define WANT 7\n"})
        return done

    write(course, {f"{LAB}/tests/want.inc": "#define WANT (6)\n"})
    with monkeypatch.context() as patch:
        patch.setattr(processes, "run", run)
        check(course)
    assert not check(course).passed


@pytest.mark.parametrize("name", ["a\\ b", "a\nb", "\udcff"])
def test_the_course_may_be_in_a_folder_of_any_name(tmp_path, name):
    course = make_course(tmp_path / name)
    plain = TESTS.replace('#embed "a $3 #.bin"', "3")  # clang cannot embed past a backslash.
    write(course, FILES | {f"{LAB}/twice.c": SOURCE, f"{LAB}/tests/twice.c": plain})
    assert check(course).passed
    write(course, dict([CHANGES["an included file"]]))
    assert not check(course).passed


def test_a_header_that_was_missing_is_found_once_it_is_there(tmp_path):
    assert grade(make_course(tmp_path), SOURCE).verdict == "compile-error"
    write(tmp_path, FILES)
    assert grade(tmp_path, SOURCE).passed


def test_another_budget_a_wish_or_another_grader_runs_it_again(course, monkeypatch):
    compiled, ours = spy(monkeypatch, compiler, "compile_file"), toolchain.identity()
    assert check(course, replace(FEW, seed=1)).passed
    assert check(course, afresh=True).passed
    monkeypatch.setattr(toolchain, "identity", lambda: replace(ours, grader="edited"))
    assert check(course).passed
    assert toolchain.identity().build_key == ours.build_key
    assert len(compiled) == 3 * len(toolchain.CHECKED_BUILDS)  # the solution, and never the tests


def test_the_identity_covers_each_file_of_the_grader_and_no_stray(tmp_path, monkeypatch):
    def source_with(files):
        write(tmp_path, files)
        return list(kit.grader_source())

    monkeypatch.setattr(kit, "PACKAGE", tmp_path)
    first = source_with({"a/b/c.py": "", "report/picture/page.js": "old"})
    strays = ["kit/harness/debug/gdb_commands.py", "a/__pycache__/c.pyc", "a/.#c.py", "a/c.py~"]
    assert source_with(dict.fromkeys(strays, "")) == first
    second = source_with({"report/picture/page.js": "new"})
    assert first != second != source_with({"a/b/c.py": "pass"})
