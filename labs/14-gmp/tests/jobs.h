// Gs for the tests. Each turn of a job checks the rules that hold for every turn.
#pragma once

#include <stdlib.h>

#include "gmp.h"
#include "gomock.h"

typedef struct Job Job;
typedef Want Body(Job *job);

struct Job {
    G g;
    Body *body;
    Job *other; // these two mean what the body makes of them
    int number;
    Gate gate, second_gate;
    int steps; // plain memory, so turns that the scheduler does not order are a race
    Job *made_before;

    // Read these through `seen`.
    int turns;
    int proc;  // of its latest turn
    int place; // how many turns of any job began before its latest
    bool running, in_call, exited;
    int64_t began;
};

static struct {
    int procs;
    bool monitored, stopped;
    Job *newest;
    Job *on_proc[MAX_PROCS];
    int turns, busy_procs, calls;
} world;

#define seen(value)                                                                                \
    ({                                                                                             \
        typeof(value) copy = 0;                                                                    \
        atomically {                                                                               \
            copy = (value);                                                                        \
        }                                                                                          \
        copy;                                                                                      \
    })

static inline void take_proc(Job *job) {
    int proc = job->g.proc;
    expect(!job->running, "a G began a turn while its last turn was still under way on another M");
    expect(!job->exited, "a G was given a turn after it had returned WANT_EXIT");
    expect(proc >= 0 && proc < world.procs, "a turn began with g->proc = %d, but there are %d Ps",
           proc, world.procs);
    expect(!world.on_proc[proc], "two Gs are running at once on P %d", proc);
    expect(!job->g.preempt, "a turn began with g->preempt already set");
    world.on_proc[proc] = job;
    world.busy_procs++;
    job->running = true;
    job->proc = proc;
    job->turns++;
    job->place = world.turns++;
    job->began = time_now();
}

static inline void leave_proc(Job *job) {
    if (job->g.preempt)
        expect_time_ge(time_now() - job->began, TIME_SLICE, "the length of a turn that is flagged");
    world.on_proc[job->proc] = nullptr;
    world.busy_procs--;
}

static inline Want take_turn(G *g) {
    Job *job = (Job *)g;
    atomically {
        take_proc(job);
    }
    job->steps++;
    Want want = job->body(job);
    job->steps++;
    atomically {
        if (job->in_call)
            world.calls--;
        else
            leave_proc(job);
        job->running = job->in_call = false;
        job->exited = want == WANT_EXIT;
    }
    return want;
}

// The rest of this turn is a system call.
static inline void enter_call(Job *job) {
    atomically {
        leave_proc(job);
    }
    gmp_syscall(&job->g);
    atomically {
        job->in_call = true;
        world.calls++;
    }
}

// For a body: which turn this is, from 1.
static inline int turn(Job *job) {
    return (job->steps + 1) / 2;
}

// Only the test's main goroutine makes jobs. It must see that each is submitted or spawned.
static inline Job *new_jobs(int count, Body *body) {
    Job *jobs = calloc(count ? count : 1, sizeof *jobs);
    for (int i = 0; i < count; i++) {
        jobs[i].g.run = take_turn;
        jobs[i].body = body;
        jobs[i].made_before = world.newest;
        world.newest = &jobs[i];
    }
    return jobs;
}

static inline Job *submit(int count, Body *body, Job *other, int number) {
    Job *jobs = new_jobs(count, body);
    for (int i = 0; i < count; i++) {
        jobs[i].other = other;
        jobs[i].number = number;
        gmp_submit(&jobs[i].g);
    }
    return jobs;
}

static inline void release(Job *jobs, int count) {
    for (int i = 0; i < count; i++)
        gate_open(&jobs[i].gate);
}

// ---- Bodies. A job that waits at a gate stands for one that computes: it keeps its P. ----

static inline Want just_exit(Job *job) {
    return WANT_EXIT;
}

static inline Want hold(Job *job) {
    gate_pass(&job->gate);
    return WANT_EXIT;
}

static inline Want park_once(Job *job) {
    return turn(job) == 1 ? WANT_PARK : WANT_EXIT;
}

// Spawns `number` jobs, from `other` on.
static inline Want spawn(Job *job) {
    for (int i = 0; i < job->number; i++)
        gmp_spawn(&job->g, &job->other[i].g);
    return WANT_EXIT;
}

static inline Want spawn_and_hold(Job *job) {
    spawn(job);
    return hold(job);
}

// Waits at the second gate first, so that the test can fill every P before anything is spawned.
static inline Want spawn_on_cue(Job *job) {
    gate_pass(&job->second_gate);
    return spawn_and_hold(job);
}

// Links jobs so that `spawn`, begun at the first, reaches them all. A width of 1 makes a chain.
static inline Job *new_tree(int count, int width, Body *body) {
    Job *jobs = new_jobs(count, body);
    for (int i = 0, next = 1; next < count; i++, next += width) {
        jobs[i].other = &jobs[next];
        jobs[i].number = count - next < width ? count - next : width;
    }
    return jobs;
}

// ---- Starting, looking and stopping ----

static inline void settle(void) {
    expect(wait_blocked(), "a thread keeps running with nothing to do: it must sleep, not spin");
}

static inline int start(int procs) {
    world.procs = procs;
    world.stopped = false;
    gmp_start(procs);
    return procs;
}

static inline void expect_busy(int procs) {
    settle();
    expect_eq(seen(world.busy_procs), procs, "Ps that are running a G, once every M has settled");
}

static inline void call_stop(void *) {
    gmp_stop();
    atomically {
        world.stopped = true;
        for (Job *job = world.newest; job; job = job->made_before)
            expect(job->exited, "gmp_stop returned before every G had exited");
    }
    for (Job *job = world.newest; job; job = job->made_before)
        job->steps = 0; // a race, unless gmp_stop comes after the job's last turn
}

static inline Task *begin_stop(void) {
    return task_start(call_stop, nullptr);
}

static inline void finish_stop(Task *stopper) {
    doing("waiting for the last Gs to exit, and for gmp_stop to return");
    settle();
    atomically {
        for (Job *job = world.newest; job; job = job->made_before)
            expect(job->exited, "a G is owed a turn, but every M is asleep or stuck");
    }
    if (world.monitored) {
        time_sleep(TIME_SLICE);
        settle();
    }
    expect(task_done(stopper), "every G has exited, but gmp_stop has not returned");
    task_wait(stopper);
    expect_eq(goroutines_alive(), 0, "threads that are left after gmp_stop");
}

static inline void stop(void) {
    finish_stop(begin_stop());
}

// This costs nothing if every thread sleeps. One that naps and looks again runs out of steps.
static inline void stay_idle(void) {
    doing("leaving the scheduler idle for a month, in which no thread should wake");
    time_sleep(HOUR * 24 * 30);
}

// One P works through a chain of jobs with this body, while three Gs wait in the global queue.
static inline void expect_global_share(Body *link) {
    start(1);
    submit(choose(0, 2), just_exit, nullptr, 0);
    Job *root = submit(1, spawn_and_hold, new_tree(200, 1, link), 1);
    expect_busy(1);
    Job *waiting = submit(3, just_exit, nullptr, 0);
    release(root, 1);
    stop();
    doing("keeping a P's local queue busy for 200 turns, while 3 Gs waited in the global queue");
    for (int i = 0; i < 3; i++) {
        int picks = seen(waiting[i].place) - seen(i ? waiting[i - 1].place : root->place);
        expect_le(picks, 61, "picks up to and including the next from the global queue");
        if (i > 0)
            expect_ge(picks, 10, "picks up to and including the next from the global queue");
    }
}
