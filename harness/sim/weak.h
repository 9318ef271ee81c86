// C11's weak memory: which store an atomic operation reads, and where its own store goes.
#pragma once

#include "sim/sim.h"

typedef struct {
    void *cell;
    size_t size;
    AtomicAccess access;
    int order;
    const void *site;

    // For a compare-exchange, whose access is ATOMIC_UPDATE until it turns out to fail.
    bool compares;
    uint64_t expected;
    int failure_order;

    // Set by weak_place.
    struct Location *location; // or nullptr if it has no history
    int index;                 // of the store that it reads, or that its own comes after
    uint64_t value;            // of that store
    bool is_stale;             // that store is not the latest

    struct Event *event; // its entry in the journal, if that is on
} Atomic;

static inline bool order_acquires(int order) {
    return order != __ATOMIC_RELAXED && order != __ATOMIC_RELEASE;
}

static inline bool order_releases(int order) {
    return order >= __ATOMIC_RELEASE;
}

// An operation is placed, then reads if it does, then writes if it does.
void weak_place(Atomic *atomic);
void weak_read(const Atomic *atomic);
void weak_write(const Atomic *atomic, uint64_t value);
void weak_fence(int order);

void weak_reset(void);
void weak_settle(void); // every store so far reaches every goroutine
