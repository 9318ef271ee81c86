// Small programs with several possible outcomes, to compare real threads with the search.
//
//   built with -DNATIVE:  programs NAME ROUNDS SEED   prints the outcome of each round
//   explored:             programs NAME OUTCOME       fails in a schedule that has this outcome
//
// Each PROGRAM lists every outcome that C and POSIX allow it, worked out by hand.
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

typedef struct {
    pthread_mutex_t mutex;
    pthread_cond_t cond;
    pthread_rwlock_t rwlock;
    pthread_once_t once;
    sem_t sem;
    atomic_int x, y;
    int count;
    char outcome[8];
} State;

static State the;
static void (*chosen)(int self);
static int thread_count;

#ifdef NATIVE
static unsigned round_seed;
static thread_local unsigned own_seed;

// Holds the thread up now and then, so that few rounds show many outcomes.
static void dawdle(void) {
    if (rand_r(&own_seed) % 2)
        usleep(rand_r(&own_seed) % 200);
}
#else
static void dawdle(void) {}
#endif

// Defines the function that each of the threads runs.
#define PROGRAM(name, threads, outcomes)                                                           \
    static void name(int self);                                                                    \
    __attribute__((constructor)) static void offer_##name(int argc, char **argv) {                 \
        if (strcmp(argv[1], #name) == 0) {                                                         \
            chosen = name;                                                                         \
            thread_count = threads;                                                                \
        }                                                                                          \
    }                                                                                              \
    static void name(int self)

static void put(int place, int digit) {
    the.outcome[place] = (char)('0' + digit);
}

static void sign_under_the_mutex(int self) {
    pthread_mutex_lock(&the.mutex);
    put(the.count++, self);
    dawdle();
    pthread_mutex_unlock(&the.mutex);
}

PROGRAM(lock_order, 3, "012 021 102 120 201 210") {
    sign_under_the_mutex(self);
}

PROGRAM(lock_twice, 2, "0011 0101 0110 1001 1010 1100") {
    sign_under_the_mutex(self);
    dawdle();
    sign_under_the_mutex(self);
}

PROGRAM(try_lock, 2, "11 10 01") {
    bool taken = pthread_mutex_trylock(&the.mutex) == 0;
    put(self, taken);
    dawdle();
    if (taken)
        pthread_mutex_unlock(&the.mutex);
}

PROGRAM(lost_update, 2, "00 01 10") {
    int seen = the.x;
    dawdle();
    the.x = seen + 1;
    put(self, seen);
}

PROGRAM(readers_and_a_writer, 3, "000 001 010 011") {
    (self == 0 ? pthread_rwlock_wrlock : pthread_rwlock_rdlock)(&the.rwlock);
    put(self, self == 0 ? the.count++ : the.count);
    dawdle();
    pthread_rwlock_unlock(&the.rwlock);
}

PROGRAM(one_unit, 3, "000 010 001") {
    put(self, self == 0 ? sem_post(&the.sem) : sem_trywait(&the.sem) == 0);
}

// Whether each waiter had to wait.
PROGRAM(broadcast, 3, "000 001 010 011") {
    put(self, 0);
    pthread_mutex_lock(&the.mutex);
    the.count += self == 0;
    while (the.count == 0) {
        put(self, 1);
        pthread_cond_wait(&the.cond, &the.mutex);
    }
    if (self == 0)
        pthread_cond_broadcast(&the.cond);
    pthread_mutex_unlock(&the.mutex);
}

static thread_local int own_number;

static void sign_once(void) {
    put(0, own_number);
}

PROGRAM(who_runs_the_once, 3, "0 1 2") {
    own_number = self;
    pthread_once(&the.once, sign_once);
}

PROGRAM(a_sleep_may_lose, 2, "01 10") {
    if (self == 1)
        usleep(20);
    sign_under_the_mutex(self);
}

PROGRAM(a_timeout_may_fire_first, 2, "0 1") {
    if (self == 1) {
        sem_post(&the.sem);
        return;
    }
    struct timespec soon;
    clock_gettime(CLOCK_REALTIME, &soon);
    soon.tv_nsec += 20000;
    soon.tv_sec += soon.tv_nsec / 1000000000;
    soon.tv_nsec %= 1000000000;
    put(0, sem_timedwait(&the.sem, &soon) == 0);
}

PROGRAM(store_buffering, 2, "00 01 10 11") {
    atomic_store_explicit(self ? &the.x : &the.y, 1, memory_order_release);
    put(self, atomic_load_explicit(self ? &the.y : &the.x, memory_order_acquire));
}

PROGRAM(store_buffering_in_order, 2, "01 10 11") {
    atomic_store(self ? &the.x : &the.y, 1);
    dawdle();
    put(self, atomic_load(self ? &the.y : &the.x));
}

static void *run_thread(void *number) {
    int self = (int)(intptr_t)number;
#ifdef NATIVE
    own_seed = round_seed * 31 + self * 2654435761U;
#endif
    dawdle();
    chosen(self);
    return nullptr;
}

static const char *run_round(void) {
    pthread_t threads[thread_count];
    the = (State){.mutex = PTHREAD_MUTEX_INITIALIZER,
                  .cond = PTHREAD_COND_INITIALIZER,
                  .rwlock = PTHREAD_RWLOCK_INITIALIZER,
                  .once = PTHREAD_ONCE_INIT};
    sem_init(&the.sem, 0, 0);
    for (int i = 0; i < thread_count; i++)
        pthread_create(&threads[i], nullptr, run_thread, (void *)(intptr_t)i);
    for (int i = 0; i < thread_count; i++)
        pthread_join(threads[i], nullptr);
    sem_destroy(&the.sem);
    return the.outcome;
}

int main(int argc, char **argv) {
#ifdef NATIVE
    unsigned seed = strtoul(argv[3], nullptr, 10);
    for (long left = strtol(argv[2], nullptr, 10); left > 0; left--) {
        round_seed = rand_r(&seed);
        puts(run_round());
    }
    return 0;
#else
    return strcmp(run_round(), argv[2]) == 0;
#endif
}
