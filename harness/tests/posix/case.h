// Many small programs in one file, so that they compile once. The first argument names the one to
// run. Nothing here is chanlab's, so the file also builds natively.
//
// A CASE that must pass is also run natively, and must print the same. A SIMULATED one is not: it
// would take too long there, or depends on the virtual clock.
#pragma once

#include <assert.h>
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static void (*chosen_case)(void);
static int case_argc;
static char **case_argv;

// glibc gives constructors the same arguments as main.
#define CASE(name, stated)                                                                         \
    static void case_##name(void);                                                                 \
    __attribute__((constructor)) static void offer_##name(int argc, char **argv) {                 \
        if (argc > 1 && strcmp(argv[1], #name) == 0)                                               \
            chosen_case = case_##name;                                                             \
    }                                                                                              \
    static void case_##name(void)

#define SIMULATED CASE

int main(int argc, char **argv) {
    assert(chosen_case);
    case_argc = argc - 1;
    case_argv = argv + 1;
    chosen_case();
    return 0;
}

// For calls that return 0 or an error number, and for those that set errno.
#define OK(call) assert((call) == 0)
#define FAILS(call, error) assert((call) == -1 && errno == (error))

typedef void *Body(void *);

static inline pthread_t start(Body *body, intptr_t argument) {
    pthread_t thread;
    OK(pthread_create(&thread, nullptr, body, (void *)argument));
    return thread;
}

static inline intptr_t join(pthread_t thread) {
    void *result = nullptr;
    OK(pthread_join(thread, &result));
    return (intptr_t)result;
}

// Runs body(0) to body(count - 1) side by side, and returns the sum of their results.
static inline intptr_t run(Body *body, int count) {
    pthread_t threads[count];
    intptr_t sum = 0;
    for (int i = 0; i < count; i++)
        threads[i] = start(body, i);
    for (int i = 0; i < count; i++)
        sum += join(threads[i]);
    return sum;
}

static inline struct timespec in_ms(clockid_t clock, int ms) {
    struct timespec time;
    clock_gettime(clock, &time);
    time.tv_nsec += ms % 1000 * 1000000L;
    time.tv_sec += ms / 1000 + time.tv_nsec / 1000000000;
    time.tv_nsec %= 1000000000;
    return time;
}

static inline int64_t now_ns(void) {
    struct timespec time = in_ms(CLOCK_MONOTONIC, 0);
    return time.tv_sec * 1000000000 + time.tv_nsec;
}
