// Mutexes, condition variables, read-write locks, spin locks, barriers and semaphores.
#include <limits.h>
#include <semaphore.h>

#include "case.h"

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t cond = PTHREAD_COND_INITIALIZER;
static pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;
static pthread_spinlock_t spin;
static pthread_barrier_t barrier;
static sem_t sem;
static int shared;

static void *add_locked(void *) {
    OK(pthread_mutex_lock(&mutex));
    shared++;
    OK(pthread_mutex_unlock(&mutex));
    return nullptr;
}

CASE(mutex_excludes, "pass") {
    run(add_locked, 3);
    assert(shared == 3);
    OK(pthread_mutex_destroy(&mutex));
    OK(pthread_mutex_init(&mutex, nullptr));
    add_locked(nullptr);
}

static void *find_it_held(void *checks_owner) {
    struct timespec soon = in_ms(CLOCK_REALTIME, 2);
    assert(pthread_mutex_trylock(&mutex) == EBUSY);
    assert(pthread_mutex_timedlock(&mutex, &soon) == ETIMEDOUT);
    assert(pthread_mutex_timedlock(&mutex, &soon) == ETIMEDOUT);
    assert(pthread_mutex_timedlock(&mutex, &(struct timespec){.tv_nsec = -1}) == EINVAL);
    assert(!checks_owner || pthread_mutex_unlock(&mutex) == EPERM);
    return nullptr;
}

static void init_as(int kind) {
    pthread_mutexattr_t attributes;
    OK(pthread_mutexattr_init(&attributes));
    OK(pthread_mutexattr_settype(&attributes, kind));
    OK(pthread_mutex_destroy(&mutex));
    OK(pthread_mutex_init(&mutex, &attributes));
    OK(pthread_mutexattr_destroy(&attributes));
}

static void check_recursive(void) {
    OK(pthread_mutex_lock(&mutex));
    OK(pthread_mutex_trylock(&mutex));
    OK(pthread_mutex_unlock(&mutex));
    join(start(find_it_held, true));
    OK(pthread_mutex_unlock(&mutex));
    assert(pthread_mutex_unlock(&mutex) == EPERM);
}

static void check_errorcheck(void) {
    assert(pthread_cond_wait(&cond, &mutex) == EPERM);
    OK(pthread_mutex_lock(&mutex));
    assert(pthread_mutex_lock(&mutex) == EDEADLK && pthread_mutex_trylock(&mutex) == EBUSY);
    join(start(find_it_held, true));
    OK(pthread_mutex_unlock(&mutex));
}

CASE(kinds_of_mutex, "pass") {
    OK(pthread_mutex_timedlock(&mutex, &(struct timespec){0})); // free, so never too late
    join(start(find_it_held, false));
    OK(pthread_mutex_unlock(&mutex));
    init_as(PTHREAD_MUTEX_RECURSIVE);
    check_recursive();
    mutex = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    check_recursive();
    init_as(PTHREAD_MUTEX_ERRORCHECK);
    check_errorcheck();
    mutex = (pthread_mutex_t)PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
    check_errorcheck();
}

CASE(lock_twice, "deadlock: [mutex lock]") {
    pthread_mutex_lock(&mutex);
    pthread_mutex_lock(&mutex);
}

static void *unlock(void *) {
    pthread_mutex_unlock(&mutex);
    return nullptr;
}

CASE(unlock_by_another, "panic: unlock_of_anothers") {
    pthread_mutex_lock(&mutex);
    run(unlock, 1);
}

CASE(lock_after_destroy, "memory: destroyed_object") {
    pthread_mutex_destroy(&mutex);
    pthread_mutex_lock(&mutex);
}

CASE(lock_without_init, "memory: unset_posix_object | function=pthread_mutex_init") {
    pthread_mutex_lock(malloc(sizeof mutex));
}

CASE(rwlock_without_init, "memory: unset_posix_object | function=pthread_rwlock_init") {
    pthread_rwlock_rdlock(malloc(sizeof rwlock));
}

static void *take_one(void *checks_once) {
    OK(pthread_mutex_lock(&mutex));
    while (shared == 0) {
        OK(pthread_cond_wait(&cond, &mutex));
        assert(!checks_once || shared > 0);
    }
    shared--;
    OK(pthread_mutex_unlock(&mutex));
    return nullptr;
}

CASE(signal_and_broadcast, "pass") {
    pthread_t takers[] = {start(take_one, false), start(take_one, false), start(take_one, false)};
    add_locked(nullptr);
    OK(pthread_cond_signal(&cond));
    add_locked(nullptr);
    add_locked(nullptr);
    OK(pthread_cond_broadcast(&cond));
    for (int i = 0; i < 3; i++)
        join(takers[i]);
    OK(pthread_cond_destroy(&cond));
}

CASE(wakeups_can_be_spurious, "wrong: shared > 0") {
    pthread_t taker = start(take_one, true);
    add_locked(nullptr);
    pthread_cond_signal(&cond);
    join(taker);
}

CASE(a_lost_signal_is_not_rescued, "deadlock: [condition wait]") {
    pthread_t taker = start(take_one, false);
    add_locked(nullptr);
    join(taker);
}

CASE(wait_without_the_mutex, "panic: wait_without_mutex") {
    pthread_cond_wait(&cond, &mutex);
}

static void *wait_with_own_mutex(void *) {
    pthread_mutex_t own = PTHREAD_MUTEX_INITIALIZER;
    struct timespec soon = in_ms(CLOCK_REALTIME, 1);
    OK(pthread_mutex_lock(&own));
    pthread_cond_timedwait(&cond, &own, &soon);
    OK(pthread_mutex_unlock(&own));
    return nullptr;
}

CASE(two_mutexes_at_once, "panic: wait_with_other_mutex") {
    run(wait_with_own_mutex, 2);
}

CASE(two_mutexes_in_turn, "pass") {
    wait_with_own_mutex(nullptr);
    run(wait_with_own_mutex, 1);
}

static void time_out_on(clockid_t clock) {
    int64_t began = now_ns();
    struct timespec soon = in_ms(clock, 3);
    OK(pthread_mutex_lock(&mutex));
    while (pthread_cond_timedwait(&cond, &mutex, &soon) != ETIMEDOUT) {
    }
    assert(now_ns() - began >= 2900000 && now_ns() - began < 60 * INT64_C(1000000000));
    assert(pthread_cond_timedwait(&cond, &mutex, &(struct timespec){0, 1000000000}) == EINVAL);
    OK(pthread_mutex_unlock(&mutex));
}

CASE(timed_waits_follow_their_clock, "pass") {
    time_out_on(CLOCK_REALTIME);
    pthread_condattr_t attributes;
    OK(pthread_condattr_init(&attributes));
    OK(pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC));
    OK(pthread_cond_init(&cond, &attributes));
    time_out_on(CLOCK_MONOTONIC);
}

static void *wait_a_millisecond(void *) {
    struct timespec soon = in_ms(CLOCK_REALTIME, 1);
    OK(pthread_mutex_lock(&mutex));
    if (pthread_cond_timedwait(&cond, &mutex, &soon) == 0)
        OK(pthread_cond_signal(&cond));
    OK(pthread_mutex_unlock(&mutex));
    return nullptr;
}

CASE(a_timeout_swallows_no_signal, "pass") {
    pthread_t impatient = start(wait_a_millisecond, 0);
    pthread_t taker = start(take_one, false);
    usleep(1000);
    add_locked(nullptr);
    OK(pthread_cond_signal(&cond));
    join(impatient);
    join(taker);
}

static void *read_or_write(void *writes) {
    OK((writes ? pthread_rwlock_wrlock : pthread_rwlock_rdlock)(&rwlock));
    if (writes)
        shared++;
    assert(shared < 3);
    OK(pthread_rwlock_unlock(&rwlock));
    return nullptr;
}

static void *try_the_rwlock(void *can_read) {
    struct timespec soon = in_ms(CLOCK_REALTIME, 2);
    assert(pthread_rwlock_trywrlock(&rwlock) == EBUSY);
    assert(pthread_rwlock_timedwrlock(&rwlock, &soon) == ETIMEDOUT);
    assert(pthread_rwlock_tryrdlock(&rwlock) == (can_read ? 0 : EBUSY));
    assert(pthread_rwlock_timedrdlock(&rwlock, &soon) == (can_read ? 0 : ETIMEDOUT));
    for (int i = 0; can_read && i < 2; i++)
        OK(pthread_rwlock_unlock(&rwlock));
    return nullptr;
}

CASE(rwlocks, "pass") {
    run(read_or_write, 3);
    OK(pthread_rwlock_rdlock(&rwlock));
    join(start(try_the_rwlock, true));
    OK(pthread_rwlock_unlock(&rwlock));
    OK(pthread_rwlock_wrlock(&rwlock));
    assert(pthread_rwlock_rdlock(&rwlock) == EDEADLK);
    join(start(try_the_rwlock, false));
    OK(pthread_rwlock_unlock(&rwlock));
    OK(pthread_rwlock_destroy(&rwlock));
}

static void read_twice_beside_a_writer(void) {
    pthread_t writer = start(read_or_write, true);
    OK(pthread_rwlock_rdlock(&rwlock));
    read_or_write(nullptr);
    OK(pthread_rwlock_unlock(&rwlock));
    join(writer);
}

CASE(readers_overtake_writers, "pass") {
    OK(pthread_rwlock_init(&rwlock, nullptr));
    read_twice_beside_a_writer();
}

CASE(unless_writers_are_preferred, "deadlock: [rwlock read lock]") {
    rwlock = (pthread_rwlock_t)PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
    read_twice_beside_a_writer();
}

static void *add_spinning(void *tries) {
    if (!tries)
        OK(pthread_spin_lock(&spin));
    while (tries && pthread_spin_trylock(&spin) == EBUSY) {
    }
    shared++;
    OK(pthread_spin_unlock(&spin));
    return nullptr;
}

CASE(spin_locks, "pass") {
    OK(pthread_spin_init(&spin, PTHREAD_PROCESS_PRIVATE));
    run(add_spinning, 3);
    assert(shared == 3);
    OK(pthread_spin_destroy(&spin));
}

static void *work_in_rounds(void *argument) {
    static int cells[2][3];
    intptr_t self = (intptr_t)argument;
    intptr_t chosen = 0;
    for (int round = 1; round <= 3; round++) {
        cells[round % 2][self] = round;
        int result = pthread_barrier_wait(&barrier);
        chosen += result == PTHREAD_BARRIER_SERIAL_THREAD;
        assert(cells[round % 2][(self + 1) % 3] == round);
    }
    return (void *)chosen;
}

CASE(barriers, "pass") {
    assert(pthread_barrier_init(&barrier, nullptr, 0) == EINVAL);
    OK(pthread_barrier_init(&barrier, nullptr, 3));
    assert(run(work_in_rounds, 3) == 3);
    OK(pthread_barrier_destroy(&barrier));
}

static void *add_between_rounds(void *) {
    pthread_barrier_wait(&barrier);
    shared++;
    pthread_barrier_wait(&barrier);
    return nullptr;
}

CASE(a_barrier_orders_only_across_it, "race: data_race") {
    pthread_barrier_init(&barrier, nullptr, 2);
    run(add_between_rounds, 2);
}

CASE(too_few_at_a_barrier, "deadlock: [barrier]") {
    pthread_barrier_init(&barrier, nullptr, 2);
    pthread_barrier_wait(&barrier);
}

static void *add_with_a_unit(void *) {
    OK(sem_wait(&sem));
    shared++;
    OK(sem_post(&sem));
    return nullptr;
}

CASE(semaphores, "pass") {
    int value = 0;
    OK(sem_init(&sem, 0, 1));
    run(add_with_a_unit, 3);
    assert(shared == 3 && sem_getvalue(&sem, &value) == 0 && value == 1);
    OK(sem_trywait(&sem));
    FAILS(sem_trywait(&sem), EAGAIN);
    struct timespec soon = in_ms(CLOCK_REALTIME, 2);
    FAILS(sem_timedwait(&sem, &soon), ETIMEDOUT);
    OK(sem_destroy(&sem));
    OK(sem_init(&sem, 0, SEM_VALUE_MAX));
    FAILS(sem_post(&sem), EOVERFLOW);
}

CASE(two_units_are_no_lock, "race: data_race") {
    sem_init(&sem, 0, 2);
    run(add_with_a_unit, 2);
}

CASE(no_unit, "deadlock: [semaphore wait]") {
    sem_init(&sem, 0, 0);
    sem_wait(&sem);
}

static atomic_int posted;

static void *post_and_say_so(void *) {
    usleep(1000);
    OK(sem_post(&sem));
    posted = 1;
    return nullptr;
}

CASE(others_may_run_just_after_a_timeout, "wrong: !posted") {
    struct timespec soon = in_ms(CLOCK_REALTIME, 1);
    sem_init(&sem, 0, 0);
    start(post_and_say_so, 0);
    assert(sem_timedwait(&sem, &soon) == 0 || !posted);
}

static void *post(void *semaphore) {
    OK(sem_post(semaphore));
    return nullptr;
}

CASE(the_waiter_may_free_the_semaphore, "pass") {
    sem_t *done = malloc(sizeof *done);
    OK(sem_init(done, 0, 0));
    pthread_t poster = start(post, (intptr_t)done);
    OK(sem_wait(done));
    OK(sem_destroy(done));
    free(done);
    join(poster);
}
