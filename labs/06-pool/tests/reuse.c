// Step 1. No test lasts as long as its pool's idle limit.
#include "jobs.h"

static Rig rig;
static Probe jobs[5];

TEST(runs_a_job, "pool_submit does not wait for its job, and pool_free does") {
    open_pool(&rig, 2, HOUR);
    jobs[0].takes = SECOND;
    doing("submitting a job that takes 1s to an empty pool");
    submit(&rig, &jobs[0]);
    expect_time(age(&rig), 0, "how long pool_submit takes when the pool has room");
    watch_for_spinning();
    free_pool(&rig);
    expect_time(age(&rig), SECOND, "when pool_free returns, with a job of 1s to wait for");
    expect_outcome(&jobs[0]);
    settle();
    expect_eq(goroutines_alive(), 0, "goroutines left after pool_free");
}

TEST(reuses_a_worker, "a job goes to an idle worker, even if there is room for a new one") {
    open_pool(&rig, one_of(3, 1), HOUR);
    doing("submitting three jobs, each after the one before has finished");
    for (int i = 0; i < 3; i++) {
        submit(&rig, &jobs[i]);
        settle();
        expect_began(&jobs[i], 0, "when a job begins, in a pool that has room");
    }
    expect_eq(goroutines_started() - rig.housekeepers, 1,
              "workers started for three jobs that never overlap");
    free_pool(&rig);
}

static int plain_runs;

static void count_run(void *) {
    atomically {
        plain_runs++;
    }
}

TEST(null_argument, "a job's argument may be nullptr") {
    open_pool(&rig, 1, HOUR);
    doing("submitting two jobs whose arg is nullptr");
    for (int i = 1; i <= 2; i++) {
        expect_result(pool_submit(rig.pool, (Job){count_run, nullptr}), POOL_OK,
                      "what pool_submit returns");
        settle();
        atomically {
            expect_eq(plain_runs, i, "jobs that have run, of %d whose arg is nullptr", i);
        }
    }
    free_pool(&rig);
}

TEST(fills_up, "jobs run side by side up to the capacity, and the next waits for the first free") {
    open_pool(&rig, 2, HOUR);
    int slow = choose(0, 1);
    watch_for_spinning();
    doing("submitting a job of 5s and three of 1s to a pool of capacity 2");
    for (int i = 0; i < 4; i++) {
        jobs[i].takes = i == slow ? 5 * SECOND : SECOND;
        submit(&rig, &jobs[i]);
    }
    free_pool(&rig);
    expect_began(&jobs[1], 0, "when the second job begins, in a pool of capacity 2");
    expect_began(&jobs[2], SECOND, "when the third job begins, given a worker that is free at 1s");
    expect_began(&jobs[3], 2 * SECOND, "when the fourth begins, given a worker that is free at 2s");
    expect_le(goroutines_started() - rig.housekeepers, 2, "workers started, with a capacity of 2");
}

TEST(waits_quietly, "a submit that finds the pool full blocks, and does not poll") {
    open_pool(&rig, 1, HOUR);
    jobs[0].takes = SECOND;
    doing("submitting two jobs to a pool of capacity 1");
    submit(&rig, &jobs[0]);
    settle();
    int timers = timers_running();
    Task *waiting = start_submit(&rig, &jobs[1]);
    settle();
    expect_le(timers_running() - timers, 0, "timers set by a submit that has only to wait");
    task_wait(waiting);
    free_pool(&rig);
}

TEST(many_submitters, "several goroutines may submit at once, and none is left waiting") {
    int capacity = choose(1, 2);
    int64_t takes = one_of(SECOND, 0);
    open_pool(&rig, capacity, HOUR);
    doing("submitting from four goroutines to a pool of capacity %d", capacity);
    Task *tasks[4];
    for (int i = 0; i < 4; i++) {
        jobs[i].takes = takes;
        tasks[i] = start_submit(&rig, &jobs[i]);
    }
    for (int i = 0; i < 4; i++) {
        task_wait(tasks[i]);
        expect_result(jobs[i].result, POOL_OK, "what pool_submit returns");
    }
    free_pool(&rig);
    expect_time(age(&rig), 4 / capacity * takes, "the time for 4 jobs, %d at a time", capacity);
    expect_le(goroutines_started() - rig.housekeepers, capacity, "workers started");
    for (int i = 0; i < 4; i++)
        expect_outcome(&jobs[i]);
}

TEST(frees_all, "pool_free leaves nothing, whether workers are busy or idle", .must_free = true) {
    open_pool(&rig, 2, HOUR);
    int count = choose(0, 3);
    doing("submitting %d job(s)", count);
    for (int i = 0; i < count; i++)
        submit(&rig, &jobs[i]);
    free_pool(&rig);
}

TEST(thousand_jobs, "twenty workers run a thousand jobs", .schedules = 4) {
    static Probe many[1000];
    open_pool(&rig, 20, HOUR);
    doing("submitting a thousand jobs");
    for (int i = 0; i < 1000; i++) {
        many[i].takes = MILLISECOND;
        submit(&rig, &many[i]);
    }
    free_pool(&rig);
    expect_time(age(&rig), 50 * MILLISECOND, "the time for 1000 jobs of 1ms, 20 at a time");
    expect_le(goroutines_started() - rig.housekeepers, 20, "workers started");
}

TEST(large_pool, "a large pool runs as many jobs at once as its capacity allows", .schedules = 2) {
    static Probe many[2][CROWD];
    open_pool(&rig, CROWD, HOUR);
    for (int round = 0; round < 2; round++) {
        doing("submitting %d jobs of 1s to an idle pool of that capacity", CROWD);
        for (int i = 0; i < CROWD; i++) {
            many[round][i].takes = SECOND;
            submit(&rig, &many[round][i]);
            expect_time(age(&rig) - round * MINUTE, 0, "how long job %d waits for room", i + 1);
        }
        sleep_until(&rig, (round + 1) * MINUTE);
    }
    expect_eq(goroutines_started() - rig.housekeepers, CROWD, "workers started for two rounds");
    free_pool(&rig);
}
