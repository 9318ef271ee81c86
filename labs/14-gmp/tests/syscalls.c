// Step 4.
#include "jobs.h"

static Want spawn_and_call(Job *job) {
    spawn(job);
    enter_call(job);
    return hold(job);
}

static void expect_calls(int calls) {
    settle();
    expect_eq(seen(world.calls), calls, "Gs that are in their system call");
}

TEST(hands_off, "while a G is in a system call, its P runs other Gs") {
    start(1);
    int children = choose(0, 2);
    Job *caller = submit(1, spawn_and_call, new_jobs(children, just_exit), children);
    doing("blocking the only M in a system call, with %d Gs in its P's queue", children);
    expect_calls(1);
    expect_eq(seen(world.turns), 1 + children, "turns so far");
    doing("submitting a G while the first M is in a system call");
    Job *late = submit(1, just_exit, nullptr, 0);
    settle();
    expect_eq(seen(late->turns), 1, "turns that the G has had");
    release(caller, 1);
    stop();
}

static Want call_then_yield(Job *job) {
    if (turn(job) > 1)
        return WANT_EXIT;
    spawn_and_call(job);
    return WANT_YIELD;
}

TEST(returns_without_proc, "an M that is back from a system call runs nothing without a P") {
    int procs = start(choose(1, 2));
    Job *caller = submit(1, call_then_yield, nullptr, 0);
    expect_calls(1);
    Job *holders = submit(procs, hold, nullptr, 0);
    expect_busy(procs);
    doing("ending a system call while every P is busy");
    release(caller, 1);
    settle();
    expect_eq(seen(caller->turns), 1, "turns of the G that made the call");
    doing("freeing a P for a G that is back from its system call");
    release(holders, 1);
    settle();
    expect_eq(seen(caller->turns), 2, "turns of the G that made the call");
    release(holders, procs);
    stop();
}

TEST(calls_overlap, "system calls overlap, when one M is spare and more are needed") {
    int procs = start(choose(1, 2));
    Job *first = submit(1, spawn_and_call, nullptr, 0);
    release(first, 1);
    if (choose(0, 1))
        settle();
    doing("making two system calls at once on %d Ps, after an earlier call had ended", procs);
    Job *callers = submit(2, spawn_and_call, nullptr, 0);
    expect_calls(2);
    Job *holders = submit(procs, hold, nullptr, 0);
    expect_busy(procs);
    release(callers, 2);
    release(holders, procs);
    stop();
}

static void call_in_bursts(int bursts, int size) {
    doing("making system calls %d at a time, %d times over", size, bursts);
    for (int i = 0; i < bursts; i++) {
        Job *callers = submit(size, spawn_and_call, nullptr, 0);
        expect_calls(size);
        release(callers, size);
        expect_calls(0);
    }
    expect_le(goroutines_started(), size + 2 * world.procs + 1, "threads started");
}

TEST(reuses_threads, "hundreds of system calls share the threads that the first ones needed",
     .schedules = 6) {
    start(choose(1, 2));
    call_in_bursts(40, 1);
    call_in_bursts(4, 40);
    stay_idle();
    stop();
}

TEST(stop_waits_for_call, "gmp_stop waits for a G that is in a system call") {
    start(1);
    Job *caller = submit(1, call_then_yield, nullptr, 0);
    Task *stopper = begin_stop();
    if (choose(0, 1))
        expect_calls(1);
    release(caller, 1);
    finish_stop(stopper);
}

static Want call_three_times(Job *job) {
    enter_call(job);
    time_sleep(MILLISECOND);
    return turn(job) < 3 ? WANT_YIELD : WANT_EXIT;
}

TEST(many_calls, "fifty Gs are in system calls at once, three times over", .schedules = 4) {
    start(one_of(1, 4));
    submit(50, call_three_times, nullptr, 0);
    doing("having 50 Gs make system calls of 1 ms");
    for (int round = 0; round < 3; round++) {
        expect_calls(50);
        time_sleep(MILLISECOND);
    }
    stop();
}
