"""What a beginner writes in lab 01 gets one clear message, about the beginner's own line.

Each case edits the reference of step 1. `// HERE` marks the line that the report must show.
"""

import re
from pathlib import Path

import pytest
from kit import ROOT, chanlab

LAB = "01-goroutines"
RIGHT = (ROOT / "solutions" / LAB / "background.c").read_text(encoding="utf-8")

INCLUDE = '#include "goroutines.h"'
FUNCTION = "static void sort_job(Job *job) {"
MAKE = "Job job = {.list = list, .done = chan_make(bool, 0)};"
GO = "go(sort_job, &job);"
SEND = "chan_send(job->done, true);"
RECEIVE = "chan_recv(job.done, nullptr);"
RELEASE = "chan_release(job.done);"
HERE = " // HERE"


def here(old, new):
    return {old: f"{new}{HERE}\n"}


def including(header):
    return {INCLUDE: f"#include <{header}>\n{INCLUDE}"}


def taking(parameters):
    """Gives the goroutine's function another first line, and a body that suits any."""
    return {FUNCTION: f"static void sort_job({parameters}) {{\n    Job *job = 0;"}


COMPILE_ERRORS = {
    "a value for go": (here(GO, "go(sort_job, job);"), "needs a pointer, but is given Job. Add &"),
    "a value for chan_recv": (
        here(RECEIVE, "bool b; chan_recv(job.done, b);"),
        "A receive needs the address of a variable",
    ),
    "a value for on_recv": (
        here(RECEIVE, "bool b; chan_select(on_recv(job.done, b));"),
        "A receive needs the address of a variable",
    ),
    "a value for mutex_lock": (here(GO, "Mutex m = {0}; mutex_lock(m);"), "It needs the address"),
    "a value for defer_unlock": (here(GO, "Mutex m = {0}; defer_unlock(m);"), "Mutex. Add &"),
    "a value for wg_done": (here(SEND, "WaitGroup w = {0}; wg_done(w);"), "It needs the address"),
    "an address for go_copy": (here(GO, "go_copy(sort_job, &job);"), "a value with no &"),
    "another pointer for go": (here(GO, "go(sort_job, list);"), "Job *, but it is given List *"),
    "receiving another type": (
        here(RECEIVE, "int n; chan_recv(job.done, &n);"),
        "a variable of the channel's element type",
    ),
    "sending another type": (
        here(SEND, "chan_send(job->done, *job);"),
        "This channel holds bool, but the value sent is of type Job.",
    ),
    "making another type": (
        here(MAKE, MAKE.replace("bool", "int")),
        "'chan(bool)' with an expression of type 'chan(int)'",
    ),
    "&c in a send": (here(SEND, "chan_send(&job->done, true);"), "the channel itself, with no &"),
    "&c in a receive": (here(RECEIVE, "chan_recv(&job.done, NULL);"), "itself, with no &"),
    "&c in a release": (here(RELEASE, "chan_release(&job.done);"), "itself, with no &"),
    "a void * for a channel": (
        here(SEND, "void *arg = job->done; chan_send(arg, true);"),
        "Give it its type first",
    ),
    "a timer for its channel": (here(RECEIVE, "chan_recv(timer_new(1), NULL);"), "as in t->c"),
    "calling the function in go": (here(GO, "go(sort_job(&job));"), "go(sort_job, argument)"),
    "calling the function in defer": (
        here(RELEASE, "defer(chan_release(job.done));"),
        "defer(chan_release, argument)",
    ),
    "go with no argument": (here(GO, "go(sort_job);"), "Write it as go(function, pointer)"),
    "a function of no parameters": (taking("void") | here(GO, GO), "exactly one pointer"),
    "a function of two parameters": (
        taking("List *list, chan(bool) done") | here(GO, "go(sort_job, list, job.done);"),
        "put them in a struct",
    ),
    "a function of a struct": (taking("Job j") | here(GO, GO), "must take a pointer: Job *"),
    "a function of an int": (
        taking("int n") | here(GO, "go(sort_job, list->count);"),
        "must take a pointer, int *",
    ),
    "Go's go": (here(GO, "go sort_job(&job);"), "Write it as go(function, pointer)"),
    "Go's arrow": (here(RECEIVE, "<-job.done;"), "C has no <-"),
    "Go's close": (here(SEND, "close(job->done);"), "chan_close(c)"),
    "the close of files": (
        including("unistd.h") | here(SEND, "close(job->done);"),
        "chan_close(c)",
    ),
    "a receive that returns": (
        here(RECEIVE, "bool b = chan_recv(job.done);"),
        "chan_recv(c, &variable)",
    ),
    "no buffer size": (here(MAKE, "Job job = {list, chan_make(bool)};"), "chan_make(int, 0)"),
    "a receive for a case": (
        here(RECEIVE, "chan_select(chan_recv(job.done, NULL), on_default);"),
        "Each case of a chan_select is on_recv",
    ),
    "Go's default": (
        here(RECEIVE, "chan_select(on_recv(job.done, NULL), default);"),
        "is written on_default",
    ),
    "Go's default, on its own line": (
        {RECEIVE: f"chan_select(on_recv(job.done, NULL),\ndefault{HERE}\n);"},
        "is written on_default",
    ),
    "on_default as a call": (here(RECEIVE, "chan_select(on_default());"), "with no ( )"),
    "a value for ok": (
        here(RECEIVE, "bool ok; chan_select(on_recv_ok(job.done, NULL, ok));"),
        "the address of a bool",
    ),
    "a zero for a function of an int": (
        taking("int n") | here(GO, "go(sort_job, 0);"),
        "takes int, but it must take a pointer",
    ),
    "a zero for a deferred function of a double": (
        taking("double x") | here(GO, "defer(sort_job, 0);"),
        "takes double, but it must take a pointer",
    ),
    "a channel for a function of a bool": (
        taking("bool done") | here(GO, "go(sort_job, job.done);"),
        "takes bool, but it must take a pointer or a channel",
    ),
    "sleep, undeclared": (here(RECEIVE, "sleep(1);"), "To wait for a goroutine, receive"),
    "no #include of stdio.h": (
        here(SEND, 'printf("a");') | {RELEASE: 'printf("b");'},
        "Add #include <stdio.h>",
    ),
    "no #include of the lab's header": (
        {INCLUDE: ""} | here("    List *list;", "List *list;"),
        "the #include lines",
    ),
    "no semicolon after go": (here(GO, GO[:-1]), "expected ';'"),
    "no semicolon after a send": (here(SEND, SEND[:-1]), "expected ';'"),
    "no semicolon after a receive": (here(RECEIVE, RECEIVE[:-1]), "expected ';'"),
    "no semicolon after a declaration": (here(MAKE, MAKE[:-1]), "expected ';'"),
    "no semicolon after a struct": (here("} Job;", "} Job"), "expected ';'"),
    "no closing bracket": (here(SEND, "chan_send(job->done, true;"), "has no ) to match"),
}

WITH_WAITGROUP = {
    "chan(bool) done;": "WaitGroup wg;",
    MAKE: "Job job = {.list = list};\nwg_add(&job.wg, 1);",
    SEND: "wg_done(&job->wg);",
    RELEASE: "",
}

FAILURES = {
    "sleep to wait": (
        including("unistd.h") | {SEND: ""} | here(RECEIVE, "sleep(1);"),
        "race",
        "sleep is no substitute",
    ),
    "no chan_make, in a local": (
        {MAKE: "Job job;\njob.list = list;"} | here(RECEIVE, RECEIVE),
        "memory",
        "it needs a chan_make first",
    ),
    "no chan_make, in an initialiser": (
        {MAKE: "Job job = {.list = list};"} | here(RECEIVE, RECEIVE),
        "deadlock",
        "no chan_make?",
    ),
    "no chan_make, in a global": (
        {FUNCTION: f"static chan(bool) done;\n{FUNCTION}", SEND: "chan_send(done, true);"}
        | here(RECEIVE, "chan_recv(done, NULL);"),
        "deadlock",
        "no chan_make?",
    ),
    "&c through a void *": (
        {FUNCTION: f"static void tell(void *arg) {{\nchan(bool) c = arg;\nSENT\n}}\n{FUNCTION}"}
        | here("SENT", "chan_send(c, true);")
        | {GO: "go(tell, &job.done);"},
        "memory",
        "Was the address of a channel passed",
    ),
    "a copied WaitGroup": (
        WITH_WAITGROUP | {GO: "go_copy(sort_job, job);"} | here(RECEIVE, "wg_wait(&job.wg);"),
        "deadlock",
        "copy of a WaitGroup",
    ),
    "a copied Mutex": (
        {
            "chan(bool) done;": "chan(bool) done;\nMutex mu;\nint *steps;",
            FUNCTION: f"static void count(Job job) {{\nmutex_lock(&job.mu);\nCOUNT\n"
            f"mutex_unlock(&job.mu);\n}}\n{FUNCTION}\ncount(*job);",
            GO: f"static int steps;\njob.steps = &steps;\n{GO}\ncount(job);",
        }
        | here("COUNT", "++*job.steps;"),
        "race",
        "a Mutex has been copied",
    ),
    "a Mutex that is not zeroed": (
        here(GO, "Mutex mu; mutex_lock(&mu);") | {RECEIVE: GO + RECEIVE},
        "memory",
        "declare it with = {0}",
    ),
}


def check(folder: Path, edits: dict[str, str]) -> tuple[str, str]:
    """The report with its lines joined, and the way in which it would name the marked line."""
    source = RIGHT
    for old, new in edits.items():
        assert old in source
        source = source.replace(old, new, 1)
    (folder / LAB).mkdir()
    (folder / LAB / "background.c").write_text(source, encoding="utf-8")
    done = chanlab(ROOT, "check", f"{LAB}/1", "--from", str(folder))
    assert done.returncode == 1, done.stdout + done.stderr
    assert not re.search(r"CHANLAB_|chanlab_|typeof|macros\.h|expanded from", done.stdout)
    line = source[: source.index(HERE)].count("\n") + 1
    return " ".join(done.stdout.split()), rf"background\.c:{line}\b"


@pytest.mark.parametrize("case", COMPILE_ERRORS)
def test_a_c_mistake_is_one_error_at_its_line(case, tmp_path):
    edits, words = COMPILE_ERRORS[case]
    report, place = check(tmp_path, edits)
    assert report.startswith("compile-error")
    assert report.count(" error: ") == 1
    assert re.search(rf"{place}:\d+: error: ", report)
    assert words in report


@pytest.mark.parametrize("case", FAILURES)
def test_a_misunderstanding_is_named_with_its_line(case, tmp_path):
    edits, verdict, words = FAILURES[case]
    report, place = check(tmp_path, edits)
    assert report.startswith(verdict)
    assert re.search(place, report)
    assert words in report


def test_unrelated_errors_are_all_shown(tmp_path):
    edits = here(SEND, "chan_send(&job->done, true);") | {GO: "go(sort_job, job);"}
    report, _ = check(tmp_path, edits)
    assert report.count(" error: ") == 2
