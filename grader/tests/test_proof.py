"""`explore` as a proof: how many schedules it runs, what it claims, and what it tells."""

import json
from dataclasses import replace

import pytest
from kit import ROOT, chanlab, explore_text, told, write

from chanlab.search import explore, progress, search, tokens
from chanlab.search.search import Budget

LOCKS = ROOT / "bench" / "locks.c"
HEAD = """
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
static pthread_mutex_t m = PTHREAD_MUTEX_INITIALIZER;
static atomic_int x, y;
static int a, b;
"""
SLEEPS_FOR_IT = f"""{HEAD}
static void *work(void *) {{
    x = 1;
    return 0;
}}
int main(void) {{
    pthread_t t;
    pthread_create(&t, 0, work, 0);
    usleep(3000);
    assert(x);
}}
"""
BUFFERS = f"""{HEAD}
static void *work(void *) {{
    atomic_store_explicit(&x, 1, memory_order_release);
    a = atomic_load_explicit(&y, memory_order_acquire);
    return 0;
}}
int main(void) {{
    pthread_t t;
    pthread_create(&t, 0, work, 0);
    atomic_store_explicit(&y, 1, memory_order_release);
    b = atomic_load_explicit(&x, memory_order_acquire);
    pthread_join(t, 0);
    assert(a || b);
}}
"""
# Three threads take a lock thrice each. It fails in the one order that an argument spells.
ONE_ORDER = f"""{HEAD}
static long order;
static void *work(void *self) {{
    for (int i = 0; i < 3; i++) {{
        pthread_mutex_lock(&m);
        order = 10 * order + (long)self;
        pthread_mutex_unlock(&m);
    }}
    return 0;
}}
int main(int argc, char **argv) {{
    pthread_t t[3];
    for (long i = 0; i < 3; i++)
        pthread_create(&t[i], 0, work, (void *)(i + 1));
    for (int i = 0; i < 3; i++)
        pthread_join(t[i], 0);
    assert(argc < 2 || order != atol(argv[1]));
}}
"""


def built(folder, source):
    write(folder, {"p.c": source})
    return explore.main_subject(explore.Recipe([str(folder / "p.c")], str(folder), [], [], []))


@pytest.mark.parametrize(("times", "orders"), [(1, 6), (2, 90), (4, 34_650)])
def test_it_runs_one_schedule_for_each_order_of_taking_a_lock(times, orders):
    recipe = explore.Recipe([str(LOCKS)], str(ROOT), [], ["THREADS=3", f"TIMES={times}"], [])
    result = explore.explore(recipe, Budget())
    assert (result.exhausted, result.schedules) == (True, orders)
    assert result.abandoned <= orders // 10


def test_a_pipeline_has_one_schedule(tmp_path):
    source = """
        #include "go.h"
        static chan(int) c[3];
        static void pass_on(const int *stage) {
            for (int i = 0, value; i < 20; i++) {
                chan_recv(c[*stage], &value);
                chan_send(c[*stage + 1], value);
            }
        }
        int main(void) {
            for (int i = 0; i < 3; i++)
                c[i] = chan_make(int, 10 * i);
            go_copy(pass_on, 0);
            go_copy(pass_on, 1);
            for (int i = 0; i < 20; i++)
                chan_send(c[0], i);
            for (int i = 0; i < 20; i++)
                chan_recv(c[2], nullptr);
        }
    """
    result = explore_text(tmp_path, source)
    assert (result.passed, result.exhausted, result.schedules) == (True, True, 1)


def test_processes_share_a_proof_and_lose_no_schedule(tmp_path):
    with built(tmp_path, ONE_ORDER) as subject:
        small = replace(subject, schedules=10)
        assert not search.search(small, ["main"], Budget())[0].exhausted
        (proved,) = search.search(small, ["main"], Budget(prove=True))
        assert (proved.exhausted, proved.schedules) == (True, 1680)
        options = [*small.options_for("tsan", Budget()), "--prove=5"]
        assert small.run("tsan", options, [])[0].schedules == 1680
        for order in ("321321321", "123231312", "313212231"):
            (failed,) = replace(small, argv=("p", order)).run("tsan", options, [])
            assert failed.verdict == "wrong"


def test_a_loop_that_only_waits_can_be_proved(tmp_path):
    source = f"""{HEAD}
        static int look(void) {{
            pthread_mutex_lock(&m);
            int seen = a;
            pthread_mutex_unlock(&m);
            return seen;
        }}
        static void *work(void *) {{
            while (!atomic_load_explicit(&x, memory_order_relaxed)) {{}}
            sleep(60);
            pthread_mutex_lock(&m);
            a = 1;
            pthread_mutex_unlock(&m);
            return 0;
        }}
        int main(void) {{
            pthread_t t;
            pthread_create(&t, 0, work, 0);
            x = 1;
            while (!look()) {{}}
            pthread_join(t, 0);
        }}
    """
    result = explore_text(tmp_path, source)
    assert (result.passed, result.exhausted) == (True, True)
    assert result.steps < 100 * 100


def test_a_loop_that_naps_costs_nothing_and_keeps_its_rhythm(tmp_path):
    source = """
        #include <assert.h>
        #include <stdatomic.h>
        #include "go.h"
        static atomic_int done;
        static void finish(void *) {
            time_sleep(HOUR + 500 * MICROSECOND);
            done = 1;
        }
        int main(void) {
            int64_t began = time_now();
            go(finish, nullptr);
            while (!done)
                time_sleep(MILLISECOND);
            assert(time_now() - began == HOUR + MILLISECOND);
        }
    """
    result = explore_text(tmp_path, source, stall=0, steps=100)
    assert (result.passed, result.exhausted) == (True, True)


def test_prove_says_so_if_it_cannot(tmp_path):
    write(tmp_path, {"p.c": HEAD + "int main(void) { while (x < 5000) x++; }"})
    done = chanlab(tmp_path, "explore", "p.c", "--prove", "--schedules", "5")
    assert done.stdout.startswith("pass: no failure in 5 schedules\nNot every schedule can be run")


def test_a_search_too_small_does_not_read_as_a_pass(tmp_path):
    write(tmp_path, {"p.c": HEAD + "int main(void) { for (int i = 0; i < 1 << 25; i++) {} }"})
    done = chanlab(tmp_path, "explore", "p.c")
    assert done.stdout.startswith("inconclusive: only 1 schedule could be tried")
    assert "pass" not in done.stdout


def test_a_failure_under_one_sanitizer_does_not_wait_for_the_other(tmp_path, monkeypatch):
    source = f"""{HEAD}
        static void *work(void *) {{
            a++;
            for (int i = 0; i < 1000; i++)
                x++;
            return 0;
        }}
        int main(void) {{
            pthread_t t;
            pthread_create(&t, 0, work, 0);
            work(0);
        }}
    """
    runs = []
    run = search.Subject.run
    monkeypatch.setattr(search.Subject, "run", lambda *given: runs.extend(run(*given)) or runs[-1:])
    with built(tmp_path, source) as subject:
        (result,) = search.search(replace(subject, work=50_000), ["main"], Budget(0, 10**7, True))
    assert result.verdict == "race"
    assert sum(one.schedules for one in runs) < 100


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (SLEEPS_FOR_IT, ["t2 work", "is held up here for 3ms"]),
        (BUFFERS, ["sees the initial value, misses the store of 1 at p.c:"]),
    ],
)
def test_the_story_tells_what_the_machine_did_and_the_token_repeats_it(tmp_path, source, words):
    with built(tmp_path, source) as subject:
        (result,) = search.search(subject, ["main"], Budget())
        again = search.repeat(subject, tokens.parse(result.replay))
    assert result.verdict == "wrong"
    assert any(all(part in line for part in words) for line in told(result).split("\n"))
    assert told(again) == told(result)


def test_the_stall_can_be_set(tmp_path):
    write(tmp_path, {"p.c": SLEEPS_FOR_IT})
    for stall, verdict in [("0", "pass"), ("2.9ms", "pass"), ("3000us", "wrong")]:
        done = chanlab(tmp_path, "explore", "p.c", "--stall", stall, "--json")
        assert json.loads(done.stdout)["verdict"] == verdict
    done = chanlab(tmp_path, "explore", "p.c", "--stall", "5")
    assert done.returncode == 2
    assert "such as 500us" in done.stderr


def test_locks_can_be_first_come(tmp_path):
    source = f"""{HEAD}
        static void *work(void *) {{
            pthread_mutex_lock(&m);
            a = 1;
            pthread_mutex_unlock(&m);
            return 0;
        }}
        int main(void) {{
            pthread_t t;
            pthread_mutex_lock(&m);
            pthread_create(&t, 0, work, 0);
            sleep(1);
            pthread_mutex_unlock(&m);
            pthread_mutex_lock(&m);
            assert(a);
        }}
    """
    assert explore_text(tmp_path, source).verdict == "wrong"
    assert explore_text(tmp_path, source, first_come=True).passed


def test_the_estimate_is_rounded_and_waits_for_something_to_go_on():
    assert progress.describe(1234, 0) == "1,234 schedules"
    assert progress.describe(123_456, 333) == "123,456 of about 370,000 schedules"
