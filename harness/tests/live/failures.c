// Ways in which a program ends badly, and dumps.
#include <assert.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "gotest.h"

static volatile int never;

static int recurse(int depth) {
    volatile char frame[200];
    frame[0] = (char)depth;
    return never ? 0 : recurse(depth + 1) + frame[0];
}

static void overflow(void *) {
    recurse(0);
}

static void wait_for_ever(void) {
    chan_recv(chan_make(int, 0), nullptr);
}

TEST(endless_recursion, "memory: stack overflow | goroutine 2 [running]:\nrecurse(...)") {
    go(overflow, nullptr);
    wait_for_ever();
}

TEST(endless_recursion_in_main, "memory: stack overflow | goroutine 1 [running]:\nrecurse(...)") {
    overflow(nullptr);
}

static int recurse_and_yield(int depth) {
    go_yield();
    return never ? 0 : recurse_and_yield(depth + 1) ^ never;
}

static void overflow_while_switching(void *) {
    recurse_and_yield(0);
}

TEST(overflow_in_a_switch, "memory: stack overflow | goroutine 2 [running]:\nrecurse_and_yield(") {
    go(overflow_while_switching, nullptr);
    for (;;)
        go_yield();
}

static void use_a_huge_array(void *) {
    volatile char array[400000 + never];
    array[0] = 1;
}

static void block(void *) {
    wait_for_ever();
}

// Unchecked, the array's first byte would land in the stack of a neighbour.
TEST(a_frame_larger_than_the_guard, "memory: stack overflow | use_a_huge_array(...)") {
    for (int i = 0; i < 8; i++)
        go(block, nullptr);
    time_sleep(MILLISECOND);
    go(use_a_huge_array, nullptr);
    wait_for_ever();
}

TEST(null_pointer, "crash: nil pointer dereference | goroutine 1 [running]:\ntest_null_pointer(") {
    *(volatile int *)(intptr_t)never = 1; // NOLINT(clang-analyzer-core.NullDereference)
}

TEST(failed_assert, "crash: SIGABRT | test_failed_assert(...)") {
    assert(never);
}

TEST(panic_keeps_what_was_printed, "panic: panic: late | unflushed") {
    printf("unflushed");
    panic("late");
}

TEST(panic_names_the_other_place, "panic: send on closed channel\n\tit was closed at ") {
    chan(int) c = chan_make(int, 1);
    chan_close(c);
    chan_send(c, 1);
}

TEST(use_after_the_last_release, "memory: use of a channel after its last release") {
    chan(int) c = chan_make(int, 1);
    chan_release(c);
    chan_send(c, 1);
}

static void wait_inlined(chan(int) c) {
    chan_recv(c, nullptr);
}

static void wait_in_a_helper(chan(int) c) {
    wait_inlined(c);
}

static void wait_for_zero(WaitGroup *wg) {
    wg_wait(wg);
}

// It goes on until an add comes before a woken waiter has returned.
TEST(a_waitgroup_is_reused_too_soon, "panic: waitgroup_reused") {
    static WaitGroup wg;
    for (;;) {
        wg_add(&wg, 1);
        go(wait_for_zero, &wg);
        time_sleep(MILLISECOND);
        wg_done(&wg);
    }
}

TEST(a_deadlock_shows_every_goroutine,
     "deadlock: goroutine 1 [sync.WaitGroup.Wait]: | [chan receive]:\nwait_inlined(...) | "
     "\nwait_in_a_helper(...) | created by test_a_deadlock_shows_every_goroutine in goroutine 1 | "
     "waits on channel orphan made in | and 2 more with this stack") {
    chan(int) orphan = chan_make(int, 0);
    WaitGroup wg = {0};
    wg_add(&wg, 1);
    for (int i = 0; i < 3 + never; i++)
        go(wait_in_a_helper, orphan);
    wg_wait(&wg);
}

TEST(an_unrolled_loop_is_one_entry_and_another_line_is_not,
     "deadlock: and 2 more with this stack: goroutines 3, 4\n\ngoroutine 5 [chan receive]:") {
    chan(int) orphan = chan_make(int, 0);
#pragma clang loop unroll(full)
    for (int i = 0; i < 3; i++)
        go(wait_in_a_helper, orphan);
    go(wait_in_a_helper, orphan);
    wait_for_ever();
}

static atomic_int in_place;

static void spinner(void *) {
    for (in_place++;;) {
    }
}

static void reader(void *) {
    int ends[2];
    char byte = 0;
    expect_eq(pipe(ends), 0, "pipe");
    in_place++;
    fail("read returned %d", (int)read(ends[0], &byte, 1));
}

static void start_nuisances(void) {
    go(spinner, nullptr);
    go(reader, nullptr);
    while (in_place < 2)
        time_sleep(MILLISECOND);
}

TEST(go_dump_shows_those_that_run_and_goes_on,
     "pass: goroutine 1 [running]: | ]:\nspinner(...) | ]:\nreader(...) | went on") {
    start_nuisances();
    go_dump();
    go_dump();
    puts("went on");
}

static void quit(void) {
    kill(getpid(), SIGQUIT);
}

TEST(quit_shows_those_that_run, "panic: SIGQUIT: quit | ]:\nspinner(...) | ]:\nreader(...)") {
    start_nuisances();
    quit();
    wait_for_ever();
}

// The runtime's own lock, under the name that it links with.
void chanlab__live_lock(void);

TEST(quit_works_with_the_scheduler_and_stderr_locked,
     "panic: SIGQUIT: quit | ]:\nspinner(...) | test_quit_works_with_the_scheduler") {
    start_nuisances();
    flockfile(stderr);
    chanlab__live_lock();
    quit();
    for (;;)
        pause();
}

static void say_goodbye(void *) {
    time_sleep(MILLISECOND);
    puts("goodbye");
}

TEST(main_may_leave_by_pthread_exit, "pass: goodbye") {
    go(say_goodbye, nullptr);
    pthread_exit(nullptr);
}
