// pthread barriers. All that each thread did before a round happens before all leave it.
#include <errno.h>

#include "posix/posix.h"

typedef struct {
    unsigned guard;
    unsigned needed, arrived;
    Lifetime lifetime;
    Waiter *waiters;
} Barrier;

static_assert(sizeof(Barrier) <= sizeof(pthread_barrier_t), "a Barrier must fit");

static const ObjectType BARRIER = {"pthread_barrier_t", "pthread_barrier_init"};

static Barrier *enter(Op op, pthread_barrier_t *barrier, const void *site) {
    Barrier *b = (Barrier *)barrier;
    sim_point(op, b, site);
    lifetime_use(b, &b->lifetime, &BARRIER);
    return b;
}

EXPORT int WRAP(pthread_barrier_init)(pthread_barrier_t *barrier,
                                      const pthread_barrierattr_t *attributes, unsigned count) {
    if (count == 0)
        return EINVAL;
    Barrier *b = (Barrier *)barrier;
    attributes_check(attributes, &BARRIER_ATTRIBUTES);
    lifetime_begin(b, sizeof *barrier, &b->lifetime, b->waiters, &BARRIER, CALLER);
    b->needed = count;
    return 0;
}

EXPORT int WRAP(pthread_barrier_destroy)(pthread_barrier_t *barrier) {
    Barrier *b = enter(OP_CALL, barrier, CALLER);
    if (b->waiters)
        sched_fail(failure_destroyed_under_waiter("barrier"));
    lifetime_end(&b->lifetime, CALLER);
    return 0;
}

EXPORT int WRAP(pthread_barrier_wait)(pthread_barrier_t *barrier) {
    Barrier *b = enter(OP_WAIT, barrier, CALLER);
    if (b->needed == 0)
        sched_fail(failure_unset_posix_object(BARRIER.name, BARRIER.init_function));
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
