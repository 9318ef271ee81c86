// Goroutines that spin, block in the kernel, or change threads. Nothing here is timed: where the
// scheduler fails, a test hangs.
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "gotest.h"

static WaitGroup wg;
static atomic_int arrived;
static atomic_bool stop;

static void run_all(int copies, void (*fn)(const int *)) {
    wg_add(&wg, copies);
    for (int i = 1; i <= copies; i++)
        go_copy(fn, i);
}

static void spin_for_the_rest(const int *) {
    arrived++;
    while (arrived < 8) {
    }
    wg_done(&wg);
}

TEST(spinners_are_preempted, "pass") {
    run_all(8, spin_for_the_rest);
    wg_wait(&wg);
}

static void spin(const int *) {
    while (!stop) {
    }
    wg_done(&wg);
}

static void spin_in_malloc(const int *) {
    while (!stop) {
        void *volatile block = malloc(5000);
        free(block);
    }
    wg_done(&wg);
}

static void spin_in_the_runtime(const int *) {
    Mutex mu = {0};
    while (!stop) {
        mutex_lock(&mu);
        mutex_unlock(&mu);
    }
    wg_done(&wg);
}

static void spin_yielding(const int *) {
    while (!stop)
        go_yield();
    wg_done(&wg);
}

static void answer(chan(int) *c) {
    while (chan_recv(*c, nullptr)) {
    }
}

static void spin_as_a_pair(const int *) {
    chan(int) c = chan_make(int, 0);
    go_copy(answer, c);
    while (!stop)
        chan_send(c, 1);
    wg_done(&wg);
}

TEST(no_kind_of_spinning_starves_a_sleeper, "pass") {
    void (*kinds[])(const int *) = {spin, spin_in_malloc, spin_in_the_runtime, spin_yielding,
                                    spin_as_a_pair};
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
        stop = false;
        run_all(4, kinds[i]);
        time_sleep(MILLISECOND);
        stop = true;
        wg_wait(&wg);
    }
}

static int pipes[20][2];

static void relay(const int *self) {
    char byte = 0;
    expect_eq(read(pipes[*self - 1][0], &byte, 1), 1, "the read");
    expect_eq(write(pipes[*self][1], &byte, 1), 1, "the write");
    wg_done(&wg);
}

TEST(a_blocking_read_gives_up_its_p, "pass") {
    for (int i = 0; i < 20; i++)
        expect_eq(pipe(pipes[i]), 0, "pipe");
    run_all(19, relay);
    time_sleep(MILLISECOND);
    expect_eq(write(pipes[0][1], "x", 1), 1, "the write");
    wg_wait(&wg);
}

static void sleep_in_the_kernel(const int *) {
    for (int i = 0; i < 10; i++)
        expect_eq(usleep(3000), 0, "usleep's result");
    wg_done(&wg);
}

TEST(a_system_call_is_no_deadlock_and_is_never_interrupted, "pass") {
    run_all(6, sleep_in_the_kernel);
    wg_wait(&wg);
}

// The sleep in the kernel makes Ps change threads, and so goroutines too.
static thread_local int own = 7;
static atomic_int moves;

static void keep_own_values(const int *self) {
    expect_eq(errno, 0, "errno at the start");
    expect_eq(own, 7, "a thread-local's first value");
    int *place = &own;
    own = *self;
    for (int i = 0; i < 20 || (moves < 10 && i < 200); i++) {
        long thread = syscall(SYS_gettid);
        if (i % 8 == *self % 8)
            usleep(2000);
        errno = *self;
        time_sleep(100 * MICROSECOND);
        expect_eq(errno, *self, "errno after a switch");
        expect(close(-1) < 0 && errno == EBADF, "errno is the one that the library sets");
        expect(own == *self && place == &own, "a thread-local keeps its value and its place");
        moves += thread != syscall(SYS_gettid);
    }
    wg_done(&wg);
}

TEST(errno_and_thread_locals_follow_the_goroutine, "pass") {
    run_all(8, keep_own_values);
    wg_wait(&wg);
#ifndef NATIVE_THREAD_LOCALS
    expect_ge(moves, 1, "times that a goroutine changed threads");
#endif
}

static chan(int) numbers;

static void *send_numbers(void *) {
    usleep(5000); // meanwhile every goroutine is asleep, and yet this is no deadlock
    for (int i = 1; i <= 100; i++)
        chan_send(numbers, i);
    return nullptr;
}

TEST(the_programs_own_threads_may_use_channels, "pass") {
    numbers = chan_make(int, 0);
    for (int round = 0; round < 3; round++) {
        pthread_t threads[3];
        for (int i = 0; i < 3; i++)
            pthread_create(&threads[i], nullptr, send_numbers, nullptr);
        int sum = 0;
        for (int i = 0, n; i < 300 && chan_recv(numbers, &n); i++)
            sum += n;
        expect_eq(sum, 3 * 5050, "the sum");
        for (int i = 0; i < 3; i++)
            pthread_join(threads[i], nullptr);
    }
}

TEST(a_deadlock_after_a_thread_has_ended, "deadlock: goroutine 1 [chan receive]:") {
    numbers = chan_make(int, 0);
    pthread_t thread;
    pthread_create(&thread, nullptr, send_numbers, nullptr);
    for (;;)
        chan_recv(numbers, nullptr);
}

static pthread_mutex_t native = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static int turn = 1;

static void take_turn(const int *self) {
    pthread_mutex_lock(&native);
    while (turn != *self)
        pthread_cond_wait(&changed, &native);
    turn++;
    pthread_cond_broadcast(&changed);
    pthread_mutex_unlock(&native);
    wg_done(&wg);
}

TEST(goroutines_may_block_in_pthread_calls, "pass") {
    run_all(16, take_turn);
    wg_wait(&wg);
}
