"""A small course of the tests' own, and ways to run chanlab on it."""

import os
import subprocess
import sys
import textwrap
from pathlib import Path

from chanlab.course.course import Course
from chanlab.report import failure
from chanlab.search import explore, step_grader
from chanlab.search.search import Budget

ROOT = Path(__file__).resolve().parents[2]

MANIFEST = """\
format = 1
title = "Doubling"

[[step]]
title = "Double it"
files = ["twice.c"]
points = 8
hints = ["a", "b", "c"]
tests = { of_zero = 1, of_three = 2 }
hidden = { of_nine = 1 }

[[step.forbid]]
calls = ["mutex_*", "atomic_*"]
why = "Channels only."
"""
HEADERS = """\
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include "go.h"
"""
FIRST_LINE = HEADERS.count("\n") + 1
REFERENCE = """\
#include "go.h"

static void add(void *arg) {
    chan(int) c = arg;
    int n;
    chan_recv(c, &n);
    chan_send(c, n + n);
}

int twice(int n) {
    chan(int) c = chan_make(int, 0);
    go(add, c);
    chan_send(c, n);
    chan_recv(c, &n);
    return n;
}
"""
STUCK = REFERENCE.replace("    chan_send(c, n);\n", "")
SKELETON = '#include "todo.h"\nint twice(int n) {\n    todo("double n"); // TODO\n}\n'


def _tests(**cases):
    tests = (
        f'TEST({name}, "twice({n})") {{ expect_eq(twice({n}), {2 * n}, "the result"); }}\n'
        for name, n in cases.items()
    )
    return '#include "gotest.h"\nint twice(int n);\n' + "".join(tests)


def write(folder, files):
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())


def make_course(folder):
    files = {
        "labs/01-twice/lab.toml": MANIFEST,
        "labs/01-twice/twice.c": SKELETON,
        "labs/01-twice/.skeleton/twice.c": SKELETON,
        "labs/01-twice/tests/twice.c": _tests(of_zero=0, of_three=3),
        "solutions/01-twice/hidden/twice.c": _tests(of_nine=9),
        "solutions/01-twice/twice.c": REFERENCE,
    }
    write(folder, files)
    return folder


def make_longer_course(folder):
    """Step 2 asks more of the same file, and step 3 has a file of its own."""
    more = """
[step.verdict_hints]
deadlock = "Who sends?"
memory = "Who releases?"

[[step]]
title = "Below zero"
files = ["twice.c"]
points = 1
tests = { of_minus_one = 1 }

[[step]]
title = "Once more"
task = "Do it all again."
files = ["again.c"]
points = 1
tests = { of_zero = 1 }
"""
    files = {
        "labs/01-twice/lab.toml": MANIFEST + more,
        "labs/01-twice/again.c": SKELETON,
        "labs/01-twice/.skeleton/again.c": SKELETON,
        "labs/01-twice/tests/below.c": _tests(of_minus_one=-1),
        "solutions/01-twice/again.c": REFERENCE,
    }
    write(make_course(folder), files)
    return folder


def grade(course, source):
    """Grades that text as the small course's one step."""
    write(course, {"labs/01-twice/twice.c": source})
    (result,) = step_grader.check(Course(course).steps, None, Budget())
    return result


def explore_text(folder, source, *arguments, seed=0, schedules=None, **settings):
    write(folder, {"p.c": textwrap.dedent(source)})
    recipe = explore.Recipe([str(folder / "p.c")], str(folder), [], [], list(arguments), **settings)
    return explore.explore(recipe, Budget(seed, schedules))


def told(result):
    return "\n".join(line.safe for line in failure.explain(result))


def fails(code, **arguments):
    """Returns a check that a result failed with this code, and with these among its arguments."""

    def check(result):
        assert result.failure and result.failure.code is code, told(result)
        assert arguments.items() <= result.failure.arguments.items()

    return check


def chanlab(folder, *arguments, stdin=None, **environment):
    return subprocess.run(
        [sys.executable, "-m", "chanlab", *arguments],
        cwd=folder,
        env=os.environ | environment,
        input=stdin,
        capture_output=True,
        text=True,
        check=False,
    )
