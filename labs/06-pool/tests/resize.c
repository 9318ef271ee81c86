// Step 3.
#include "resize.h"

static Rig rig;
static Probe jobs[6];

// Job i runs until i + 1 seconds.
static void fill(int count) {
    doing("filling the pool with %d job(s)", count);
    for (int i = 0; i < count; i++) {
        jobs[i].takes = (i + 1) * SECOND;
        submit(&rig, &jobs[i]);
    }
}

TEST(grows, "callers that are waiting use new room at once") {
    open_pool(&rig, 1, HOUR);
    fill(1);
    jobs[1].takes = jobs[2].takes = SECOND;
    Task *first = start_submit(&rig, &jobs[1]), *second = start_submit(&rig, &jobs[2]);
    if (choose(0, 1) == 0)
        settle();
    resize(&rig, 3);
    doing("waiting for two submits, for which the pool now has room");
    task_wait(first);
    task_wait(second);
    expect_time(age(&rig), 0, "how long two submits go on waiting after the pool grows by two");
    free_pool(&rig);
}

TEST(shrinks_when_idle, "idle workers beyond the new capacity end at once, and no others") {
    open_pool(&rig, 3, HOUR);
    warm_up(&rig, jobs, 3);
    jobs[3].takes = SECOND;
    int busy = choose(0, 1);
    if (busy)
        submit(&rig, &jobs[3]);
    resize(&rig, 1);
    if (choose(0, 1) == 0)
        expect_eq(workers(&rig), 1, "workers left after shrinking from 3 to 1, with %d busy", busy);
    doing("submitting to a pool that has shrunk to 1");
    if (!busy)
        submit(&rig, &jobs[3]);
    submit(&rig, &jobs[4]);
    free_pool(&rig);
    expect_began(&jobs[4], SECOND, "when a job begins behind one of 1s, with a capacity of 1");
}

TEST(shrinks_when_busy, "running jobs finish, and no other begins until there is room again") {
    open_pool(&rig, 3, HOUR);
    fill(3);
    int capacity = choose(1, 2);
    Task *waiting = start_submit(&rig, &jobs[3]);
    resize(&rig, capacity);
    sleep_until(&rig, SECOND + SECOND / 2);
    expect_le(workers(&rig), 2, "workers left after shrinking to %d, with 2 jobs running",
              capacity);
    expect_result(offer(pool_try_submit, &rig, &jobs[4]), POOL_FULL,
                  "pool_try_submit, with 2 jobs running and a capacity of no more than that");
    doing("waiting for a submit to a pool that has shrunk from 3 to %d", capacity);
    task_wait(waiting);
    free_pool(&rig);
    expect_began(&jobs[3], (4 - capacity) * SECOND,
                 "when a waiting job begins, after shrinking with jobs that end at 1s, 2s and 3s");
}

TEST(changes_its_mind, "only the latest capacity counts") {
    open_pool(&rig, 2, HOUR);
    fill(2);
    resize(&rig, 1);
    resize(&rig, 2);
    doing("submitting to a full pool that has shrunk to 1 and grown back to 2");
    submit(&rig, &jobs[2]);
    sleep_until(&rig, MINUTE);
    expect_eq(workers(&rig), 2, "idle workers left, after shrinking to 1 and growing back to 2");
    expect_eq(goroutines_started() - rig.housekeepers, 2, "workers started, as none had to end");
    free_pool(&rig);
    expect_began(&jobs[2], SECOND, "when a third job begins, given a worker that is free at 1s");
}

TEST(keeps_idle_times, "a resize neither shortens nor lengthens the life of a worker that fits") {
    open_pool(&rig, 3, MINUTE);
    warm_up(&rig, jobs, 2);
    int capacity = one_of(4, 3, 2);
    sleep_until(&rig, 45 * SECOND);
    resize(&rig, capacity);
    expect_eq(workers(&rig), 2, "idle workers left of 2, after a resize from 3 to %d", capacity);
    sleep_until(&rig, 90 * SECOND);
    resize(&rig, 3);
    sleep_until(&rig, 2 * MINUTE + SECOND);
    expect_eq(workers(&rig), 0, "workers left after twice the idle limit, with resizes but no job");
    free_pool(&rig);
}

TEST(release_waits, "pool_release waits for accepted jobs, and turns the others away at once") {
    open_pool(&rig, 1, HOUR);
    fill(1);
    Task *first = start_submit(&rig, &jobs[1]), *second = start_submit(&rig, &jobs[2]);
    settle();
    doing("releasing a full pool, for which two submits are waiting");
    Task *releaser = task_start(release, &rig);
    task_wait(first);
    task_wait(second);
    expect_time(age(&rig), 0, "how long submits go on waiting after pool_release is called");
    expect_result(jobs[1].result, POOL_RELEASED, "what a submit that was waiting returns");
    expect_result(jobs[2].result, POOL_RELEASED, "what a submit that was waiting returns");
    expect_result(offer(pool_try_submit, &rig, &jobs[3]), POOL_RELEASED,
                  "pool_try_submit, when the pool is both full and released");
    watch_for_spinning();
    doing("calling pool_release while another goroutine is in it");
    release(&rig);
    expect_time(age(&rig), SECOND, "when pool_release returns, with a job of 1s to wait for");
    for (int i = 0; i < 3; i++)
        expect_outcome(&jobs[i]);
    task_wait(releaser);
    free_pool(&rig);
}

TEST(stays_released, "a released pool has no workers and takes no jobs", .must_free = true) {
    open_pool(&rig, 2, HOUR);
    warm_up(&rig, jobs, choose(0, 2));
    doing("releasing an idle pool twice");
    release(&rig);
    release(&rig);
    expect_time(age(&rig), 0, "how long it takes to release an idle pool");
    expect_le(workers(&rig), 0, "workers left after pool_release");
    resize(&rig, 3);
    doing("submitting to a released pool");
    expect_result(offer(pool_submit, &rig, &jobs[2]), POOL_RELEASED, "pool_submit, once released");
    expect_result(offer(pool_try_submit, &rig, &jobs[3]), POOL_RELEASED,
                  "pool_try_submit, once released");
    free_pool(&rig);
    expect_outcome(&jobs[2]);
    expect_outcome(&jobs[3]);
}

TEST(release_loses_nothing, "a job that comes during pool_release is either refused or finished") {
    open_pool(&rig, choose(1, 2), HOUR);
    warm_up(&rig, &jobs[2], choose(0, 1));
    doing("releasing the pool while two goroutines submit");
    Task *tasks[] = {start_submit(&rig, &jobs[0]), start_submit(&rig, &jobs[1])};
    release(&rig);
    bool in_time[2] = {};
    atomically {
        for (int i = 0; i < 2; i++)
            in_time[i] = jobs[i].finished;
    }
    for (int i = 0; i < 2; i++) {
        task_wait(tasks[i]);
        expect_result(jobs[i].result, in_time[i] ? POOL_OK : POOL_RELEASED,
                      in_time[i]
                          ? "the result of submitting a job that ran"
                          : "the result of submitting a job that pool_release did not wait for");
    }
    free_pool(&rig);
    expect_outcome(&jobs[0]);
    expect_outcome(&jobs[1]);
}

TEST(resizes_under_load, "no job is lost while the capacity keeps changing", .schedules = 4) {
    static Probe many[1000];
    open_pool(&rig, 4, 2 * MILLISECOND);
    for (int i = 0; i < 1000; i++) {
        if (i % 25 == 0)
            resize(&rig, 1 + i / 25 * 7 % 16);
        doing("submitting job %d of a thousand", i + 1);
        many[i].takes = (1 + i % 4) * MILLISECOND;
        submit(&rig, &many[i]);
    }
    doing("releasing the pool");
    release(&rig);
    free_pool(&rig);
}

TEST(crowd_waits, "a resize or a release reaches every one of many waiting callers",
     .schedules = 2) {
    static Probe many[2 * CROWD];
    static Task *tasks[2 * CROWD];
    open_pool(&rig, 1, HOUR);
    doing("submitting from %d goroutines to a pool of capacity 1", 2 * CROWD);
    for (int i = 0; i < 2 * CROWD; i++) {
        many[i].takes = SECOND;
        tasks[i] = start_submit(&rig, &many[i]);
    }
    settle();
    resize(&rig, CROWD);
    settle();
    atomically {
        expect_eq(rig.running.now, CROWD, "jobs running, once there is room for %d", CROWD);
    }
    doing("releasing a pool for which %d submits are waiting", CROWD);
    Task *releaser = task_start(release, &rig);
    for (int i = 0; i < 2 * CROWD; i++)
        task_wait(tasks[i]);
    expect_time(age(&rig), 0, "how long submits go on waiting after pool_release is called");
    task_wait(releaser);
    free_pool(&rig);
}
