// Step 2.
#include "jobs.h"

constexpr int64_t LIMIT = 100 * MILLISECOND;
constexpr int64_t JUST = MILLISECOND;

static Rig rig;
static Probe jobs[5];

TEST(idle_workers_end, "idle workers end after the limit, and the pool can fill up again") {
    open_pool(&rig, 2, LIMIT);
    warm_up(&rig, jobs, 2);
    sleep_until(&rig, LIMIT - JUST);
    expect_eq(workers(&rig), 2, "workers that are still there just before the idle limit");
    sleep_until(&rig, 2 * LIMIT + JUST);
    expect_eq(workers(&rig), 0, "workers left after they have been idle for twice the limit");
    doing("submitting two jobs after both workers have ended");
    for (int i = 2; i < 4; i++) {
        jobs[i].takes = JUST;
        submit(&rig, &jobs[i]);
    }
    free_pool(&rig);
    expect_began(&jobs[3], 2 * LIMIT + JUST, "when the second of two new jobs begins");
}

TEST(idle_since_last_job, "each worker's idle time is counted from the end of its own last job") {
    open_pool(&rig, 2, LIMIT);
    int64_t ends = one_of(3 * LIMIT, 3 * LIMIT + LIMIT / 2);
    jobs[0].takes = ends;
    jobs[1].takes = JUST;
    doing("submitting a job that takes longer than the idle limit, and a short one");
    submit(&rig, &jobs[0]);
    submit(&rig, &jobs[1]);
    sleep_until(&rig, ends - JUST);
    expect_eq(workers(&rig), 1, "workers left when one is busy and the other has long been idle");
    sleep_until(&rig, ends + LIMIT - JUST);
    expect_eq(workers(&rig), 1, "workers left when the long job ended less than the limit ago");
    doing("giving that worker another job");
    submit(&rig, &jobs[2]);
    sleep_until(&rig, ends + 2 * LIMIT - 2 * JUST);
    expect_eq(workers(&rig), 1, "workers left when the latest job ended less than the limit ago");
    free_pool(&rig);
}

TEST(idle_beside_others, "a job for one worker does not make the other idle ones stay longer") {
    open_pool(&rig, 3, LIMIT);
    warm_up(&rig, jobs, 3);
    doing("giving two more jobs to a pool of three idle workers");
    for (int i = 1; i <= 2; i++) {
        sleep_until(&rig, i * LIMIT * 3 / 4);
        submit(&rig, &jobs[2 + i]);
    }
    sleep_until(&rig, 2 * LIMIT + JUST);
    expect_le(workers(&rig), 2, "workers left, when one has had no job for twice the idle limit");
    free_pool(&rig);
}

TEST(refuses_when_full, "pool_try_submit accepts a job if there is room, and never waits") {
    int capacity = choose(1, 2);
    open_pool(&rig, capacity, HOUR);
    doing("filling a pool of capacity %d with pool_try_submit, and trying one more", capacity);
    for (int i = 0; i <= capacity; i++) {
        jobs[i].takes = SECOND;
        bool room = i < capacity;
        expect_result(offer(pool_try_submit, &rig, &jobs[i]), room ? POOL_OK : POOL_FULL,
                      room ? "pool_try_submit, with room for a new worker"
                           : "pool_try_submit, when every worker is busy");
    }
    expect_time(age(&rig), 0, "how long pool_try_submit takes");
    sleep_until(&rig, 2 * SECOND);
    expect_result(offer(pool_try_submit, &rig, &jobs[3]), POOL_OK,
                  "pool_try_submit, when the workers are idle again");
    free_pool(&rig);
    expect_outcome(&jobs[capacity]);
    expect_outcome(&jobs[3]);
}

static void try_once(Probe *job) {
    offer(pool_try_submit, &rig, job);
}

TEST(tries_at_once, "of three tries at once, as many succeed as there is room for") {
    int capacity = choose(1, 3), idle = choose(0, 1), accepted = 0;
    open_pool(&rig, capacity, HOUR);
    warm_up(&rig, &jobs[3], idle);
    doing("calling pool_try_submit from three goroutines");
    Task *tasks[3];
    for (int i = 0; i < 3; i++) {
        jobs[i].takes = SECOND;
        tasks[i] = task_start(try_once, &jobs[i]);
    }
    for (int i = 0; i < 3; i++) {
        task_wait(tasks[i]);
        accepted += jobs[i].result == POOL_OK;
    }
    expect_time(age(&rig), 0, "how long pool_try_submit takes");
    expect_eq(accepted, capacity, "tries that an idle pool of capacity %d accepts", capacity);
    free_pool(&rig);
}

TEST(job_at_the_limit, "a job that comes just as a worker's time runs out is not lost",
     .must_free = true) {
    open_pool(&rig, 1, LIMIT);
    warm_up(&rig, jobs, 1);
    int64_t when = one_of(LIMIT, 2 * LIMIT);
    time_sleep(when);
    doing("submitting at the very instant at which the only worker may end");
    if (choose(0, 1) == 0)
        submit(&rig, &jobs[1]);
    else
        offer(pool_try_submit, &rig, &jobs[1]);
    submit(&rig, &jobs[2]);
    settle();
    expect_began(&jobs[2], when, "when a job begins that came as the only worker's time ran out");
    free_pool(&rig);
    expect_outcome(&jobs[1]);
}

TEST(free_at_the_limit, "pool_free ends idle workers at once, even one that is about to end",
     .must_free = true) {
    open_pool(&rig, 2, LIMIT);
    warm_up(&rig, jobs, 2);
    int64_t when = one_of(0, LIMIT, 2 * LIMIT);
    time_sleep(when);
    free_pool(&rig);
    settle();
    expect_eq(goroutines_alive(), 0, "goroutines left after pool_free");
}

TEST(bursts, "a pool grows for each burst of jobs, and is empty in between", .schedules = 4) {
    static Probe many[10][100];
    open_pool(&rig, 20, LIMIT);
    for (int burst = 0; burst < 10; burst++) {
        doing("submitting burst %d, of a hundred jobs", burst + 1);
        int64_t start = age(&rig);
        for (int i = 0; i < 100; i++) {
            many[burst][i].takes = MILLISECOND;
            submit(&rig, &many[burst][i]);
        }
        expect_time(age(&rig) - start, 4 * MILLISECOND, "the time to submit a burst of 100 jobs");
        sleep_until(&rig, start + 3 * LIMIT);
        expect_eq(workers(&rig), 0, "workers left long after a burst");
    }
    free_pool(&rig);
}
