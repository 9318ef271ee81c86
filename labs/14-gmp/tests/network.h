// A network for the monitor to poll.
#pragma once

#include "jobs.h"

static struct {
    Job *arrived; // `count` jobs from here on have input
    int count;
    int polls;
} network;

static inline G *poll_network(void) {
    G *g = nullptr;
    atomically {
        expect(!world.stopped, "netpoll was called after gmp_stop had returned");
        network.polls++;
        if (network.count > 0) {
            g = &network.arrived++->g;
            network.count--;
        }
    }
    return g;
}

static inline void input_arrives(Job *jobs, int count) {
    atomically {
        network.arrived = jobs;
        network.count = count;
    }
}

static inline int start_monitored(int procs) {
    start(procs);
    world.monitored = true;
    gmp_start_monitor(poll_network);
    return procs;
}

static inline void pass_time(int64_t duration) {
    time_sleep(duration);
    settle();
}

// For jobs whose turn began at this instant, and lasts.
static inline void expect_flagged_in_time(Job *jobs, int count) {
    pass_time(TIME_SLICE - 1);
    for (int i = 0; i < count; i++)
        expect(!seen((bool)jobs[i].g.preempt), "a G was flagged before its turn had lasted 10 ms");
    pass_time(TIME_SLICE + 1);
    for (int i = 0; i < count; i++)
        expect(seen((bool)jobs[i].g.preempt), "a turn has lasted 20 ms, but g->preempt is not set");
}
