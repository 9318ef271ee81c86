"""Progress, list, hint, solution and reset, as a learner meets them."""

import json
import os
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from kit import REFERENCE, SKELETON, STUCK, chanlab, make_longer_course, write

from chanlab.course.course import Course
from chanlab.learner.progress import Progress

FILE = "labs/01-twice/twice.c"
PROGRESS = ".chanlab/progress.json"


@pytest.fixture
def course(tmp_path, harness):
    return make_longer_course(tmp_path / "my course")


def said(course, *arguments, status=0):
    done = chanlab(course, *arguments)
    assert done.returncode == status, done.stdout + done.stderr
    return " ".join((done.stdout + done.stderr).split())


def check(course, source, target="twice/1"):
    write(course, {FILE: source})
    return chanlab(course, "check", target)


def test_the_list_follows_a_step_from_new_to_broken(course):
    assert "> twice/1 Double it twice/2" in said(course, "list")
    check(course, STUCK)
    assert "> twice/1 deadlock Double it" in said(course, "list")
    check(course, REFERENCE)
    assert "twice/1 solved Double it > twice/2" in said(course, "list")
    assert "1 of 3 steps solved" in said(course / "labs/01-twice/tests", "list")
    write(course, {FILE: STUCK})
    assert "twice/1 solved, edited" in said(course, "list")
    assert "read step 1 " in said(course, "check", status=1)
    assert "> twice/1 broken" in said(course, "list")
    assert "0 of 3 steps solved" in said(course, "list")


def test_other_peoples_code_and_short_searches_are_not_progress(course):
    said(course, "check", "twice/1", "--from", "solutions")
    write(course, {FILE: REFERENCE})
    said(course, "check", "twice/1", "--schedules", "1")
    assert "0 of 3" in said(course, "list")


def test_format_1_of_the_progress_file_opens(course):
    record = {"has_passed": True, "source": "0", "verdict": "pass", "kind": "", "hints": 2}
    steps = {"01-twice/1": record | {"asked_for_solution": False}, "99-gone/1": record}
    write(course, {PROGRESS: json.dumps({"format": 1, "latest": "01-twice/1", "steps": steps})})
    assert "twice/1 solved, edited" in said(course, "list")
    assert "Hint 3 of 3" in said(course, "hint", "twice/1")
    assert json.loads((course / PROGRESS).read_text())["steps"]["99-gone/1"]["hints"] == 2


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ('{"format": 1, "lat', "is damaged"),
        ("[]", "is damaged"),
        ('{"format": 1, "latest": "", "steps": {"01-twice/1": {"hints": "2"}}}', "is damaged"),
        ('{"format": 2}', "newer chanlab"),
    ],
)
def test_an_unreadable_progress_file_is_left_alone_and_costs_no_verdict(course, text, complaint):
    write(course, {PROGRESS: text})
    assert complaint in said(course, "list", status=2)
    done = check(course, REFERENCE)
    assert done.returncode == 0
    assert complaint in " ".join(done.stderr.split())
    assert (course / PROGRESS).read_text() == text


def test_notes_made_at_once_are_all_kept(course):
    steps = Course(course).steps
    with ThreadPoolExecutor(3) as pool:
        for hints in range(1, 20):
            list(pool.map(lambda s, n=hints: Progress(Course(course)).note(s, hints=n), steps))
            assert [Progress(Course(course))[step].hints for step in steps] == [hints] * 3


def test_hints_come_one_level_at_a_time_after_the_one_for_the_verdict(course):
    first = said(course, "hint")
    assert "Hint 1 of 3 a Ask again" in first
    assert "About your" not in first
    check(course, STUCK)
    assert "About your `deadlock`: Who sends? Hint 1 of 3 a Hint 2 of 3 b Ask" in said(
        course, "hint"
    )
    said(course, "hint")
    assert "Hint 3 of 3 c There are no more" in said(course, "hint")


@pytest.mark.parametrize(
    ("body", "advice"),
    [
        ("int sum; sum += 2 * n; return sum;", "never given a value"),
        ("WaitGroup *w = malloc(sizeof *w); wg_wait(w); return 0;", "never given a value"),
        ("int *p = NULL; return *p;", "where that pointer should have been set"),
        ("int *p; { int x = n; p = &x; } return *p;", "ends at the closing brace"),
        ("int *p = malloc(sizeof *p); free(p); return *p;", "Who releases?"),
    ],
)
def test_a_slip_in_c_gets_its_own_advice_and_not_the_labs(course, body, advice):
    source = f'#include <stdlib.h>\n#include "go.h"\nint twice(int n) {{ {body} }}\n'
    assert advice in " ".join(check(course, source).stdout.split())
    assert advice in said(course, "hint")


@pytest.mark.parametrize("command", ["chanlab", "make"])
def test_the_next_command_is_one_that_the_shell_finds(course, tmp_path, command):
    write(tmp_path, {f"bin/{command}": ""})
    (tmp_path / "bin" / command).chmod(0o755)
    others = [folder for folder in os.get_exec_path() if not shutil.which("chanlab", path=folder)]
    done = chanlab(course, "check", PATH=os.pathsep.join([*others, str(tmp_path / "bin")]))
    assert f"`{command} watch` checks it" in done.stdout


def test_the_solution_is_shown_when_asked_twice(course):
    assert "chan_make" not in said(course, "solution")
    shown = chanlab(course, "solution").stdout
    assert '\n-    todo("double n"); // TODO\n' in shown
    assert "\n+    go(add, c);\n" in shown
    assert (course / FILE).read_text() == SKELETON


def test_the_solution_is_shown_after_a_pass_whatever_the_line_ends(course):
    check(course, "\ufeff" + REFERENCE.replace("n + n", "2 * n").replace("\n", "\r\n"))
    changes = [x for x in chanlab(course, "solution").stdout.split("\n") if x[:2] in ("+ ", "- ")]
    assert changes == ["-    chan_send(c, 2 * n);", "+    chan_send(c, n + n);"]


def test_a_solution_does_not_give_later_steps_away(course):
    write(course, {"solutions/01-twice/alternatives/1-plain/twice.c": "int plain;\n"})
    said(course, "solution", "twice/1")
    assert "+int plain;" in said(course, "solution", "twice/1")


def test_reset_keeps_every_version_and_ignores_what_was_committed(course):
    write(course, {FILE: REFERENCE})
    git = ["git", "-c", "user.name=a", "-c", "user.email=a@example.org", "-C", course]
    for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "Solve"]):
        subprocess.run([*git, *command], check=True)
    assert "also the file of twice/2" in said(course, "reset", "twice/1")
    assert (course / FILE).read_text() == SKELETON
    assert "already" in said(course, "reset", "twice/1")
    write(course, {FILE: b"// \xca\xfd\r\n"})
    assert ".chanlab/backups/01-twice/twice.2.c" in said(course, "reset", "twice")
    backups = sorted((course / ".chanlab/backups/01-twice").iterdir())
    assert [path.read_bytes() for path in backups] == [REFERENCE.encode(), b"// \xca\xfd\r\n"]


def test_reset_brings_back_a_deleted_file(course):
    (course / FILE).unlink()
    said(course, "reset")
    assert (course / FILE).read_text() == SKELETON


def test_reset_changes_nothing_if_it_cannot_keep_a_backup(course):
    write(course, {FILE: REFERENCE, ".chanlab/backups": "in the way"})
    said(course, "reset", "twice/1", status=2)
    assert (course / FILE).read_text() == REFERENCE
