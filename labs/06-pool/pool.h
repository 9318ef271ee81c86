// Steps 1 to 3: a pool of goroutines, its workers, which run one job after another.
//
// Any number of goroutines, jobs included, may use a pool at once. Two pools share nothing. To
// wait, a pool's goroutines and its callers block; they do not spin or poll.
#pragma once

#include "go.h"

typedef struct Pool Pool; // you define it

// A worker calls run(arg). arg may be nullptr, and whatever it points at stays the caller's.
typedef struct {
    void (*run)(void *arg);
    void *arg;
} Job;

// A job runs exactly once if its submit returns POOL_OK, and otherwise never.
typedef enum { POOL_OK, POOL_FULL, POOL_RELEASED } PoolResult;

// ---- Step 1 ----

// Makes a pool that has at most `capacity` workers, which is at least 1. It has none to begin with.
// If your design needs a goroutine that is not a worker, it may have one, and must start it here.
//
// From step 2 on, a worker that has been idle since its last job for `idle_limit`, which is above
// 0, ends. It may not end sooner, and must have ended by twice that time.
Pool *pool_new(int capacity, int64_t idle_limit);

// Gives the job to an idle worker, or if there is none, to a new one. The pool keeps no backlog:
// while it is full, with `capacity` jobs unfinished, this waits until one finishes. It does not
// wait for its own job. Callers that wait may be served in any order.
PoolResult pool_submit(Pool *p, Job job);

// Waits until the jobs have finished, so that the caller may read what they wrote. Then it ends the
// pool's goroutines at once, idle ones too, and frees all that the pool made. No other call may be
// under way, or follow.
void pool_free(Pool *p);

// ---- Step 2 ----

// Like pool_submit, but if the pool is full it returns POOL_FULL at once. A worker that is between
// states at that very instant, having just finished a job or being about to end, may count as busy.
PoolResult pool_try_submit(Pool *p, Job job);

// ---- Step 3 ----

// Sets the capacity, to at least 1, without waiting for any job. If that makes room, callers that
// were waiting go ahead. Jobs already accepted run to their end, but no other is accepted until
// fewer than `capacity` are unfinished. Workers beyond the capacity end as soon as they are idle.
// For the others, nothing changes: their idle time runs on.
void pool_resize(Pool *p, int capacity);

// Stops accepting jobs: submits that are waiting, and all later ones, return POOL_RELEASED at once.
// Returns when the jobs already accepted have finished, so that the caller may read what they
// wrote; the workers end. Several goroutines may call it, any number of times, but a job may not. A
// later pool_resize changes nothing. The pool must still be freed.
void pool_release(Pool *p);
