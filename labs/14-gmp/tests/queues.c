// Step 1.
#include "jobs.h"

TEST(runs_each_once, "every G that is submitted or spawned has run when gmp_stop returns") {
    start(choose(1, 2));
    int children = choose(0, 2);
    submit(choose(0, 1), just_exit, nullptr, 0);
    submit(1, spawn, new_jobs(children, just_exit), children);
    stop();
}

TEST(fills_every_proc, "as many Gs run at once as there are Ps, and idle Ms sleep") {
    int procs = start(choose(1, 3));
    if (choose(0, 1)) {
        settle();
        stay_idle();
    }
    doing("submitting %d long Gs to %d Ps", procs + 1, procs);
    Job *jobs = submit(procs + 1, hold, nullptr, 0);
    expect_busy(procs);
    expect_eq(seen(jobs[procs].turns), 0, "turns of the G that was submitted last");
    doing("letting one G exit while another waits in the global queue");
    release(jobs, 1);
    expect_busy(procs);
    release(jobs, procs + 1);
    stop();
}

static Want hold_then_yield(Job *job) {
    if (turn(job) > 1)
        return WANT_EXIT;
    spawn_and_hold(job);
    return WANT_YIELD;
}

TEST(takes_turns, "queues keep their order, and a G that yields goes behind the global queue") {
    start(1);
    Job *local = new_jobs(2, just_exit);
    Job *yielder = submit(1, hold_then_yield, local, 2);
    Job *global = submit(2, just_exit, nullptr, 0);
    release(yielder, 1);
    stop();
    doing("looking at the order of the turns on one P");
    expect(seen(local[0].place < local[1].place), "the second G spawned ran before the first");
    expect(seen(global[0].place < global[1].place), "the second G submitted ran before the first");
    expect(seen(global[1].place < yielder->place),
           "a G that yielded ran again before one that was already in the global queue");
}

TEST(own_queue_first, "a P runs the Gs that were spawned on it") {
    start(2);
    Job *children = new_jobs(2, hold);
    Job *parents[] = {submit(1, spawn_on_cue, &children[0], 1),
                      submit(1, spawn_on_cue, &children[1], 1)};
    expect_busy(2);
    gate_open(&parents[0]->second_gate);
    gate_open(&parents[1]->second_gate);
    settle();
    int first = choose(0, 1);
    doing("letting one of two Gs exit, after each had spawned a child");
    release(parents[first], 1);
    settle();
    expect(seen(children[first].running), "the P that came free is not running its own child");
    release(parents[1 - first], 1);
    release(children, 2);
    stop();
}

TEST(global_not_starved, "a busy P prefers its own queue, but gives the global queue its share",
     .schedules = 12) {
    expect_global_share(spawn);
}

constexpr int WAITING = 80;
static int local_streak[MAX_PROCS], global_turns;

// The lengths are uneven, so that the two Ps do not keep in step.
static Want link_of_chain(Job *job) {
    time_sleep((1 + seen(job->place) * seen(job->place) % 7) * MILLISECOND);
    atomically {
        if (global_turns < WAITING - 1)
            expect_le(++local_streak[job->proc], 60, "picks in a row from the local queue of P %d",
                      job->proc);
    }
    return spawn(job);
}

static Want end_streak(Job *job) {
    atomically {
        local_streak[job->proc] = 0;
        global_turns++;
    }
    return WANT_EXIT;
}

static Want hold_then_spawn(Job *job) {
    hold(job);
    return spawn(job);
}

TEST(each_proc_shares, "each of two busy Ps gives the global queue its share", .schedules = 4) {
    start(2);
    Job *roots[2];
    for (int i = 0; i < 2; i++)
        roots[i] = submit(1, hold_then_spawn, new_tree(300, 1, link_of_chain), 1);
    expect_busy(2);
    submit(WAITING, end_streak, nullptr, 0);
    doing("keeping two local queues busy for 300 turns each, while Gs waited in the global queue");
    for (int i = 0; i < 2; i++)
        release(roots[i], 1);
    time_sleep(MINUTE);
    stop();
}

TEST(long_local_queue, "a local queue keeps a thousand Gs in order", .schedules = 2) {
    constexpr int CHILDREN = 1100;
    start(1);
    Job *children = new_jobs(CHILDREN, just_exit);
    submit(1, spawn, children, CHILDREN);
    stop();
    doing("looking at the order of %d Gs that one G had spawned", CHILDREN);
    for (int i = 0; i < CHILDREN; i++)
        expect_eq(seen(children[i].place) - 1, i, "children that ran before child %d", i);
}

TEST(long_global_queue, "a P takes just one G from a long global queue", .schedules = 4) {
    start(2);
    Job *blockers = submit(2, hold, nullptr, 0);
    Job *slow = submit(1, hold, nullptr, 0);
    Job *quick = submit(300, just_exit, nullptr, 0);
    doing("freeing two Ps in turn, with a long G and then 300 short ones in the global queue");
    for (int i = 0; i < 2; i++) {
        expect_busy(2);
        release(&blockers[i], 1);
    }
    settle();
    expect_eq(seen(world.turns) - 3, 300, "short Gs that have run");
    for (int i = 0; i < 300; i++)
        expect_eq(seen(quick[i].place) - 3, i, "short Gs that ran before short G %d", i);
    release(slow, 1);
    stop();
}

static Want hold_then_submit(Job *job) {
    hold(job);
    gmp_submit(&job->other[0].g);
    gmp_submit(&job->other[1].g);
    return WANT_EXIT;
}

TEST(stop_waits, "every P works on while gmp_stop waits") {
    start(2);
    Job *late = new_jobs(2, hold);
    Job *first = submit(1, hold_then_submit, late, 0);
    Task *stopper = begin_stop();
    settle();
    doing("letting a G submit two more while gmp_stop waits");
    release(first, 1);
    expect_busy(2);
    release(late, 2);
    finish_stop(stopper);
}

static Want spawn_and_yield(Job *job) {
    if (turn(job) == 2)
        spawn(job);
    return turn(job) < 3 ? WANT_YIELD : WANT_EXIT;
}

TEST(many_gs, "five hundred Gs spawn and yield on up to eight Ps", .schedules = 4) {
    start(one_of(3, MAX_PROCS));
    for (int i = 0; i < 4; i++)
        gmp_submit(&new_tree(125, i + 1, spawn_and_yield)->g);
    stop();
}
