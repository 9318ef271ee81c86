"""Every way for a solution to be broken gets its own verdict, and a message that finds the line."""

import pytest
from kit import FIRST_LINE, HEADERS, MANIFEST, REFERENCE, grade, make_course, told, write


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return make_course(tmp_path_factory.mktemp("a course"))


def body(statements, before=""):
    return f"{HEADERS}{before} int twice(int n) {{ {statements} return 2 * n; }}\n"


SLEEPER = "static void nap(void *unused) { time_sleep(HOUR); }"
BROKEN = {
    "syntax": (body("int x = ;"), "compile-error", "expected expression"),
    "stray main": (body("", "int main(void) { return 0; }"), "compile-error", "have a `main`"),
    "undefined helper": (body("help();", "void help(void);"), "compile-error", "`help` is used"),
    "exit": (body("exit(0);"), "forbidden", "exit(0) would end the tests"),
    "_exit": (body("_exit(0);"), "forbidden", "exit(0) would end the tests"),
    "banned": (body("Mutex mu = {0}; mutex_lock(&mu);"), "forbidden", "Channels only."),
    "banned atomic": (body("static atomic_int a; a++;"), "forbidden", "Channels only."),
    "fork": (body("fork();"), "forbidden", "another process"),
    "null": (body("*(volatile int *)0 = 1;"), "crash", "NULL pointer"),
    "null in libc": (body("n += (int)strlen((char *)8);"), "crash", "NULL pointer"),
    "unset pointer": (body("int *p[1]; *p[0] = 1;"), "crash", "never set"),
    "abort": (body("abort();"), "crash", "abort()"),
    "panic": (body('panic("no %d", 7);'), "panic", "panic: no 7"),
    "recursion": (body("if (n >= 0) twice(n);"), "memory", "stack overflow: goroutine 1"),
    "output": (body('for (;;) puts("y");'), "limit", "prints more than 1 MB"),
    "allocation": (body("for (;;) n += !malloc(4096);"), "limit", "more than 64 MB"),
    "huge allocation": (body("n += !malloc((size_t)1 << 50);"), "limit", "more than 64 MB"),
    "spawning": (body("for (;;) go(nap, NULL);", SLEEPER), "limit", "10000 goroutines"),
    "started spawning": (
        body("for (;;) { go(nap, NULL); time_sleep(1); }", SLEEPER),
        "limit",
        "10000 goroutines",
    ),
    "empty loop": (body("for (;;) {}"), "livelock", "no end in sight"),
    "yielding loop": (body("for (;;) go_yield();"), "livelock", "no end in sight"),
    "sleeping loop": (body("for (;;) time_sleep(SECOND);"), "livelock", "no end in sight"),
    "deadlock": (body("chan_recv(chan_make(int, 0), NULL);"), "deadlock", "all goroutines are"),
    "timer": (body("timer_new(SECOND);"), "leak", "a timer is still running"),
    "ticker": (body("ticker_new(SECOND);"), "leak", "a ticker is still running"),
}


@pytest.mark.parametrize("name", BROKEN)
def test_broken_solution(course, name):
    source, verdict, words = BROKEN[name]
    result = grade(course, source)
    report = told(result.first_failure)
    assert (result.verdict, result.score) == (verdict, 0)
    assert words in report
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
