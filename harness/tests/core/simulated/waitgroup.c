// Go's two misuses of a WaitGroup.
#include "go.h"
#include "gotest.h"

static WaitGroup wg;

static void wait_for_zero(void *) {
    wg_wait(&wg);
}

TEST(reuse_before_a_wait_returns, "panic: waitgroup_reused") {
    wg_add(&wg, 1);
    go(wait_for_zero, nullptr);
    wait_blocked();
    atomically {
        wg_done(&wg);
        wg_add(&wg, 1);
    }
}

static void add_late(void *) {
    wg_add(&wg, 1);
    time_sleep(SECOND);
    wg_done(&wg);
}

TEST(an_add_inside_the_goroutine, "race: waitgroup_race") {
    go(add_late, nullptr);
    wg_wait(&wg);
}

TEST(an_add_long_after_an_unordered_wait, "race: waitgroup_race") {
    wg_add(&wg, 1);
    go(wait_for_zero, nullptr);
    time_sleep(SECOND);
    wg_done(&wg);
    time_sleep(SECOND);
    wg_add(&wg, 1);
}

static Mutex mu;
static bool closed;

static void add_unless_closed(void *) {
    mutex_lock(&mu);
    bool admitted = !closed;
    if (admitted)
        wg_add(&wg, 1);
    mutex_unlock(&mu);
    if (admitted)
        wg_done(&wg);
}

TEST(a_mutex_may_order_the_add, "pass") {
    go(add_unless_closed, nullptr);
    go(add_unless_closed, nullptr);
    mutex_lock(&mu);
    closed = true;
    mutex_unlock(&mu);
    wg_wait(&wg);
}
