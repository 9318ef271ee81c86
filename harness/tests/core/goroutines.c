// go, go_copy, defer and panic, and as much of timers as holds on any clock.
#include <string.h>

#include "gotest.h"

static WaitGroup wg;

static void set_to_one(int *target) {
    *target = 1;
    wg_done(&wg);
}

TEST(go_shares_its_pointer, "pass") {
    int target = 0;
    wg_add(&wg, 1);
    go(set_to_one, &target);
    wg_wait(&wg);
    expect_eq(target, 1, "the goroutine wrote through the pointer");
}

typedef struct {
    alignas(32) int index;
    char padding[1020];
} Job;

static int seen[3];

static void note_job(Job *job) {
    go_yield();
    expect_eq((uintptr_t)job % alignof(Job), 0, "the copy is aligned");
    seen[job->index]++;
    job->index = -1;
    wg_done(&wg);
}

TEST(go_copy_gives_each_its_own, "pass") {
    wg_add(&wg, 3);
    Job job = {0};
    for (; job.index < 3; job.index++)
        go_copy(note_job, job);
    wg_wait(&wg);
    expect_ints(seen, 3, (int[]){1, 1, 1}, 3, "each saw the value at its start");
}

static void keep_state(const int *self) {
    double half = *self / 2.0;
    long double third = *self / 3.0L;
    go_yield();
    expect(half * 2 == *self && third == *self / 3.0L, "floating point survives a switch");
    wg_done(&wg);
}

TEST(a_switch_keeps_each_goroutines_state, "pass") {
    wg_add(&wg, 3);
    for (int i = 1; i <= 3; i++)
        go_copy(keep_state, i);
    wg_wait(&wg);
}

static void fork_twice(const int *depth) {
    if (*depth > 0) {
        wg_add(&wg, 2);
        go_copy(fork_twice, *depth - 1);
        go_copy(fork_twice, *depth - 1);
    }
    wg_done(&wg);
}

TEST(goroutines_outlive_their_parents, "pass", .schedules = 20) {
    wg_add(&wg, 1);
    go_copy(fork_twice, 5);
    wg_wait(&wg);
}

TEST(go_of_null, "panic: go_of_nil") {
    void (*nothing)(void *) = nullptr;
    go(nothing, nullptr);
}

static char trail[16];

static void mark(const char *letter) {
    trail[strlen(trail)] = *letter;
}

static int leave_early(void) {
    const char *letter = "a";
    defer(mark, letter);
    letter = "b";
    defer(mark, letter);
    for (int i = 0;; i++) {
        defer(mark, "c");
        if (i == 0)
            continue;
        break;
    }
    {
        defer(mark, "d");
        goto out;
    }
out:
    return (int)strlen(trail);
}

TEST(defer_runs_last_first_by_any_route, "pass") {
    expect_eq(leave_early(), 3, "the result is computed before the function's own defers run");
    expect_str(trail, "ccdba", "the order, with the arguments as they were at the defer");
}

TEST(defer_unlock_holds_to_the_end_of_the_block, "pass") {
    Mutex mu = {0};
    {
        mutex_lock(&mu);
        defer_unlock(&mu);
        expect(!mutex_trylock(&mu), "still held");
    }
    expect(mutex_trylock(&mu), "released");
}

static void give_up(void *) {
    panic("%d%% %s", 100, "lost");
}

TEST(a_panic_anywhere_ends_all, "panic: message=100% lost | goroutine 2 [running]:") {
    go(give_up, nullptr);
    chan_recv(chan_make(int, 0), nullptr);
}

TEST(sleep_lasts_at_least_that_long, "pass", .schedules = 10) {
    int64_t start = time_now();
    time_sleep(-SECOND);
    time_sleep(0);
    time_sleep(MILLISECOND);
    expect_time_ge(time_now() - start, MILLISECOND, "the sleep");
}

TEST(a_timer_fires_once_and_not_early, "pass", .schedules = 10) {
    int64_t start = time_now();
    int64_t fired = 0;
    Timer *t = timer_new(MILLISECOND);
    chan_recv(t->c, &fired);
    expect_time_ge(fired - start, MILLISECOND, "the time that it sends");
    expect_time_ge(time_now(), fired, "which has come");
    expect(!timer_stop(t), "its value has been received");
    expect_eq(chan_select(on_recv(t->c, nullptr), on_default), 1, "there is no second value");
    timer_free(t);
}

TEST(no_stale_value_after_stop_or_reset, "pass", .schedules = 10) {
    Timer *t = timer_new(MICROSECOND);
    time_sleep(MILLISECOND);
    expect_eq(chan_len(t->c) + chan_cap(t->c), 0, "its channel looks unbuffered");
    expect(timer_reset(t, HOUR), "reset: the value had not been received");
    expect_eq(chan_select(on_recv(t->c, nullptr), on_default), 1, "reset withdrew it");
    expect(timer_reset(t, 0), "reset: it was running");
    time_sleep(MILLISECOND);
    expect(timer_stop(t), "stop: the value had not been received");
    expect_eq(chan_select(on_recv(t->c, nullptr), on_default), 1, "stop withdrew it");
    expect(!timer_stop(t), "stop: it was stopped");
    expect(!timer_reset(t, -1), "reset: it was stopped");
    expect_eq(chan_select(on_recv(t->c, nullptr), on_default), 0, "a due timer is ready at once");
    timer_free(t);
}

TEST(a_ticker_ticks_until_stopped, "pass", .schedules = 10) {
    int64_t start = time_now();
    Ticker *t = ticker_new(MILLISECOND);
    for (int64_t i = 1, tick; i <= 3; i++) {
        chan_recv(t->c, &tick);
        expect_time_ge(tick - start, i * MILLISECOND, "tick %d", (int)i);
    }
    time_sleep(2 * MILLISECOND);
    ticker_stop(t);
    expect_eq(chan_select(on_recv(t->c, nullptr), on_default), 1, "no tick after stop");
    ticker_free(t);
    ticker_free(nullptr);
    timer_free(nullptr);
}

TEST(a_stopped_timer_never_fires, "deadlock: goroutine 1 [chan receive]:") {
    Timer *t = timer_new(MILLISECOND);
    timer_stop(t);
    chan_recv(t->c, nullptr);
}

TEST(ticker_with_no_period, "panic: ticker_period | is_reset=False") {
    ticker_new(0);
}

TEST(ticker_reset_to_no_period, "panic: ticker_period | is_reset=True") {
    ticker_reset(ticker_new(HOUR), -1);
}

TEST(send_on_a_timers_channel, "panic: timer_channel_written") {
    chan_send(timer_new(HOUR)->c, 1);
}

TEST(close_a_timers_channel, "panic: timer_channel_written") {
    chan_close(timer_new(HOUR)->c);
}
