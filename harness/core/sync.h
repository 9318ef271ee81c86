// The locks without their scheduling points, for other primitives that are built on them.
// A deadline of NEVER waits for ever, and DO_NOT_WAIT only tries.
#pragma once

#include "core/waitq.h"
#include "go.h"

#define DO_NOT_WAIT INT64_MIN

bool mutex_acquire(Mutex *mu, int64_t deadline);
void mutex_release(Mutex *mu);

// With `overtake`, a reader does not queue behind waiting writers.
bool rwmutex_acquire_read(RWMutex *rw, bool overtake, int64_t deadline);
bool rwmutex_acquire_write(RWMutex *rw, int64_t deadline);
void rwmutex_release_read(RWMutex *rw);
void rwmutex_release_write(RWMutex *rw);

// Unlocks mu and sleeps. Returns false at the deadline. The caller locks mu again.
bool cond_sleep(Cond *cv, Mutex *mu, int64_t deadline);
void cond_wake(Cond *cv, bool all);

void once_run(Once *once, void (*fn)(void *), void *argument);

// Stops the program unless `object`, which begins with its guard, was zeroed and is still valid.
static inline void sync_check(const void *object, const char *type) {
    if (!object)
        sched_fail(failure_null_object(type));
    sched_access(object, sizeof(unsigned), false);
    if (*(const unsigned *)object == UNSET_WORD)
        sched_fail(failure_unset_object(type));
}
