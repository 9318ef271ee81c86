// Step 3's ways to act on a pool.
#pragma once

#include "jobs.h"

static inline void resize(Rig *rig, int capacity) {
    atomically {
        if (capacity > rig->highest_capacity)
            rig->highest_capacity = capacity;
    }
    int64_t start = time_now();
    doing("resizing the pool to %d", capacity);
    pool_resize(rig->pool, capacity);
    expect_time(time_now() - start, 0, "how long pool_resize takes");
    doing("watching the pool after it was resized to %d", capacity);
}

static inline void release(Rig *rig) {
    pool_release(rig->pool);
    atomically {
        expect_eq(rig->running.now, 0, "jobs still running when pool_release returns");
        // A submit may have been accepted and not have returned yet, so `accepted` can lag.
        expect_ge(rig->finished, rig->accepted, "jobs finished when pool_release returns");
    }
}
