// What Go's collector and zero values make impossible, and what a dump shows.
#include <stdlib.h>

#include "gotest.h"

typedef chan(int) Ints;

static Ints released(void) {
    Ints c = chan_make(int, 1);
    chan_retain(c);
    chan_release(c);
    chan_send(c, 1);
    chan_release(c);
    return c;
}

TEST(send_after_release, "memory: released_channel | MENTION_MADE | MENTION_RELEASED") {
    chan_send(released(), 1);
}

TEST(select_after_release, "memory: released_channel") {
    chan_select(on_recv(released(), nullptr), on_default);
}

TEST(release_twice, "memory: released_channel") {
    chan_release(released());
}

static void receive(Ints c) {
    chan_recv(c, nullptr);
}

TEST(release_under_a_waiter, "memory: released_under_waiter") {
    Ints c = chan_make(int, 0);
    go(receive, c);
    wait_blocked();
    chan_release(c);
}

TEST(free_a_channel, "memory: free_of_channel") {
    void *c = (void *)chan_make(int, 0);
    free(c);
}

TEST(unset_channel, "memory: unset_channel") {
    Ints *c = malloc(sizeof *c);
    chan_close(*c); // NOLINT(clang-analyzer-core.CallAndMessage)
}

TEST(unset_case, "memory: unset_select_case | index=1") {
    SelectCase cases[2];
    cases[0] = on_default;
    chan_select_array(cases, 2);
}

TEST(unset_mutex, "memory: unset_object | type=Mutex") {
    mutex_lock(malloc(sizeof(Mutex)));
}

TEST(unset_rwmutex, "memory: unset_object | type=RWMutex") {
    RWMutex rw;
    rwmutex_rlock(&rw);
}

TEST(unset_waitgroup, "memory: unset_object | type=WaitGroup") {
    WaitGroup wg;
    wg_add(&wg, 1);
}

TEST(null_cond, "memory: null_object | type=Cond") {
    cond_signal(nullptr);
}

TEST(null_timer, "memory: unset_timer") {
    timer_stop(nullptr);
}

TEST(timer_after_free, "memory: freed_timer") {
    Timer *t = timer_new(SECOND);
    timer_free(t);
    timer_reset(t, SECOND);
}

TEST(release_a_timers_channel, "memory: timer_channel_released") {
    chan_release(timer_new(SECOND)->c);
}

TEST(free_a_timer_under_a_waiter, "memory: released_under_waiter") {
    Timer *t = timer_new(SECOND);
    go(receive, (Ints)t->c);
    wait_blocked();
    timer_free(t);
}

typedef struct {
    int64_t words[9];
} Large;

TEST(large_on_send_in_a_loop, "memory: large_send_in_loop | most=32 | size=72") {
    chan(Large) c[2] = {chan_make(Large, 1), chan_make(Large, 1)};
    SelectCase cases[2];
    for (int i = 0; i < 2; i++)
        cases[i] = on_send(c[i], (Large){.words = {[8] = i}});
    chan_select_array(cases, 2);
}

TEST(a_blocked_goroutine_leaks, "leak: goroutines_left | count=2 | goroutine 2 [chan receive]: "
                                "| and 1 more with this stack: goroutine 3") {
    Ints c = chan_make(int, 0);
    for (int i = 0; i < 2; i++)
        go(receive, c);
}

static void nap(void *) {
    time_sleep(SECOND);
}

TEST(go_dump_shows_each_state,
     "pass: goroutine 1 [running]: | goroutine 2 [sleep]: | "
     "goroutine 3 [runnable]: | in goroutine 1\n\t",
     .schedules = 4) {
    go(nap, nullptr);
    wait_blocked();
    atomically {
        go(nap, nullptr);
        go_dump();
    }
}
