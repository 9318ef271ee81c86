// pthread barriers. All that each thread did before a round happens before all leave it.
#include <errno.h>

#include "posix/posix.h"

typedef struct {
    unsigned guard;
    unsigned needed, arrived;
    Waiter *waiters;
} Barrier;

static_assert(sizeof(Barrier) <= sizeof(pthread_barrier_t), "a Barrier must fit");

EXPORT int WRAP(pthread_barrier_init)(pthread_barrier_t *barrier,
                                      const pthread_barrierattr_t *attributes, unsigned count) {
    if (count == 0)
        return EINVAL;
    posix_clear(barrier, sizeof *barrier, CALLER);
    ((Barrier *)barrier)->needed = count;
    return 0;
}

EXPORT int WRAP(pthread_barrier_destroy)(pthread_barrier_t *barrier) {
    sched_point(OP_CALL, barrier);
    return ((Barrier *)barrier)->waiters ? EBUSY : 0;
}

EXPORT int WRAP(pthread_barrier_wait)(pthread_barrier_t *barrier) {
    Barrier *b = (Barrier *)barrier;
    sched_point(OP_WAIT, b);
    if (b && (b->guard == UNSET_WORD || b->needed == 0))
        sched_fail(failure_unset_posix_object("barrier", "pthread_barrier_init"));
    sync_check(b, "pthread_barrier_t");
    race_release(b);
    if (++b->arrived < b->needed) {
        waitq_wait(&b->waiters, &b->guard, b, WAIT_BARRIER, NEVER);
        return 0;
    }
    // The others take their order now, before anyone arrives for the next round.
    b->arrived = 0;
    sched_progress();
    race_acquire(b);
    while (b->waiters) {
        race_acquire_as(sched_fiber(b->waiters->g), b);
        waitq_wake(&b->waiters);
    }
    return PTHREAD_BARRIER_SERIAL_THREAD;
}
