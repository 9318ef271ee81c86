#include "resize.h"

static Rig rig, other;
static Probe jobs[5];

TEST(two_pools, "a full pool does not hold up another, and each has its own capacity") {
    open_pool(&rig, 1, HOUR);
    open_pool(&other, 2, HOUR);
    jobs[0].takes = MINUTE;
    doing("using one pool while a submit waits for another");
    submit(&rig, &jobs[0]);
    Task *waiting = start_submit(&rig, &jobs[1]);
    for (int i = 2; i < 4; i++) {
        jobs[i].takes = MILLISECOND;
        submit(&other, &jobs[i]);
    }
    free_pool(&other);
    expect_time(age(&other), MILLISECOND, "the time for two jobs of 1ms in a pool of capacity 2");
    task_wait(waiting);
    free_pool(&rig);
    expect_began(&jobs[1], MINUTE, "when the job begins that waited for the full pool");
}

static void submit_child(void *submitted) {
    submit(&rig, &jobs[0]);
    wg_done(submitted);
}

TEST(job_submits_job, "a job may submit another") {
    static WaitGroup submitted;
    open_pool(&rig, 2, HOUR);
    doing("running a job that submits another to a pool of capacity 2");
    wg_add(&submitted, 1);
    pool_submit(rig.pool, (Job){submit_child, &submitted});
    wg_wait(&submitted);
    free_pool(&rig);
    expect_outcome(&jobs[0]);
}

TEST(tries_reuse_and_expire, "the worker of pool_try_submit is reused, and ends like any other") {
    int64_t limit = one_of(MINUTE, 40 * MICROSECOND);
    open_pool(&rig, 3, limit);
    doing("trying three jobs, each before the worker's idle limit");
    for (int i = 0; i < 3; i++) {
        sleep_until(&rig, i * limit * 3 / 4);
        expect_result(offer(pool_try_submit, &rig, &jobs[i]), POOL_OK, "a try in an idle pool");
    }
    sleep_until(&rig, 4 * limit);
    expect_eq(goroutines_started() - rig.housekeepers, 1,
              "workers started for three jobs, each within the idle limit of the one before");
    expect_eq(workers(&rig), 0, "workers left after more than twice the idle limit");
    free_pool(&rig);
}

static void try_late(Probe *job) {
    time_sleep(SECOND);
    offer(pool_try_submit, &rig, job);
}

TEST(try_passes_a_waiter, "pool_try_submit does not wait behind a pool_submit") {
    open_pool(&rig, 1, HOUR);
    jobs[0].takes = MINUTE;
    doing("trying a full pool, for which a submit is waiting");
    submit(&rig, &jobs[0]);
    Task *waiting = start_submit(&rig, &jobs[1]);
    task_wait(task_start(try_late, &jobs[2]));
    expect_time(age(&rig) - SECOND, 0, "how long pool_try_submit takes");
    expect_result(jobs[2].result, POOL_FULL, "pool_try_submit, when the only worker is busy");
    task_wait(waiting);
    free_pool(&rig);
}

TEST(all_at_one_instant, "resizing and releasing are safe just as workers finish or end",
     .must_free = true) {
    open_pool(&rig, 3, MINUTE);
    warm_up(&rig, jobs, 2);
    jobs[2].takes = MINUTE;
    submit(&rig, &jobs[2]);
    time_sleep(MINUTE);
    if (choose(0, 1) == 0) {
        resize(&rig, 1);
        submit(&rig, &jobs[3]);
        expect_le(workers(&rig), 1, "workers left after the pool has shrunk to 1");
    }
    doing("releasing the pool");
    release(&rig);
    expect_time(age(&rig) - MINUTE, 0,
                "how long resizing and releasing take, with no job to await");
    free_pool(&rig);
}

TEST(grows_too_little, "growing makes no room while the running jobs still fill the pool") {
    open_pool(&rig, 3, HOUR);
    for (int i = 0; i < 3; i++) {
        jobs[i].takes = (i + 1) * MILLISECOND;
        submit(&rig, &jobs[i]);
    }
    resize(&rig, 1);
    resize(&rig, 2);
    doing("submitting to a pool of capacity 2 that has 3 jobs running");
    submit(&rig, &jobs[3]);
    free_pool(&rig);
    expect_began(&jobs[3], 2 * MILLISECOND, "when a job begins, after two of three have ended");
}
