// Many operations on several threads at once. Goroutines do a little arithmetic between them, or
// the scheduler would keep them all on one P.
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "gotest.h"

#ifndef ROUNDS
#define ROUNDS 4000
#endif
constexpr int WORKERS = 8;

static WaitGroup wg;
static atomic_long total;

static void dawdle(int seed) {
    for (volatile int i = 0; i < seed * 7919 % 1500; i++) {
    }
}

static void run_all(void (*fn)(const int *)) {
    wg_add(&wg, WORKERS);
    for (int i = 0; i < WORKERS; i++)
        go_copy(fn, i);
}

static chan(int) lanes[3];

static void send_anywhere(const int *self) {
    for (int i = 1; i <= ROUNDS; i++) {
        chan_select(on_send(lanes[0], i), on_send(lanes[1], i), on_send(lanes[2], i));
        dawdle(i);
    }
    wg_done(&wg);
}

static void receive_anywhere(const int *self) {
    for (int i = 0, n; i < ROUNDS; i++) {
        chan_select(on_recv(lanes[2], &n), on_recv(lanes[1], &n), on_recv(lanes[0], &n));
        total += n;
        dawdle(i + *self);
    }
    wg_done(&wg);
}

TEST(selects_lose_and_repeat_nothing, "pass") {
    for (int i = 0; i < 3; i++)
        lanes[i] = chan_make(int, i);
    run_all(send_anywhere);
    run_all(receive_anywhere);
    wg_wait(&wg);
    expect_eq(total, (long)WORKERS * ROUNDS * (ROUNDS + 1) / 2, "the sum of all received");
}

static Mutex mu;
static RWMutex rw;
static Cond cv;
static int counter, pair[2];

static void use_locks(const int *self) {
    for (int i = 0; i < ROUNDS; i++) {
        mutex_lock(&mu);
        int before = counter;
        dawdle(i % 3);
        if (i % 64 == 0)
            go_yield();
        counter = before + 1;
        mutex_unlock(&mu);

        bool writes = i % 4 == 0;
        (writes ? rwmutex_lock : rwmutex_rlock)(&rw);
        expect_eq(pair[0], pair[1], "no write is seen half done");
        for (int half = 0; writes && half < 2; half++, dawdle(i))
            pair[half]++;
        (writes ? rwmutex_unlock : rwmutex_runlock)(&rw);
        dawdle(i);
    }
    wg_done(&wg);
}

TEST(locks_exclude, "pass") {
    run_all(use_locks);
    wg_wait(&wg);
    expect_eq(counter, WORKERS * ROUNDS, "the counter");
    expect_eq(pair[1], WORKERS * ROUNDS / 4, "the writes");
}

static void take_turns(const int *self) {
    for (int i = 0; i < ROUNDS / 4; i++) {
        mutex_lock(&mu);
        while (counter % WORKERS != *self)
            cond_wait(&cv, &mu);
        counter++;
        mutex_unlock(&mu);
        cond_broadcast(&cv);
        dawdle(i);
    }
    wg_done(&wg);
}

TEST(no_broadcast_is_lost, "pass") {
    run_all(take_turns);
    wg_wait(&wg);
}

static atomic_bool stop;

static void hog(const int *self) {
    while (!stop) {
        mutex_lock(&mu);
        go_yield();
        mutex_unlock(&mu);
    }
    wg_done(&wg);
}

TEST(a_mutex_starves_nobody, "pass") {
    run_all(hog);
    for (int i = 0; i < 100; i++) {
        go_yield();
        mutex_lock(&mu);
        mutex_unlock(&mu);
    }
    stop = true;
    wg_wait(&wg);
}

static void finish(WaitGroup *own) {
    dawdle(1);
    wg_done(own);
}

static void reuse_what_was_waited_on(const int *self) {
    static const WaitGroup zeroed;
    for (int i = 0; i < ROUNDS / 4; i++) {
        WaitGroup own = {0};
        wg_add(&own, 1);
        go(finish, &own);
        dawdle(i);
        wg_wait(&own);
        memset(&own, 0, sizeof own);
        dawdle(i);
        expect(memcmp(&own, &zeroed, sizeof own) == 0, "wg_done has finished with it");
    }
    wg_done(&wg);
}

TEST(a_waker_is_done_with_the_object_before_the_waiter_runs, "pass") {
    run_all(reuse_what_was_waited_on);
    wg_wait(&wg);
}

static void free_timers_as_they_fire(const int *self) {
    for (int i = 0; i < ROUNDS; i++) {
        Timer *t = timer_new(i % 8 * MICROSECOND);
        Ticker *ticker = ticker_new(MICROSECOND);
        dawdle(i);
        if (i % 4 == 0)
            chan_select(on_recv(t->c, nullptr), on_recv(ticker->c, nullptr));
        timer_reset(t, HOUR);
        expect_eq(chan_select(on_recv(t->c, nullptr), on_default), 1, "no stale value");
        timer_reset(t, i % 2 * MICROSECOND);
        timer_free(t);
        ticker_free(ticker);
    }
    wg_done(&wg);
}

TEST(timers_may_be_freed_as_they_fire, "pass") {
    run_all(free_timers_as_they_fire);
    wg_wait(&wg);
}

static void sleep_for(const int64_t *duration) {
    int64_t start = time_now();
    time_sleep(*duration);
    expect_time_ge(time_now() - start, *duration, "the sleep");
    wg_done(&wg);
}

TEST(every_sleeper_wakes_and_none_early, "pass") {
    Timer *far[100];
    for (int i = 0; i < 100; i++)
        far[i] = timer_new(HOUR - i);
    wg_add(&wg, ROUNDS / 4);
    for (int i = 0; i < ROUNDS / 4; i++) {
        go_copy(sleep_for, i * 7919 % 5000 * MICROSECOND);
        timer_reset(far[i % 100], HOUR + i * 7919 % 100);
    }
    wg_wait(&wg);
}

constexpr int MANY = 40000;
static chan(int) many[MANY];

// Its cases are in an order of their own, so two such selects deadlock unless they sort them.
static void select_among_many(const bool *sends) {
    SelectCase *cases = calloc(MANY, sizeof *cases);
    int value = -1;
    for (int i = 0; i < MANY; i++) {
        int at = (int)((long)i * (*sends ? 7919 : 104729) % MANY);
        cases[i] = *sends ? on_send(many[at], at) : on_recv(many[at], &value);
    }
    for (int round = 0; round < 3; round++) {
        long index = chan_select_array(cases, MANY);
        expect(*sends || value == index * 104729 % MANY, "the value is from the case that ran");
    }
    free(cases);
    wg_done(&wg);
}

TEST(selects_on_very_many_channels_meet, "pass") {
    for (int i = 0; i < MANY; i++)
        many[i] = chan_make(int, 0);
    wg_add(&wg, 2);
    for (int i = 0; i < 2; i++)
        go_copy(select_among_many, (bool){i});
    wg_wait(&wg);
}
