// What steps 1 and 2 have in common: both are given a list of servers.
#pragma once

#include "cluster.h"

typedef void FixedScheduler(const int *servers, int count, Job job);

static inline void run_fixed(FixedScheduler *scheduler, Cluster *c) {
    begin_job(c);
    for (int i = 0; i < c->count; i++)
        mark_present(c, i);
    doing("running %d task(s) on %d server(s)", c->tasks, c->count);
    scheduler(c->names, c->count, job_of(c));
    expect_finished(c);
}

static inline Cluster *slow_and_quick(void) {
    Cluster *c = cluster_new(5);
    int slow = choose(0, 1);
    for (int i = 0; i < 2; i++)
        add_server(c, 101 + i, i == slow ? 3 * SECOND : SECOND);
    return c;
}

static inline Cluster *any_size(void) {
    int count = choose(1, 3), tasks = choose(0, 4);
    return equal_servers(count, one_of(SECOND, 0), tasks);
}

static inline Cluster *many_tasks(void) {
    Cluster *c = cluster_new(MANY_TASKS);
    for (int i = 0; i < 16; i++)
        add_server(c, 101 + i, (1 + i % 5) * MILLISECOND);
    return c;
}
