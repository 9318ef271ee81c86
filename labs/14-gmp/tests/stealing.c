// Step 2.
#include "jobs.h"

TEST(idle_proc_steals, "a G that is spawned on a busy P is run at once by an idle one") {
    start(2);
    Job *child = new_jobs(1, hold);
    doing("having a long G spawn one child, with a second P idle");
    Job *parent = submit(1, spawn_and_hold, child, 1);
    expect_busy(2);
    release(child, 1);
    release(parent, 1);
    stop();
}

static void steal_from(int count) {
    start(2);
    int half = (count + 1) / 2;
    Job *children = new_jobs(count, hold);
    Job *blocker = submit(1, hold, nullptr, 0);
    expect_busy(1);
    Job *parent = submit(1, spawn_and_hold, children, count);
    expect_busy(2);
    doing("freeing one P while the other has %d Gs in its queue", count);
    release(blocker, 1);
    expect_busy(2);
    expect(seen(children[0].running), "the thief is not running the oldest G of that queue");
    doing("letting a P go on after a thief had been at its queue of %d", count);
    release(parent, 1);
    expect_busy(2);
    int next = 1;
    while (next < count && !seen(children[next].running))
        next++;
    expect_eq(next, half, "the number of Gs that the thief took");
    release(children, count);
    stop();
}

TEST(steals_half, "a thief takes the older half of a queue, rounded up") {
    steal_from(choose(2, 5));
}

TEST(steals_hundreds, "a thief takes half of a long queue too", .schedules = 2) {
    steal_from(601);
}

TEST(finds_any_victim, "a thief tries the global queue, and then every other P") {
    int procs = start(choose(3, 4));
    Job *child = new_jobs(1, hold);
    Job *blockers = submit(procs - 1, hold, nullptr, 0);
    Job *parent = submit(1, spawn_on_cue, child, 1);
    expect_busy(procs);
    gate_open(&parent->second_gate);
    Job *global = submit(1, hold, nullptr, 0);
    settle();
    doing("freeing a P while one G waits in the global queue and one in another P's");
    release(&blockers[choose(0, procs - 2)], 1);
    settle();
    expect(seen(global->running), "the P that came free is not running the global queue's G");
    doing("freeing one of %d Ps while another has a G in its queue", procs);
    release(global, 1);
    expect_busy(procs);
    release(blockers, procs - 1);
    release(parent, 1);
    release(child, 1);
    stop();
}

TEST(wakes_enough, "several Gs that are spawned in a row wake several Ps") {
    int procs = start(choose(3, 4));
    settle();
    Job *children = new_jobs(procs - 1, hold);
    doing("having a long G spawn %d children, with as many Ps idle", procs - 1);
    Job *parent = submit(1, spawn_and_hold, children, procs - 1);
    expect_busy(procs);
    release(children, procs - 1);
    release(parent, 1);
    stop();
}

static Gate starting_gun;

static Want spawn_and_wait_for_gun(Job *job) {
    spawn(job);
    gate_pass(&starting_gun);
    return WANT_EXIT;
}

TEST(loot_is_shared, "no P stays idle because it looked while Gs were between two queues") {
    start(3);
    Job *children = new_jobs(3, hold);
    submit(2, spawn_and_wait_for_gun, nullptr, 0);
    settle();
    submit(1, spawn_and_wait_for_gun, children, 3);
    expect_busy(3);
    doing("freeing three Ps at once, one of which has three long Gs in its queue");
    gate_open(&starting_gun);
    expect_busy(3);
    release(children, 3);
    stop();
}

static Want spawn_and_compute(Job *job) {
    spawn(job);
    time_sleep(MILLISECOND);
    return WANT_EXIT;
}

TEST(spreads_a_tree, "eight Ps share 400 Gs that all descend from one", .schedules = 4) {
    start(MAX_PROCS);
    gmp_submit(&new_tree(400, one_of(399, 20, 2), spawn_and_compute)->g);
    doing("running 400 Gs of 1 ms each on 8 Ps");
    for (int done = 0; done < 400; done += MAX_PROCS) {
        expect_busy(MAX_PROCS);
        time_sleep(MILLISECOND);
    }
    stop();
}
