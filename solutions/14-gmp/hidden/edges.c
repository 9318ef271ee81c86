#include "jobs.h"

static void restart(void *) {
    gmp_stop();
    gmp_start(1);
}

TEST(starts_again, "a scheduler with no G stops, and the next one starts afresh") {
    start(choose(1, 2));
    doing("calling gmp_start as soon as gmp_stop had returned");
    Task *task = task_start(restart, nullptr);
    settle();
    expect(task_done(task), "there is no G, but gmp_stop has not returned");
    task_wait(task);
    world.procs = 1;
    submit(1, just_exit, nullptr, 0);
    stop();
}

static Want spawn_twice(Job *job) {
    gmp_spawn(&job->g, &job->other[0].g);
    gmp_spawn(&job->g, &job->other[1].g);
    return hold(job);
}

TEST(thief_comes_back, "a P that has just run one stolen G does not sleep through the next") {
    start(2);
    Job *children = new_jobs(2, just_exit);
    Job *parent = submit(1, spawn_twice, children, 0);
    Task *stopper = begin_stop();
    doing("having a long G spawn two short ones while gmp_stop waits");
    settle();
    expect_eq(seen(world.turns), 3, "Gs that have had their turn");
    release(parent, 1);
    finish_stop(stopper);
}

TEST(ready_at_odd_times, "gmp_ready does no harm to a G that is queued or has exited") {
    start(1);
    Job *done = submit(1, just_exit, nullptr, 0);
    Job *blocker = submit(1, hold, nullptr, 0);
    Job *queued = submit(1, just_exit, nullptr, 0);
    expect_busy(1);
    doing("calling gmp_ready twice for a G that has exited, and for one that waits in a queue");
    for (int i = 0; i < 2; i++) {
        gmp_ready(&done->g);
        gmp_ready(&queued->g);
    }
    release(blocker, 1);
    settle();
    stop();
}

static Want wake_and_hold(Job *job) {
    gmp_ready(&job->other->g);
    return hold(job);
}

TEST(woken_by_a_g, "a G that is woken by a long G runs at once on an idle P") {
    start(2);
    Job *parked = submit(1, park_once, nullptr, 0);
    settle();
    doing("having a long G call gmp_ready for a parked one, with a second P idle");
    Job *waker = submit(1, wake_and_hold, parked, 0);
    settle();
    expect_eq(seen(parked->turns), 2, "turns of the G that had parked");
    release(waker, 1);
    stop();
}

static Want call_then_park(Job *job) {
    if (turn(job) > 1)
        return hold(job);
    enter_call(job);
    gmp_ready(&job->g);
    return WANT_PARK;
}

TEST(parks_after_call, "a G may be on another M before its old M has looked for a P") {
    start(1);
    Job *caller = submit(1, call_then_park, nullptr, 0);
    doing("ending a system call with WANT_PARK, after gmp_ready had come");
    expect_busy(1);
    submit(1, just_exit, nullptr, 0);
    settle();
    release(caller, 1);
    stop();
}

static Want spawn_then_call(Job *job) {
    spawn(job);
    enter_call(job);
    return WANT_EXIT;
}

TEST(share_survives_hand_off, "a P gives the global queue its share, whichever M holds it",
     .schedules = 4) {
    expect_global_share(spawn_then_call);
}
