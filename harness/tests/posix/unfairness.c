// What a busy machine does: threads are held up, locks are overtaken, and work takes time.
#include "case.h"

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t cond = PTHREAD_COND_INITIALIZER;
static pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;
static atomic_int finished;

static void *finish(void *) {
    pthread_mutex_lock(&mutex);
    finished = 1;
    pthread_cond_signal(&cond);
    pthread_mutex_unlock(&mutex);
    return nullptr;
}

static void sleep_for_it(int microseconds) {
    pthread_t thread = start(finish, 0);
    usleep(microseconds);
    assert(finished);
    join(thread);
}

CASE(a_sleep_can_lose, "wrong: finished") {
    sleep_for_it(100000);
}

SIMULATED(but_only_by_the_stall, "pass") {
    sleep_for_it(100001);
}

CASE(stalls_add_up, "wrong: finished") {
    start(finish, 0);
    for (int i = 0; i < 10; i++)
        usleep(10000);
    assert(finished);
}

static void wait_for_it(int ms) {
    pthread_mutex_lock(&mutex);
    pthread_t thread = start(finish, 0);
    struct timespec deadline = in_ms(CLOCK_REALTIME, ms);
    while (!finished)
        OK(pthread_cond_timedwait(&cond, &mutex, &deadline));
    pthread_mutex_unlock(&mutex);
    join(thread);
}

CASE(a_short_timeout_can_fire_first, "wrong: pthread_cond_timedwait") {
    wait_for_it(20);
}

SIMULATED(one_of_seconds_cannot, "pass") {
    wait_for_it(2000);
}

CASE(a_thread_is_held_up_between_two_readings, "wrong: now_ns() - began") {
    int64_t began = now_ns();
    assert(now_ns() - began < 10000000);
}

CASE(work_takes_time, "pass") {
    int64_t began = now_ns();
    for (volatile int i = 0; i < 100000; i++) {
    }
    assert(now_ns() - began >= 10000);
}

CASE(the_clock_may_start_just_before_a_second, "wrong: now.tv_nsec + 1000") {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    assert(now.tv_nsec + 1000 < 1000000000);
}

CASE(a_mutex_is_overtaken, "wrong: finished") {
    pthread_mutex_lock(&mutex);
    start(finish, 0);
    sleep(1);
    pthread_mutex_unlock(&mutex);
    pthread_mutex_lock(&mutex);
    assert(finished);
}

static void *write_first(void *) {
    pthread_rwlock_wrlock(&rwlock);
    finished = 1;
    pthread_rwlock_unlock(&rwlock);
    return nullptr;
}

CASE(a_writer_is_overtaken, "wrong: finished") {
    pthread_rwlock_wrlock(&rwlock);
    start(write_first, 0);
    sleep(1);
    pthread_rwlock_unlock(&rwlock);
    pthread_rwlock_wrlock(&rwlock);
    assert(finished);
}

static void *lock_both(void *second) {
    static pthread_mutex_t locks[2] = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER};
    pthread_mutex_lock(&locks[!second]);
    pthread_mutex_lock(&locks[!!second]);
    pthread_mutex_unlock(&locks[0]);
    pthread_mutex_unlock(&locks[1]);
    finished++;
    return nullptr;
}

CASE(a_cycle_is_seen_while_another_polls, "deadlock: lock_cycle") {
    start(lock_both, 0);
    start(lock_both, 1);
    while (finished < 2) {
    }
}

CASE(and_while_another_counts_its_naps, "deadlock: lock_cycle") {
    start(lock_both, 0);
    start(lock_both, 1);
    for ([[maybe_unused]] int naps = 0; finished < 2; naps++)
        usleep(100);
}
