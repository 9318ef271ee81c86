// What spin.c keeps for each goroutine.
#pragma once

#include <stdint.h>

constexpr int SPIN_SITES = 8;
constexpr int SPIN_POINTS = 16;

// The code that a goroutine has run, as the hook in each basic block sees it.
typedef struct {
    uint64_t path;   // a sum over the blocks, so that the same blocks give the same difference
    uintptr_t frame; // the outermost stack frame that any of them ran in
} Trail;

typedef struct {
    bool changed;            // since its last point, it has done something that lasts
    bool saw_stale;          // an atomic operation has missed a newer store
    bool sees_latest;        // it has spun on stale values, and now may not
    int holds;               // locks and semaphores taken, less those given back
    uint64_t holdings;       // a sum over the same, which is back where it was if they all are
    uint64_t path;           // since it started
    uint32_t points;         // likewise
    uint32_t changed_before; // the latest point that followed a change
    uint32_t slept_at;       // the latest point that was a sleep
    struct Loop *loop;       // while it is suspected of spinning

    // Its latest point at each site. After a false suspicion a site is passed over for a while.
    struct SpinSite {
        const void *site;
        uint32_t point;
        uint16_t skip, backoff;
    } sites[SPIN_SITES];

    struct {
        Trail trail; // `path` since the start, and `frame` since the point before
        int holds;
    } recent[SPIN_POINTS];
} Spin;
