// Mutex, RWMutex, WaitGroup, Cond and Once.
#include <limits.h>

#include "gotest.h"

static Mutex mu;
static RWMutex rw;
static WaitGroup wg;
static Cond cv;
static Once once;
static int count;

static void run_all(int copies, void (*fn)(void *)) {
    wg_add(&wg, copies);
    for (int i = 0; i < copies; i++)
        go(fn, nullptr);
}

static void add_slowly(void) {
    int before = count;
    go_yield();
    count = before + 1;
}

static void add_under_mutex(void *) {
    mutex_lock(&mu);
    add_slowly();
    mutex_unlock(&mu);
    wg_done(&wg);
}

TEST(mutex_excludes, "pass") {
    run_all(3, add_under_mutex);
    wg_wait(&wg);
    expect_eq(count, 3, "no update is lost");
}

TEST(trylock_never_waits, "pass") {
    expect(mutex_trylock(&mu), "it is free");
    expect(!mutex_trylock(&mu), "it is held");
    mutex_unlock(&mu);
    expect(mutex_trylock(&mu), "it is free again");
}

TEST(any_goroutine_may_unlock, "pass") {
    mutex_lock(&mu);
    go(mutex_unlock, &mu);
    mutex_lock(&mu);
    rwmutex_rlock(&rw);
    go(rwmutex_runlock, &rw);
    rwmutex_lock(&rw);
    go(rwmutex_unlock, &rw);
    rwmutex_rlock(&rw);
}

TEST(mutex_is_not_reentrant, "deadlock: goroutine 1 [sync.Mutex.Lock]:") {
    mutex_lock(&mu);
    mutex_lock(&mu);
}

TEST(unlock_unlocked, "panic: unlock_of_unlocked") {
    mutex_unlock(&mu);
}

static void add_as_writer(void *) {
    rwmutex_lock(&rw);
    add_slowly();
    add_slowly();
    rwmutex_unlock(&rw);
    wg_done(&wg);
}

static void read_even(void *) {
    rwmutex_rlock(&rw);
    expect_eq(count % 2, 0, "a reader sees no write half done");
    rwmutex_runlock(&rw);
    wg_done(&wg);
}

TEST(a_writer_excludes_all, "pass") {
    run_all(2, add_as_writer);
    run_all(2, read_even);
    wg_wait(&wg);
    expect_eq(count, 4, "no update is lost");
}

TEST(readers_share, "pass") {
    rwmutex_rlock(&rw);
    run_all(2, read_even);
    wg_wait(&wg);
    rwmutex_runlock(&rw);
}

TEST(no_upgrade, "deadlock: goroutine 1 [sync.RWMutex.Lock]:") {
    rwmutex_rlock(&rw);
    rwmutex_lock(&rw);
}

TEST(no_read_under_own_write, "deadlock: goroutine 1 [sync.RWMutex.RLock]:") {
    rwmutex_lock(&rw);
    rwmutex_rlock(&rw);
}

TEST(runlock_unlocked, "panic: rwmutex_not_locked | is_write=False") {
    rwmutex_runlock(&rw);
}

TEST(runlock_of_a_write_lock, "panic: rwmutex_not_locked | is_write=False") {
    rwmutex_lock(&rw);
    rwmutex_runlock(&rw);
}

TEST(unlock_of_a_read_lock, "panic: rwmutex_not_locked | is_write=True") {
    rwmutex_rlock(&rw);
    rwmutex_unlock(&rw);
}

TEST(waitgroup_is_reusable, "pass") {
    wg_wait(&wg);
    for (int round = 1; round <= 2; round++) {
        run_all(2, add_under_mutex);
        wg_wait(&wg);
        expect_eq(count, 2 * round, "all of the round have finished");
    }
}

static WaitGroup start;

static void wait_for_start(void *) {
    wg_wait(&start);
    expect_eq(count, 1, "the start has been given");
    wg_done(&wg);
}

TEST(zero_wakes_every_waiter, "pass") {
    wg_add(&start, 2);
    run_all(3, wait_for_start);
    count = 1;
    wg_add(&start, -2);
    wg_wait(&wg);
}

static void wait_once(void *) {
    wg_wait(&start);
    wg_done(&wg);
}

TEST(reuse_after_every_wait_has_returned, "pass") {
    for (int round = 0; round < 2; round++) {
        wg_add(&start, 1);
        run_all(2, wait_once);
        wg_done(&start);
        wg_add(&start, 0);
        wg_wait(&wg);
    }
}

static void add_a_helper(void *) {
    run_all(1, add_under_mutex);
    wg_done(&wg);
}

TEST(an_add_above_zero_needs_no_order, "pass") {
    run_all(2, add_a_helper);
    wg_wait(&wg);
    expect_eq(count, 2, "the helpers have finished");
}

TEST(a_missing_done, "deadlock: goroutine 1 [sync.WaitGroup.Wait]:") {
    wg_add(&wg, 2);
    wg_done(&wg);
    wg_wait(&wg);
}

TEST(one_done_too_many, "panic: negative_counter") {
    wg_done(&wg);
}

TEST(counter_overflows, "panic: negative_counter") {
    wg_add(&wg, INT_MAX);
    wg_add(&wg, 1);
}

static void take_one(void *) {
    mutex_lock(&mu);
    while (count == 0)
        cond_wait(&cv, &mu);
    expect(!mutex_trylock(&mu), "cond_wait returns with the mutex held");
    count--;
    mutex_unlock(&mu);
    wg_done(&wg);
}

TEST(no_signal_is_lost, "pass") {
    run_all(2, take_one);
    for (int i = 0; i < 2; i++) {
        mutex_lock(&mu);
        count++;
        mutex_unlock(&mu);
        cond_signal(&cv);
    }
    wg_wait(&wg);
}

TEST(broadcast_wakes_all, "pass") {
    run_all(3, take_one);
    mutex_lock(&mu);
    count = 3;
    cond_broadcast(&cv);
    mutex_unlock(&mu);
    wg_wait(&wg);
}

TEST(a_signal_is_not_kept, "deadlock: goroutine 1 [sync.Cond.Wait]:") {
    cond_signal(&cv);
    cond_broadcast(&cv);
    mutex_lock(&mu);
    cond_wait(&cv, &mu);
}

TEST(wait_without_the_mutex, "panic: unlock_of_unlocked") {
    cond_wait(&cv, &mu);
}

static void initialise(void *) {
    add_slowly();
}

static void use_once(void *) {
    once_do(&once, initialise, nullptr);
    expect_eq(count, 1, "it has run, once, and to its end");
    wg_done(&wg);
}

TEST(once_runs_once_and_all_wait, "pass") {
    run_all(3, use_once);
    wg_wait(&wg);
}

static void call_again(Once *same) {
    once_do(same, initialise, nullptr);
}

TEST(once_inside_itself, "deadlock: goroutine 1 [sync.Once.Do]:") {
    once_do(&once, call_again, &once);
}
