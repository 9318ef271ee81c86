// What the tests of steps 1 to 3 share. The test plays the sender of jobs.
#pragma once

#include "jobs.h"
#include "load.h"

typedef struct {
    Load *load;
    chan(Job) jobs;
    chan(Token) quit; // for step 3
    Handler *handle;
    Task *task;
} Rig;

// Calls the server under test.
typedef void Runner(Rig *rig);

static inline void handle_job(Job job) {
    expect(job.data, "handle was given a job that nobody sent: a closed channel yields zeroes");
    Chore *chore = job.data;
    expect_eq(job.id, chore - chore->load->chores, "the id of the job that handle was given");
    do_chore(chore);
}

static inline Rig *rig_new(Load *load, int buffer) {
    Rig *rig = malloc(sizeof *rig);
    *rig = (Rig){.load = load,
                 .jobs = chan_make(Job, buffer),
                 .quit = chan_make(Token, 0),
                 .handle = handle_job};
    return rig;
}

static inline void rig_free(Rig *rig) {
    chan_release(rig->jobs);
    chan_release(rig->quit);
    free(rig->load);
    free(rig);
}

static inline Job job_of(Rig *rig, int id) {
    return (Job){id, &rig->load->chores[id]};
}

static inline void send_jobs(Rig *rig) {
    doing("sending %d jobs to a server with a limit of %d", rig->load->count, rig->load->limit);
    for (int id = 0; id < rig->load->count; id++)
        chan_send(rig->jobs, job_of(rig, id));
}

// Starts a server on a channel that already holds all the jobs, none of which can finish yet.
static inline Rig *start_held(Runner *run, int limit, int count) {
    Rig *rig = rig_new(load_new(limit, count, 0), count);
    hold_all(rig->load);
    send_jobs(rig);
    rig->task = task_start(run, rig);
    return rig;
}

static inline void finish(Rig *rig) {
    chan_close(rig->jobs);
    doing("waiting for the server to finish and return, now that `jobs` is closed");
    task_wait(rig->task);
    expect_done(rig->load, rig->load->count);
    expect(chan_select(on_recv(rig->quit, nullptr), on_default) == 1,
           "the server closed `quit`, which is for its caller to do");
}

// Sends jobs of one second each, which must take as many seconds as the limit makes necessary.
static inline void check_rounds(Runner *run, int limit, int count, int buffer) {
    Rig *rig = rig_new(load_new(limit, count, SECOND), buffer);
    int64_t began = time_now();
    rig->task = task_start(run, rig);
    send_jobs(rig);
    finish(rig);
    expect_time(time_now() - began, (count + limit - 1) / limit * SECOND,
                "the time for %d jobs of 1s each, %d at a time", count, limit);
    settle();
    rig_free(rig);
}

// Jobs that take no time, so that they start and end in every order.
static inline void check_quick_jobs(Runner *run) {
    int limit = choose(1, 2);
    Rig *rig = rig_new(load_new(limit, choose(0, 3), 0), 0);
    rig->task = task_start(run, rig);
    send_jobs(rig);
    finish(rig);
    rig_free(rig);
}

static inline void check_refills(Runner *run, int limit, int count) {
    Rig *rig = start_held(run, limit, count);
    for (int left = count; left > 0; left--) {
        doing("letting jobs finish one by one, with %d of %d to go", left, count);
        expect_busy(rig->load, left);
        let_one_finish(rig->load, choose(0, smaller(limit, left) - 1));
    }
    settle();
    expect(!task_done(rig->task), "the server returned while `jobs` was only empty, not closed");
    finish(rig);
    rig_free(rig);
}

static inline void check_two_servers(Runner *run) {
    Rig *stuck = start_held(run, 1, 2);
    expect_busy(stuck->load, 2);
    check_rounds(run, 2, 3, 1);
    let_all_finish(stuck->load);
    finish(stuck);
    rig_free(stuck);
}

static Gauge bare_calls;

static inline void handle_bare_job(Job job) {
    gauge_enter(&bare_calls);
}

// No job can stand for "there are no more".
static inline void check_bare_jobs(Runner *run) {
    int id = one_of(0, -1);
    Rig *rig = rig_new(load_new(choose(1, 2), 0, 0), 2);
    rig->handle = handle_bare_job;
    chan_send(rig->jobs, (Job){id, nullptr});
    chan_send(rig->jobs, (Job){id, nullptr});
    rig->task = task_start(run, rig);
    finish(rig);
    atomically {
        expect_eq(bare_calls.total, 2, "calls of handle, for two jobs with id %d and no data", id);
    }
}
