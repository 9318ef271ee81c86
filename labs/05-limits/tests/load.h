// The jobs that every step is tested with. Each checks the limit as it starts.
#pragma once

#include <stdlib.h>

#include "gomock.h"

constexpr int WIDE = 1100; // a limit above any round number that a solution may have built in

typedef struct Load Load;

typedef struct {
    Load *load;
    MockServer cost; // set its latency, or let hold_all give it the gate
    Gate gate;
    bool done; // plain memory, so reading it checks that the solution waited for the job
} Chore;

struct Load {
    int limit, count;
    Gauge running;
    Chore chores[];
};

static inline Load *load_new(int limit, int count, int64_t latency) {
    Load *load = calloc(1, sizeof *load + count * sizeof(Chore));
    load->limit = limit;
    load->count = count;
    for (int id = 0; id < count; id++) {
        load->chores[id].load = load;
        load->chores[id].cost.latency = latency;
    }
    return load;
}

static inline int smaller(int a, int b) {
    return a < b ? a : b;
}

static inline void do_chore(void *argument) {
    Chore *chore = argument;
    Load *load = chore->load;
    expect_le(gauge_enter(&load->running), load->limit,
              "jobs running at once, with a limit of %d (make the others wait for a slot)",
              load->limit);
    mock_serve(&chore->cost);
    chore->done = true;
    gauge_leave(&load->running);
}

// From now on, a job that starts does not finish until the test lets it.
static inline void hold_all(Load *load) {
    for (int id = 0; id < load->count; id++)
        load->chores[id].cost.gate = &load->chores[id].gate;
}

static inline void let_all_finish(Load *load) {
    for (int id = 0; id < load->count; id++)
        gate_open(&load->chores[id].gate);
}

// Lets one of the running jobs finish: `skip` says which. Call it after settle.
static inline void let_one_finish(Load *load, int skip) {
    for (int id = 0; id < load->count; id++) {
        if (load->chores[id].gate.waiting > 0 && skip-- == 0) {
            gate_open(&load->chores[id].gate);
            return;
        }
    }
}

static inline void settle(void) {
    expect(wait_blocked(), "a goroutine spins: one that has to wait must block");
    expect(timers_running() == 0, "a timer is running: one that has to wait must block, not poll");
}

// With `unfinished` held jobs on offer, every slot that can be used is.
static inline void expect_busy(Load *load, int unfinished) {
    settle();
    expect_eq(load->running.now, smaller(load->limit, unfinished),
              "jobs running, with %d to do and a limit of %d", unfinished, load->limit);
}

// Jobs 0 to count - 1 ran once and are over, and the others never started.
static inline void expect_done(Load *load, int count) {
    atomically {
        expect_eq(load->running.now, 0, "jobs still running, when all should have been waited for");
        for (int id = 0; id < load->count; id++)
            expect_eq(load->chores[id].cost.calls.total, id < count,
                      "times that job %d has run, when all should be over", id);
    }
    for (int id = 0; id < count; id++)
        expect(load->chores[id].done, "job %d has not finished", id);
}
