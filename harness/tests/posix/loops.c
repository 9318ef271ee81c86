// Right programs that wait by spinning, polling or retrying. None may be called a livelock, even
// when the thread that it waits for is asleep.
#include <sched.h>
#include <semaphore.h>

#include "case.h"

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t cond = PTHREAD_COND_INITIALIZER;
static sem_t sem;
static atomic_int flag;
static int guarded, shared;
static long spins;

static void *announce_after(void *seconds) {
    if (seconds)
        sleep((unsigned)(intptr_t)seconds);
    pthread_mutex_lock(&mutex);
    guarded = 1;
    pthread_mutex_unlock(&mutex);
    sem_post(&sem);
    flag = 1;
    return nullptr;
}

// Waits twice: for a thread that is runnable, and for one that sleeps first.
#define WAIT_WHILE(condition, ...)                                                                 \
    for (int seconds = 0; seconds <= 30; seconds += 30) {                                          \
        guarded = 0;                                                                               \
        flag = 0;                                                                                  \
        sem_init(&sem, 0, 0);                                                                      \
        pthread_t announcer = start(announce_after, seconds);                                      \
        while (condition) {                                                                        \
            __VA_ARGS__;                                                                           \
        }                                                                                          \
        join(announcer);                                                                           \
        sem_destroy(&sem);                                                                         \
    }

SIMULATED(spin_on_a_load, "pass"){WAIT_WHILE(!flag)}

SIMULATED(spin_and_yield, "pass"){WAIT_WHILE(!flag, sched_yield())}

SIMULATED(spin_and_count, "pass"){WAIT_WHILE(!flag, spins++)}

SIMULATED(spin_and_count_atomically, "pass") {
    [[maybe_unused]] static atomic_long count;
    WAIT_WHILE(!flag, count++)
}

SIMULATED(spin_on_an_update,
          "pass"){WAIT_WHILE(!atomic_exchange(&flag, 0))
                      WAIT_WHILE(!atomic_compare_exchange_weak(&flag, &(int){1}, 2))}

SIMULATED(spin_with_a_delay_loop, "pass") {
    WAIT_WHILE(!flag, for (volatile int i = 0; i < 10000; i++){})
}

SIMULATED(spin_and_work, "pass") {
    WAIT_WHILE(!flag, for (int i = 0; i < 5000; i++) spins += i)
}

SIMULATED(spin_and_allocate, "pass"){WAIT_WHILE(!flag, free(calloc(1, 100)))}

SIMULATED(poll_with_sleeps, "pass"){WAIT_WHILE(!flag, usleep(1000)) WAIT_WHILE(!flag, usleep(0))}

SIMULATED(poll_with_tiny_sleeps, "pass") {
    WAIT_WHILE(!flag, usleep(1))
}

static bool look(bool waits) {
    struct timespec soon = waits ? in_ms(CLOCK_REALTIME, 100) : (struct timespec){0};
    pthread_mutex_lock(&mutex);
    if (waits)
        pthread_cond_timedwait(&cond, &mutex, &soon);
    bool seen = guarded;
    pthread_mutex_unlock(&mutex);
    return seen;
}

SIMULATED(poll_under_a_lock, "pass"){WAIT_WHILE(!look(false)) WAIT_WHILE(!look(true))}

SIMULATED(poll_a_semaphore, "pass") {
    int value = 0;
    WAIT_WHILE(sem_trywait(&sem) != 0)
    WAIT_WHILE(sem_getvalue(&sem, &value) == 0 && value == 0)
}

static void *spin_until_flag(void *) {
    while (!flag) {
    }
    return nullptr;
}

SIMULATED(many_spinners, "pass") {
    sem_init(&sem, 0, 0);
    pthread_t announcer = start(announce_after, 5);
    run(spin_until_flag, 20);
    join(announcer);
}

SIMULATED(spin_on_the_clock, "pass") {
    for (time_t began = time(nullptr); time(nullptr) - began < 10;) {
    }
    for (clock_t began = clock(); clock() - began < CLOCKS_PER_SEC / 100;) {
    }
}

static void *work_for_two_seconds(void *) {
    for (int64_t end = now_ns() + 2000000000; now_ns() < end;) {
        pthread_mutex_lock(&mutex);
        spins++;
        pthread_mutex_unlock(&mutex);
    }
    return nullptr;
}

SIMULATED(work_until_a_time, "pass") {
    run(work_for_two_seconds, 2);
}

static void critical_section(void) {
    shared++;
    usleep(100);
}

static void *test_and_set(void *) {
    static atomic_flag lock = ATOMIC_FLAG_INIT;
    while (atomic_flag_test_and_set_explicit(&lock, memory_order_acquire)) {
    }
    critical_section();
    atomic_flag_clear_explicit(&lock, memory_order_release);
    return nullptr;
}

static void *take_a_ticket(void *) {
    static atomic_int next, serving;
    for (int ticket = next++; serving != ticket;) {
    }
    critical_section();
    serving++;
    return nullptr;
}

static void *peterson(void *argument) {
    static atomic_int wants[2], victim;
    int self = (int)(intptr_t)argument;
    wants[self] = 1;
    victim = self;
    while (wants[1 - self] && victim == self) {
    }
    critical_section();
    wants[self] = 0;
    return nullptr;
}

static void *back_off(void *argument) {
    static pthread_mutex_t forks[2] = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER};
    pthread_mutex_t *first = &forks[argument != nullptr];
    pthread_mutex_t *second = &forks[argument == nullptr];
    for (pthread_mutex_lock(first); pthread_mutex_trylock(second); pthread_mutex_lock(first))
        pthread_mutex_unlock(first);
    critical_section();
    pthread_mutex_unlock(first);
    pthread_mutex_unlock(second);
    return nullptr;
}

CASE(locks_made_of_loops, "pass") {
    run(test_and_set, 3);
    run(take_a_ticket, 3);
    run(peterson, 2);
    run(back_off, 2);
    assert(shared == 10);
}

static void *retry_an_update(void *) {
    for (int seen = flag; !atomic_compare_exchange_weak(&flag, &seen, seen + 1);) {
    }
    return nullptr;
}

CASE(retry_until_it_holds, "pass") {
    run(retry_an_update, 4);
    assert(flag == 4);
}

SIMULATED(a_spin_that_nobody_ends, "livelock: spins_for_ever") {
    run(spin_until_flag, 1);
}
