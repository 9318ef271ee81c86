// For the checks that a call leaves nothing behind.
#pragma once

#include "cluster.h"

static inline void expect_no_timers(void) {
    wait_blocked();
    expect_eq(timers_running(), 0, "timers that are still running after the call has returned");
}

// A copy of the cluster's description, which the test can free while the cluster lives on.
static inline Replicas *lend(const Cluster *cluster) {
    Replicas *copy = malloc(sizeof *copy);
    *copy = *cluster;
    return copy;
}
