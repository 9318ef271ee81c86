// The servers that the tests are played with. They check the scheduler's promises call by call.
#pragma once

#include <stdlib.h>

#include "gomock.h"
#include "scheduler.h"

// The sizes of the large jobs. They exceed the round numbers that an array or a buffer is given.
constexpr int MANY_TASKS = 2500, MANY_SERVERS = 300;

typedef struct {
    MockServer mock;
    int64_t arrives; // steps 3 to 5: how long after the start of the job
    bool present, busy;
} Machine;

typedef enum { WAITING, RUNNING, SUCCEEDED } TaskState;

typedef struct {
    // Fixed once the job has begun.
    int tasks, count;
    int *names;

    // Used only inside `atomically`.
    Machine *machines;
    TaskState *states;
    int waiting, succeeded;
    int64_t changed; // when a call last began or ended, or a server arrived

    // Plain memory, so that returning without having synchronised with a call is a race.
    int *results;
} Cluster;

static inline Cluster *cluster_new(int tasks) {
    Cluster *c = calloc(1, sizeof *c);
    c->tasks = c->waiting = tasks;
    c->states = calloc(tasks + 1, sizeof *c->states);
    c->results = calloc(tasks + 1, sizeof *c->results);
    return c;
}

// Only the tests that look for unfreed memory need this.
static inline void cluster_free(Cluster *c) {
    free(c->names);
    free(c->machines);
    free(c->states);
    free(c->results);
    free(c);
}

// The result is valid until the next server is added.
static inline Machine *add_server(Cluster *c, int name, int64_t latency) {
    c->names = reallocarray(c->names, c->count + 1, sizeof *c->names);
    c->machines = reallocarray(c->machines, c->count + 1, sizeof *c->machines);
    c->names[c->count] = name;
    c->machines[c->count] = (Machine){.mock.latency = latency};
    return &c->machines[c->count++];
}

static inline Cluster *equal_servers(int count, int64_t latency, int tasks) {
    Cluster *c = cluster_new(tasks);
    for (int i = 0; i < count; i++)
        add_server(c, 101 + i, latency);
    return c;
}

static inline Cluster *many_servers(void) {
    return equal_servers(MANY_SERVERS, SECOND, MANY_SERVERS + 10);
}

// Comes before every change of state. If the clock has moved, the state as it stands has lasted.
static inline void note_change(Cluster *c) {
    int64_t lasted = time_now() - c->changed;
    c->changed = time_now();
    for (int i = 0; i < c->count && c->waiting > 0; i++)
        if (c->machines[i].present && !c->machines[i].busy)
            expect_time(lasted, 0, "how long server %d stood idle with %d task(s) waiting",
                        c->names[i], c->waiting);
}

static inline Machine *machine_named(Cluster *c, int server) {
    for (int i = 0; i < c->count; i++)
        if (c->names[i] == server && c->machines[i].present)
            return &c->machines[i];
    fail("a call went to server %d, but the scheduler was given no server of that name%s", server,
         server == 0 ? ". Is it an index, or the zero that a closed channel gives?" : "");
}

static inline bool cluster_call(void *context, int server, int task) {
    Cluster *c = context;
    Machine *m = nullptr;
    expect(c, "the first argument of job.call must be job.context, but it is nullptr");
    atomically {
        m = machine_named(c, server);
        expect(task >= 0 && task < c->tasks, "task %d was called, but the job has %d task(s)", task,
               c->tasks);
        expect(c->states[task] != SUCCEEDED, "task %d was called again after it succeeded", task);
        expect(c->states[task] != RUNNING, "task %d was called while it was still running", task);
        expect(!m->busy, "server %d was given task %d in the middle of another call", server, task);
        note_change(c);
        c->states[task] = RUNNING;
        c->waiting--;
        m->busy = true;
    }
    bool succeeded = mock_serve(&m->mock);
    c->results[task] = succeeded;
    atomically {
        note_change(c);
        c->states[task] = succeeded ? SUCCEEDED : WAITING;
        c->waiting += !succeeded;
        c->succeeded += succeeded;
        m->busy = false;
    }
    return succeeded;
}

static inline Job job_of(Cluster *c) {
    return (Job){c->tasks, cluster_call, c};
}

static inline void mark_present(Cluster *c, int index) {
    atomically {
        if (c->succeeded < c->tasks)
            note_change(c);
        c->machines[index].present = true;
    }
}

static inline void begin_job(Cluster *c) {
    atomically {
        c->changed = time_now();
    }
}

// To be called at the moment that the scheduler returns.
static inline void expect_finished(Cluster *c) {
    atomically {
        expect_eq(c->succeeded, c->tasks, "tasks that have succeeded when the scheduler returns");
        expect_time(time_now() - c->changed, 0, "the delay from the last task's end to the return");
    }
    for (int task = 0; task < c->tasks; task++)
        expect(c->results[task], "the caller sees what the call of task %d wrote", task);
}

static inline void expect_blocked(const char *when) {
    expect(wait_blocked(), "%s the scheduler must block, but it spins", when);
    expect(timers_running() == 0, "%s the scheduler must block, but it has set a timer to poll",
           when);
}

// Holds the servers in their first calls, and looks at what the scheduler does meanwhile: with
// tasks waiting, and with all of them handed out.
static inline void expect_quiet_wait(void (*run)(Cluster *)) {
    static Gate gate;
    Cluster *c = cluster_new(choose(0, 1) == 0 ? 10 : 1);
    add_server(c, 101, 0)->mock.gate = &gate;
    add_server(c, 102, 0)->mock.gate = &gate;
    Task *job = task_start(run, c);
    expect_blocked("while calls are under way");
    expect_le(goroutines_alive(), 2 + SPARE_GOROUTINES,
              "goroutines during the first calls of %d task(s) on 2 servers", c->tasks);
    gate_open(&gate);
    task_wait(job);
}

// Runs two jobs at once, on servers of the same names but other speeds.
static inline void expect_independent(void (*run)(Cluster *)) {
    Cluster *slow = cluster_new(2), *quick = cluster_new(3);
    add_server(slow, 0, SECOND);
    add_server(quick, 0, 20 * MILLISECOND);
    add_server(quick, -1, 30 * MILLISECOND);
    Task *other = task_start(run, slow);
    run(quick);
    task_wait(other);
}
