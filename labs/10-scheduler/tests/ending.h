// Step 5: what must hold once schedule has returned.
#pragma once

#include "arrivals.h"

static inline void expect_all_ended(void) {
    expect(wait_blocked(), "a goroutine is still spinning after schedule has returned");
    expect_eq(goroutines_alive(), 0, "goroutines left after schedule has returned");
}

// Runs the job, and frees all that the test made for it.
static inline void run_and_tidy(Cluster *c, int buffer, Closing closing) {
    chan(int) servers = chan_make(int, buffer);
    run_on(servers, c, closing);
    doing("releasing `servers`, since schedule has returned");
    chan_release(servers);
    expect_all_ended();
    cluster_free(c);
}
