// A test's options for stalls and first-come locks, and loops that wait without changing anything.
#include <semaphore.h>
#include <stdatomic.h>

#include "gotest.h"

static Mutex mu;
static sem_t sem;
static atomic_int done;

static void finish(void *) {
    mutex_lock(&mu);
    done = 1;
    mutex_unlock(&mu);
}

static void sleep_for_it(void) {
    go(finish, nullptr);
    time_sleep(MILLISECOND);
    expect(done, "it has finished");
}

TEST(time_is_exact, "pass") {
    int64_t began = time_now();
    sleep_for_it();
    expect_time(time_now() - began, MILLISECOND, "the time taken");
}

TEST(unless_it_asks_for_stalls, "wrong: it has finished", .stall = MILLISECOND) {
    sleep_for_it();
}

static void lock_again(void) {
    mutex_lock(&mu);
    go(finish, nullptr);
    wait_blocked();
    mutex_unlock(&mu);
    mutex_lock(&mu);
    expect(done, "the waiter went first");
    mutex_unlock(&mu);
}

TEST(a_mutex_is_overtaken, "wrong: the waiter went first") {
    lock_again();
}

TEST(a_first_come_mutex_is_not, "pass", .first_come = true) {
    lock_again();
}

static void take(void *) {
    sem_wait(&sem);
}

static void post_and_take_back(void) {
    sem_init(&sem, 0, 0);
    go(take, nullptr);
    wait_blocked();
    sem_post(&sem);
    expect(sem_trywait(&sem) != 0, "the waiter went first");
}

TEST(a_semaphore_is_overtaken, "wrong: the waiter went first") {
    post_and_take_back();
}

TEST(a_first_come_semaphore_is_not, "pass", .first_come = true) {
    post_and_take_back();
}

static void finish_later(void *) {
    time_sleep(HOUR);
    finish(nullptr);
}

TEST(a_loop_that_naps_still_runs_out_of_steps, "livelock: endless") {
    go(finish_later, nullptr);
    while (!done)
        time_sleep(MICROSECOND);
}

TEST(a_loop_that_counts_is_not_parked, "pass") {
    int64_t began = time_now();
    go(finish_later, nullptr);
    int looks[1] = {0};
    while (!done && ++looks[0] < 100) {
    }
    expect_time(time_now() - began, 0, "the time taken");
}

static void lock_both(void *reversed) {
    static Mutex other;
    mutex_lock(reversed ? &other : &mu);
    mutex_lock(reversed ? &mu : &other);
    mutex_unlock(&mu);
    mutex_unlock(&other);
    done++;
}

TEST(a_cycle_is_seen_while_another_polls, "deadlock: lock_cycle") {
    go(lock_both, nullptr);
    go(lock_both, &mu);
    while (done < 2)
        go_yield();
}
