// What steps 3 to 5 have in common: a goroutine of the test's sends the servers when they are due.
#pragma once

#include "cluster.h"

typedef enum { CLOSE_AFTER_JOB, CLOSE_AFTER_LAST_SERVER, NEVER_CLOSE } Closing;

typedef struct {
    Cluster *cluster;
    Closing closing;
    chan(int) servers;
    chan(Token) job_over;
    bool closed;
} Arrivals;

// Returns false if the job was over first.
static inline bool wait_until(Arrivals *a, int64_t when) {
    if (when <= time_now())
        return true;
    expect_blocked("while it waits for a server");
    Timer *timer = timer_new(when - time_now());
    defer(timer_free, timer);
    return chan_select(on_recv(timer->c, nullptr), on_recv(a->job_over, nullptr)) == 0;
}

// The cluster's servers must have been added in order of arrival.
static inline void send_servers(Arrivals *a) {
    Cluster *c = a->cluster;
    int64_t start = time_now();
    for (int i = 0; i < c->count; i++) {
        if (!wait_until(a, start + c->machines[i].arrives))
            return;
        mark_present(c, i);
        if (chan_select(on_send(a->servers, c->names[i]), on_recv(a->job_over, nullptr)) == 1)
            return;
    }
    if (a->closing == CLOSE_AFTER_LAST_SERVER) {
        chan_close(a->servers);
        a->closed = true;
        expect(wait_blocked(),
               "the scheduler spins once `servers` is closed. A closed channel is always ready");
    }
}

// Runs the job. Nobody else is sending on `servers` when this returns.
static inline void run_on(chan(int) servers, Cluster *c, Closing closing) {
    static const char *const channel_is[] = {
        [CLOSE_AFTER_JOB] = "stays open until schedule has returned",
        [CLOSE_AFTER_LAST_SERVER] = "is closed after the last one",
        [NEVER_CLOSE] = "is never closed",
    };
    int broken = 0, flaky = 0;
    for (Machine *m = c->machines; m < c->machines + c->count; m++) {
        broken += m->mock.failures == ALWAYS;
        flaky += m->mock.failures > 0;
    }
    const char *failing = broken  ? ", not all of which work: some fail every call"
                          : flaky ? ", with calls that fail"
                                  : "";
    Arrivals a = {c, closing, servers, chan_make(Token, 0)};
    begin_job(c);
    Task *sender = task_start(send_servers, &a);
    doing("running %d task(s) on %d server(s)%s; `servers` %s", c->tasks, c->count, failing,
          channel_is[closing]);
    schedule(servers, job_of(c));
    expect_finished(c);
    chan_close(a.job_over);
    task_wait(sender);
    chan_release(a.job_over);
    if (closing != NEVER_CLOSE && !a.closed)
        chan_close(servers);
}

static inline void run_arrivals(Cluster *c) {
    run_on(chan_make(int, 0), c, CLOSE_AFTER_JOB);
}

// Servers come and calls fail throughout the job.
static inline Cluster *growing_cluster(int tasks, int failures_each) {
    Cluster *c = cluster_new(tasks);
    for (int i = 0; i < 16; i++) {
        Machine *m = add_server(c, 101 + i, (1 + i % 5) * MILLISECOND);
        m->arrives = i * 10 * MILLISECOND;
        m->mock.failures = failures_each;
    }
    return c;
}
