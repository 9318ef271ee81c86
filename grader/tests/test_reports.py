"""What a learner is told about races, deadlocks, leaks and memory errors."""

import re

import pytest
from kit import ROOT, explore_text, fails, told

from chanlab.authoring import verify
from chanlab.course.course import Course
from chanlab.model.codes import Code, EventKind, Kind, State
from chanlab.model.result import Event, Failure, Goroutine, Origin, Place
from chanlab.report import story, waits
from chanlab.search import step_grader
from chanlab.search.search import Budget

LOST_UPDATE = """\
    #include <assert.h>
    #include <stdio.h>
    #include "go.h"
    static Mutex mu;
    static int balance;
    static WaitGroup wg;
    static void deposit(void *arg) {
        mutex_lock(&mu);
        int seen = balance;
        mutex_unlock(&mu);
        mutex_lock(&mu);
        balance = seen + 1;
        mutex_unlock(&mu);
        wg_done(&wg);
    }
    int main(void) {
        wg_add(&wg, 2);
        go(deposit, NULL);
        go(deposit, NULL);
        wg_wait(&wg);
        printf("balance %d\\n", balance);
        assert(balance == 2);
    }
"""

TWO_LOCKS = """\
    #include <pthread.h>
    static struct Account { pthread_mutex_t mu; } accounts[2];
    static void transfer(struct Account *from, struct Account *to) {
        pthread_mutex_lock(&from->mu);
        pthread_mutex_lock(&to->mu);
        pthread_mutex_unlock(&to->mu);
        pthread_mutex_unlock(&from->mu);
    }
    static void *back(void *arg) {
        transfer(&accounts[1], &accounts[0]);
        return NULL;
    }
    int main(void) {
        pthread_t t;
        pthread_create(&t, NULL, back, NULL);
        transfer(&accounts[0], &accounts[1]);
        pthread_join(t, NULL);
    }
"""

COUNTER = """\
    #include <assert.h>
    #include <stdlib.h>
    #include "go.h"
    typedef struct { int pad; long counts[3]; } Stats;
    static Stats global;
    static WaitGroup wg;
    static void work(Stats *s) {
        for (int i = 0; i < 50; i++)
            s->counts[2]++;
        wg_done(&wg);
    }
    int main(void) {
        Stats local = {0};
        Stats *shared = WHERE;
        wg_add(&wg, 2);
        go(work, shared);
        go(work, shared);
        wg_wait(&wg);
        assert(shared->counts[2] + global.pad + local.pad == 100);
    }
"""


def whole_story(result):
    lines, left_out = story.tell(result.failure, most=1000)
    assert left_out == 0
    return [line.text for line in lines]


@pytest.mark.parametrize("seed", range(5))
def test_a_lost_update_is_told_in_twelve_lines_with_one_interruption(tmp_path, seed):
    result = explore_text(tmp_path, LOST_UPDATE, seed=seed)
    lines = whole_story(result)
    assert result.verdict == "wrong"
    assert len(lines) <= 12
    (interruption,) = [line for line in lines if "interrupted" in line]
    assert "int seen = balance;" in interruption
    assert "FAILS here" in lines[-1]
    assert result.output == "balance 1\n"  # of this schedule, and no other


@pytest.mark.parametrize("seed", range(5))
def test_a_two_lock_deadlock_names_holders_and_cycle(tmp_path, seed):
    result = explore_text(tmp_path, TWO_LOCKS, seed=seed)
    report = told(result)
    assert len(whole_story(result)) <= 12
    assert "thread 1 (main) waits to lock accounts[1].mu" in report
    assert re.search(r"held by thread 2 \(back\) since .*p\.c:4", report)
    assert "The cycle: thread 1 waits for thread 2, which waits for 1." in report


@pytest.mark.parametrize(
    ("where", "name"),
    [
        ("&global", "global.counts[2]"),
        ("&local", "local.counts[2]"),
        ("calloc(1, sizeof local)", "s->counts[2]"),
    ],
)
def test_a_race_names_the_variable_and_both_sides(tmp_path, where, name):
    report = told(explore_text(tmp_path, COUNTER.replace("WHERE", where)))
    assert "WARNING: DATA RACE" in report
    assert f"Write of {name} by goroutine 3 (work):" in report
    assert f"Previous write of {name} by goroutine 2 (work):" in report
    assert report.count("p.c:9: s->counts[2]++;") == 2
    assert re.search(r"Goroutine 2 created at:\n  main\(\)\n .*p\.c:16", report)


def test_no_race_shows_the_wrong_value(tmp_path):
    result = explore_text(tmp_path, COUNTER.replace("WHERE", "&global"), no_race=True)
    lines = whole_story(result)
    assert result.verdict == "wrong"
    assert len(lines) <= 12
    assert any(re.search(r"reads global.counts\[2\] = \d+, then is interrupted", x) for x in lines)


def test_a_dump_is_in_gos_format_and_merges_equal_stacks(tmp_path):
    source = """\
        #include "go.h"
        static void offer(chan(int) c) { chan_send(c, 1); }
        static void worker(void *arg) { offer(arg); }
        int main(void) {
            chan(int) results = chan_make(int, 0);
            for (int i = 0; i < 3; i++)
                go(worker, results);
            time_sleep(SECOND);
            go_dump();
        }
    """
    result = explore_text(tmp_path, source)
    blocked = (
        "goroutine 2 [chan send]:\noffer(...)\n\tp.c:2\nworker(...)\n\tp.c:3\n"
        "created by main in goroutine 1\n\tp.c:7\nwaits on channel results made in main\n\tp.c:5\n"
        "and 2 more with this stack: goroutines 3, 4\n"
    )
    assert result.verdict == "leak"
    assert result.failure.dump.replace(f"{tmp_path}/", "") == blocked
    running = "goroutine 1 [running]:\nmain(...)\n\tp.c:9\n\n"
    assert result.output.replace(f"{tmp_path}/", "") == running + blocked


def test_a_lock_that_is_never_freed_is_a_deadlock_despite_a_heartbeat(tmp_path):
    source = """\
        #include "go.h"
        static void beat(void *arg) { for (;;) time_sleep(SECOND); }
        int main(void) { Mutex mu = {0}; go(beat, NULL); mutex_lock(&mu); mutex_lock(&mu); }
    """
    assert explore_text(tmp_path, source, steps=100_000).verdict == "deadlock"


def test_a_crash_names_its_goroutine_and_line(tmp_path):
    source = """\
        #include "go.h"
        static int dive(int n) { return n < 0 ? 0 : dive(n + 1) + 1; }
        static void worker(void *arg) { dive(0); }
        int main(void) { go(worker, NULL); time_sleep(SECOND); }
    """
    result = explore_text(tmp_path, source)
    assert (result.verdict, result.failure.goroutine, result.failure.place.line) == ("memory", 2, 2)


def test_terminal_escapes_in_output_stay_text(tmp_path):
    source = '#include <stdio.h>\nint main(void) { puts("\\033[2J\\xff[bold]"); return 1; }'
    assert "\\x1b[2J\ufffd[bold]" in told(explore_text(tmp_path, source))


MEMORY = {
    "use after free": (
        "int *p = malloc(4); free(p); *p = 1;",
        fails(Code.USE_AFTER_FREE, is_write=True),
    ),
    "double free": ("int *p = malloc(4); free(p); free(p);", fails(Code.DOUBLE_FREE)),
    "heap overflow": ("int *p = malloc(8); p[argc + 1] = 1;", fails(Code.PAST_BLOCK, size=8)),
    "heap underflow": ("int *p = malloc(8); p[-argc] = 1;", fails(Code.BEFORE_BLOCK, distance=4)),
    "overflow in libc": ('char *p = malloc(3); strcpy(p, "abc");', fails(Code.PAST_BLOCK, size=3)),
    "local overflow": (
        "int a[2], *p = a; p[argc + 1] = 1;",
        fails(Code.OUTSIDE_LOCAL, variable="a"),
    ),
    "global overflow": (
        "static int a[2]; int *p = a; p[argc + 1] = 1;",
        fails(Code.OUTSIDE_GLOBAL),
    ),
    "signed overflow": ("int n = 2147483647; n += argc;", fails(Code.INTEGER_OVERFLOW)),
    "division by zero": ("return 1 / (argc - 1);", fails(Code.DIVISION_BY_ZERO)),
    "long shift": ("return 1 << (argc + 40);", fails(Code.BAD_SHIFT)),
    "index": ("int a[2] = {}; return a[argc + 1];", fails(Code.INDEX_OUT_OF_BOUNDS)),
    "empty array": ("int a[argc - 1]; (void)a;", fails(Code.BAD_ARRAY_LENGTH)),
    "conversion": ("return (int)(1e30 * argc);", fails(Code.BAD_CONVERSION)),
    "unset bool": ("bool *b = malloc(1); return *b;", fails(Code.INVALID_BOOL)),
    "unreachable": ("unreachable();", fails(Code.UNREACHABLE_REACHED)),
    "returned local": ("start(); time_sleep(1);", fails(Code.USE_AFTER_RETURN, variable="local")),
    "free under a reader": (
        "int *p = calloc(1, 4); go(peek, p); free(p); time_sleep(1);",
        fails(Code.USE_AFTER_FREE),
    ),
    "released channel": (
        "chan(int) c = chan_make(int, 1); chan_release(c); chan_send(c, 1);",
        fails(Code.RELEASED_CHANNEL),
    ),
    "freed timer": (
        "Timer *t = timer_new(1); timer_free(t); timer_stop(t);",
        fails(Code.FREED_TIMER),
    ),
    "freed lock": (
        "Mutex *mu = calloc(1, sizeof *mu); free(mu); mutex_lock(mu);",
        fails(Code.USE_AFTER_FREE),
    ),
    "unset lock": (
        "Mutex *mu = malloc(sizeof *mu); mutex_lock(mu);",
        fails(Code.UNSET_OBJECT, type="Mutex"),
    ),
    "free of a channel": ("free(chan_make(int, 0));", fails(Code.FREE_OF_CHANNEL)),
}


@pytest.mark.parametrize("name", MEMORY)
def test_memory_error(tmp_path, name):
    statements, check = MEMORY[name]
    source = f"""\
        #include <stdlib.h>
        #include <string.h>
        #include "go.h"
        void peek(int *p) {{ volatile int seen = *p; (void)seen; }}
        void start(void) {{ int local = 1; go(peek, &local); }}
        int main(int argc, char **argv) {{ {statements} }}
    """
    result = explore_text(tmp_path, source)
    assert result.verdict == "memory"
    check(result)
    assert result.failure.place.line in (4, 6)


def test_unset_memory_reads_the_same_in_every_schedule(tmp_path):
    source = """\
        #include <assert.h>
        #include <stdlib.h>
        #include "go.h"
        static void look(void *arg) {
            unsigned local[1], *heap = malloc(4);
            assert(local[0] == 0xAAAAAAAA && *heap == 0xAAAAAAAA);
            local[0] = *heap = 1;
            free(heap);
        }
        int main(void) { go(look, NULL); look(NULL); look(NULL); }
    """
    assert explore_text(tmp_path, source).passed


def test_a_livelock_shows_the_lines_that_repeat_and_who_waits(tmp_path):
    source = """\
        #include "go.h"
        static void retry(chan(int) done) {
            while (chan_len(done) == 0)
                time_sleep(SECOND);
        }
        int main(void) {
            chan(int) done = chan_make(int, 1);
            go(retry, done);
            chan_recv(done, NULL);
        }
    """
    result = explore_text(tmp_path, source, steps=20_000)
    assert result.verdict == "livelock"
    repeats, waiting = told(result).split("over and over:")[1].split("All the while:")
    assert re.findall(r"g2 retry +p\.c:(\d+)", repeats) in (["3", "4"], ["4", "3"])
    assert "goroutine 1 (main) waits to receive from channel done" in waiting


def test_a_goroutine_that_never_began_is_named_though_there_is_no_story(tmp_path):
    source = """\
        #include <assert.h>
        #include "go.h"
        static int answer;
        static void think(void *arg) { answer = 42; }
        int main(void) { go(think, NULL); assert(answer == 42); }
    """
    assert "goroutine 2 (think) had not yet begun" in told(explore_text(tmp_path, source))


def test_provided_code_is_told_by_the_line_that_called_it():
    inside = [Place("lab/box.c", n, text=f"inside({n});") for n in range(3)]
    call = Place("lab/tests/box.c", 9, text="box_put(box, 1);")
    events = tuple(
        Event(EventKind(kind), None, 1, 0, None, 0, 0, 0, False, (place, call))
        for kind, place in zip(("lock", "signal", "unlock"), inside, strict=True)
    )
    lines, _ = story.tell(Failure("expectation", "", events=events))
    assert [line.text.split() for line in lines] == [["g1", "tests/box.c:9", "box_put(box,", "1);"]]


def test_memory_that_provided_code_allocated_is_put_down_to_its_caller():
    (step,) = Course(ROOT).select(["pubsub/1"])
    (mistake,) = (m for m in verify.read_mistakes(step.lab) if m.patch.stem == "1-forgets-the-set")
    (result,) = step_grader.grade(
        step, step.lab.solutions, [Budget()], verify.patched(step, mistake)
    )
    assert re.search(
        r"it was allocated.* at\n.*mutex\.c:\d+:.*set_add\(", told(result.first_failure)
    )


def test_a_stuck_select_says_that_a_case_is_on_a_nil_channel(tmp_path):
    source = """\
        #include "go.h"
        int main(void) {
            chan(int) c = chan_make(int, 0), other = OTHER;
            chan_select(on_recv(c, NULL), on_recv(other, NULL));
        }
    """
    for other in ("NULL", "c", "chan_make(int, 0)"):
        words = told(explore_text(tmp_path, source.replace("OTHER", other)))
        assert ("1 case is switched off" in words) == (other == "NULL")
        assert "Goroutine dump" not in words


def test_a_goroutine_of_provided_code_is_known_by_the_learners_lines():
    inside = Place("lab/box.c", 1, function="run_actor", text="cond_wait(&cv, &mu);")
    spawn = Place("lab/own.c", 7, function="pay", text="actor_spawn(clerk);", own=True)
    work = Place("lab/own.c", 3, function="clerk", text="actor_send(to, m);", own=True)
    leak = Failure(
        Kind.GOROUTINE,
        "",
        goroutines=(Goroutine(2, State.COND, (inside,), ()),),
        origins={2: Origin("run_actor", 1, inside)},
        events=(
            Event(EventKind.GO, None, 1, 2, None, 0, 0, 0, False, (inside, spawn)),
            Event(EventKind.LOCK, None, 2, 0, None, 0, 0, 0, False, (inside, work, inside)),
            Event(EventKind.LOCK, None, 2, 0, None, 0, 0, 0, False, (inside,)),
        ),
    )
    waiting = "\n".join(line.text for line in waits.describe(leak))
    assert "goroutine 2 (clerk)" in waiting
    assert "started at lab/own.c:7" in waiting
    assert not any("box.c" in line.text for line in story.tell(leak)[0])


@pytest.mark.parametrize("folder", ["tests", "hidden"])
def test_a_story_tells_apart_files_of_one_name(folder):
    place = Place(file=f"/course/{folder}/queue.c", line=8, function="f", text="", own=False)
    assert story.file_name(place) == f"{folder}/queue.c"


ENDED_EARLY = """\
    #include <stdlib.h>
    #include "go.h"
    static void listen(chan(int64_t) c) {
        chan_recv(c, NULL);
    }
    int main(void) {
        Timer *t = timer_new(HOUR);
        chan(int64_t) c = chan_make(int64_t, 0);
        int *volatile n = malloc(sizeof *n);
        go(listen, t->c);
        go(listen, c);
        time_sleep(SECOND);
        {
            %s;
        }
        return *n;
    }
"""


@pytest.mark.parametrize(
    ("ending", "waiter"),
    [
        ("chan_release(c)", "goroutine 3 (listen) waits to receive from channel c"),
        ("timer_free(t)", "goroutine 2 (listen) waits to receive from timer t"),
    ],
)
def test_a_release_under_a_waiter_names_that_waiter_only(tmp_path, ending, waiter):
    report = told(explore_text(tmp_path, ENDED_EARLY % ending))
    assert re.findall(r"goroutine \d.* waits to .*", report) == [waiter]
    assert "p.c:4: chan_recv(c, NULL);" in report
    assert "deferred" not in report


@pytest.mark.parametrize(
    "ending",
    [
        "defer(chan_release, c)",
        "defer(free, n)",
        "chan_close(c); defer(chan_close, c)",
        "Mutex mu = {0}; defer_unlock(&mu)",
    ],
)
def test_a_closing_brace_is_explained_as_a_deferred_call(tmp_path, ending):
    report = told(explore_text(tmp_path, ENDED_EARLY % ending))
    assert "p.c:15: }  <- a deferred call, as the block ends\n" in report


def test_who_freed_it_comes_before_where(tmp_path):
    report = told(explore_text(tmp_path, ENDED_EARLY % "free(n)"))
    assert re.search(r"it was freed by goroutine 1 at\n.*p.c:14: free", report)
