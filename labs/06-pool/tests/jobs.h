// The jobs and submitters that steps 1 to 3 are played with.
#pragma once

#include "gomock.h"
#include "pool.h"

constexpr int CROWD = 150; // more than the round numbers that an array or a buffer is given

// A pool, and what the test knows about it. Keep it in a static variable.
typedef struct {
    Pool *pool;
    int housekeepers; // goroutines that pool_new started
    int64_t opened;

    // Used only inside `atomically`.
    int highest_capacity;
    int accepted, finished;
    int64_t last_finish; // since the pool was made
    Gauge running;
} Rig;

// One job. Set `takes` or `gate`, and keep it in a static variable.
typedef struct {
    int64_t takes;
    Gate *gate;
    Rig *rig;
    PoolResult result;

    // Used only inside `atomically`.
    int runs;
    int64_t began; // since the pool was made
    bool finished;

    bool wrote; // plain, so that reading it without having synchronised with the job is a race
} Probe;

static inline void open_pool(Rig *rig, int capacity, int64_t idle_limit) {
    int before = goroutines_started();
    *rig = (Rig){.highest_capacity = capacity, .opened = time_now()};
    doing("making a pool of capacity %d", capacity);
    rig->pool = pool_new(capacity, idle_limit);
    expect(wait_blocked(), "a new pool must block until it has something to do, but it spins");
    rig->housekeepers = goroutines_started() - before;
    expect_le(rig->housekeepers, 1, "goroutines that a pool starts before it has any job");
}

static inline int64_t age(const Rig *rig) {
    return time_now() - rig->opened;
}

static inline void run_probe(void *arg) {
    Probe *job = arg;
    Rig *rig = job->rig;
    int running = gauge_enter(&rig->running);
    atomically {
        expect_eq(++job->runs, 1, "the times that one job is run");
        expect_le(running, rig->highest_capacity, "jobs running at once, given the capacity");
        job->began = age(rig);
    }
    if (job->gate)
        gate_pass(job->gate);
    if (job->takes > 0)
        time_sleep(job->takes);
    job->wrote = true;
    gauge_leave(&rig->running);
    atomically {
        job->finished = true;
        rig->finished++;
        rig->last_finish = age(rig);
    }
}

static inline PoolResult offer(PoolResult (*how)(Pool *, Job), Rig *rig, Probe *job) {
    job->rig = rig;
    job->result = how(rig->pool, (Job){run_probe, job});
    atomically {
        rig->accepted += job->result == POOL_OK;
        expect_le(rig->accepted - rig->finished, rig->highest_capacity,
                  "jobs accepted and not finished: a full pool takes no more, and keeps no queue");
    }
    return job->result;
}

static inline const char *name_of(PoolResult result) {
    static const char *const names[] = {"POOL_OK", "POOL_FULL", "POOL_RELEASED"};
    return (unsigned)result <= POOL_RELEASED ? names[result] : "not a PoolResult";
}

// A macro, so that a failure shows the line of the test.
#define expect_result(actual, expected, what)                                                      \
    expect_str(name_of(actual), name_of(expected), "%s", what)

static inline void submit(Rig *rig, Probe *job) {
    expect_result(offer(pool_submit, rig, job), POOL_OK, "what pool_submit returns");
}

static inline void submit_offer(Probe *job) {
    offer(pool_submit, job->rig, job);
}

// Submits from a goroutine of the test's. Read job->result after task_wait.
static inline Task *start_submit(Rig *rig, Probe *job) {
    job->rig = rig;
    return task_start(submit_offer, job);
}

static inline void settle(void) {
    expect(wait_blocked(), "a goroutine with nothing to do must block, but one spins");
}

static inline void settle_soon(void *) {
    time_sleep(MILLISECOND);
    settle();
}

// Looks for spinning a moment from now, when the test itself will be waiting in the pool's code.
static inline void watch_for_spinning(void) {
    task_start(settle_soon, nullptr);
}

static inline void sleep_until(const Rig *rig, int64_t when) {
    time_sleep(when - age(rig));
    settle();
}

static inline int workers(const Rig *rig) {
    settle();
    return goroutines_alive() - rig->housekeepers;
}

static inline void expect_began(Probe *job, int64_t when, const char *what) {
    atomically {
        expect(job->runs > 0, "%s: it has not run at all", what);
        expect_time(job->began, when, "%s", what);
    }
}

// A job must have run if it was accepted, and not otherwise.
static inline void expect_outcome(Probe *job) {
    atomically {
        expect_eq(job->runs, job->result == POOL_OK, "the times that a job ran, which was %s",
                  job->result == POOL_OK ? "accepted" : "refused");
    }
    expect(job->wrote == (job->result == POOL_OK), "what an accepted job wrote can be read");
}

static inline void free_pool(Rig *rig) {
    doing("freeing the pool");
    int64_t called = age(rig);
    pool_free(rig->pool);
    atomically {
        expect_eq(rig->finished, rig->accepted, "jobs that have finished when pool_free returns");
        expect_time(age(rig) - (called > rig->last_finish ? called : rig->last_finish), 0,
                    "how long pool_free goes on waiting when no job is left");
    }
}

// Leaves the pool with `count` workers that have just become idle. It takes no time.
static inline void warm_up(Rig *rig, Probe *jobs, int count) {
    static Gate gate;
    doing("submitting %d job(s) that run at the same time", count);
    for (int i = 0; i < count; i++) {
        jobs[i].gate = &gate;
        submit(rig, &jobs[i]);
    }
    settle();
    gate_open(&gate);
    settle();
}
