"""Every way for a solution to be broken gets its own verdict, and a message that finds the line."""

import pytest
from kit import FIRST_LINE, HEADERS, MANIFEST, REFERENCE, fails, grade, make_course, told, write

from chanlab.model.codes import Code


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return make_course(tmp_path_factory.mktemp("a course"))


def body(statements, before=""):
    return f"{HEADERS}{before} int twice(int n) {{ {statements} return 2 * n; }}\n"


def says(words):
    """For a solution that never runs, and so has no code."""

    def check(result):
        assert words in told(result)

    return check


SLEEPER = "static void nap(void *unused) { time_sleep(HOUR); }"
BROKEN = {
    "syntax": (body("int x = ;"), "compile-error", says("expected expression")),
    "stray main": (
        body("", "int main(void) { return 0; }"),
        "compile-error",
        says("have a `main`"),
    ),
    "undefined helper": (
        body("help();", "void help(void);"),
        "compile-error",
        says("`help` is used"),
    ),
    "exit": (body("exit(0);"), "forbidden", fails(Code.EXIT_IN_TEST, status=0)),
    "_exit": (body("_exit(0);"), "forbidden", fails(Code.EXIT_IN_TEST, status=0)),
    "banned": (body("Mutex mu = {0}; mutex_lock(&mu);"), "forbidden", says("Channels only.")),
    "banned atomic": (body("static atomic_int a; a++;"), "forbidden", says("Channels only.")),
    "fork": (body("fork();"), "forbidden", says("another process")),
    "null": (body("*(volatile int *)0 = 1;"), "crash", fails(Code.NULL_POINTER)),
    "null in libc": (body("n += (int)strlen((char *)8);"), "crash", fails(Code.NULL_POINTER)),
    "unset pointer": (body("int *p[1]; *p[0] = 1;"), "crash", fails(Code.UNSET_POINTER)),
    "abort": (body("abort();"), "crash", fails(Code.ABORT_CALLED)),
    "panic": (body('panic("no %d", 7);'), "panic", fails(Code.PANIC, message="no 7")),
    "recursion": (body("if (n >= 0) twice(n);"), "memory", fails(Code.STACK_OVERFLOW, number=1)),
    "output": (body('for (;;) puts("y");'), "limit", fails(Code.TOO_MUCH_OUTPUT, megabytes=1)),
    "allocation": (
        body("for (;;) n += !malloc(4096);"),
        "limit",
        fails(Code.HEAP_FULL, megabytes=64),
    ),
    "huge allocation": (
        body("n += !malloc((size_t)1 << 50);"),
        "limit",
        fails(Code.HEAP_FULL, megabytes=64),
    ),
    "spawning": (
        body("for (;;) go(nap, NULL);", SLEEPER),
        "limit",
        fails(Code.TOO_MANY_GOROUTINES, most=10000),
    ),
    "started spawning": (
        body("for (;;) { go(nap, NULL); time_sleep(1); }", SLEEPER),
        "limit",
        fails(Code.TOO_MANY_GOROUTINES, most=10000),
    ),
    "empty loop": (body("for (;;) {}"), "livelock", fails(Code.SPINS_FOR_EVER)),
    "counting loop": (body("for (unsigned i = 0;; i++) {}"), "livelock", fails(Code.ENDLESS)),
    "yielding loop": (body("for (;;) go_yield();"), "livelock", fails(Code.SPINS_FOR_EVER)),
    "sleeping loop": (body("for (;;) time_sleep(SECOND);"), "livelock", fails(Code.ENDLESS)),
    "deadlock": (body("chan_recv(chan_make(int, 0), NULL);"), "deadlock", fails(Code.DEADLOCK)),
    "timer": (body("timer_new(SECOND);"), "leak", fails(Code.TIMER_LEFT, is_ticker=False)),
    "ticker": (body("ticker_new(SECOND);"), "leak", fails(Code.TIMER_LEFT, is_ticker=True)),
}


@pytest.mark.parametrize("name", BROKEN)
def test_broken_solution(course, name):
    source, verdict, check = BROKEN[name]
    result = grade(course, source)
    report = told(result.first_failure)
    assert (result.verdict, result.score) == (verdict, 0)
    check(result.first_failure)
    assert name == "banned atomic" or f"twice.c:{FIRST_LINE}" in report
    assert len(report.splitlines()) < 50


def test_missing_function(course):
    result = grade(course, "int thrice(int n) { return 3 * n; }\n")
    assert result.verdict == "compile-error"
    assert "`twice` is used but never defined" in told(result.first_failure)


def test_memory_from_the_kernel_is_capped_too(tmp_path):
    hog = "for (;;) memset(mmap(0, 1 << 24, 3, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 1, 1 << 24);"
    assert grade(make_course(tmp_path), body(f"if (n == 9) {hog}")).verdict == "limit"


def test_a_test_of_no_weight_costs_marks_when_it_fails(tmp_path):
    course = make_course(tmp_path)
    write(course, {"labs/01-twice/lab.toml": MANIFEST.replace("of_zero = 1", "of_zero = 0")})
    assert grade(course, "int twice(int n) { return 0; }").score == 0
    assert grade(course, "int twice(int n) { return n ? 2 * n : 1; }").score == 6


def test_partial_credit_follows_the_weights(course):
    result = grade(course, "int twice(int n) { return n == 3 ? 7 : 2 * n; }\n")
    assert [test.verdict for test in result.tests] == ["pass", "wrong", "pass"]
    assert (result.score, result.max_score, result.verdict) == (4, 8, "wrong")
    assert "expected: 6\n    actual: 7" in told(result.first_failure)


def test_a_hidden_test_catches_a_table_of_answers(course):
    result = grade(course, "int twice(int n) { return n ? 6 : 0; }\n")
    assert (result.score, result.first_failure.name) == (6, "of_nine")


def test_a_library_name_may_be_reused(course):
    assert grade(
        course, "int send(int n) { return n; } int twice(int n) { return 2 * send(n); }"
    ).passed


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("int n;", "int n; // 数字").encode("gbk"),
    ],
    ids=["bom", "crlf", "gbk"],
)
def test_the_way_a_file_is_saved_changes_nothing(course, saved):
    assert grade(course, saved(REFERENCE)).passed
    stuck = grade(course, saved(REFERENCE.replace("    go(add, c);", "    (void)add;")))
    assert "twice.c:13: chan_send(c, n);" in told(stuck.first_failure)


def test_utf16_is_named_as_the_cause(course):
    result = grade(course, REFERENCE.encode("utf-16"))
    assert result.verdict == "compile-error"
    assert "UTF-16" in told(result.first_failure)
