// Unnamed semaphores. A post happens before the waits that return after it.
//
// A post does not hand its unit to the waiter that it wakes: another thread may take it first, as
// on Linux, and the waiter then goes back to sleep. With first-come semaphores it does.
#include <errno.h>
#include <limits.h>
#include <semaphore.h>

#include "posix/posix.h"

typedef struct {
    unsigned guard;
    int value;
    Waiter *waiters;
    Lifetime lifetime;
} Semaphore;

static_assert(sizeof(Semaphore) <= sizeof(sem_t), "a Semaphore must fit over a sem_t");

static const ObjectType SEMAPHORE = {"sem_t", "sem_init"};

static int fail_with(int error) {
    errno = error;
    return -1;
}

static Semaphore *enter(Op op, sem_t *sem, const void *site) {
    Semaphore *s = (Semaphore *)sem;
    sim_point(op, s, site);
    lifetime_use(s, &s->lifetime, &SEMAPHORE);
    return s;
}

static int take(sem_t *sem, int64_t deadline, const void *site) {
    Semaphore *s = enter(OP_WAIT, sem, site);
    while (s->value == 0) {
        if (deadline == DO_NOT_WAIT) {
            sched_note(NOTE_REFUSED, s, 0);
            return fail_with(EAGAIN);
        }
        if (!waitq_wait(&s->waiters, &s->guard, s, WAIT_SEMAPHORE, deadline))
            return fail_with(ETIMEDOUT);
        if (subject.first_come)
            return 0;
        enter(OP_WAIT, sem, site);
    }
    s->value--;
    sim_hold(s, +1);
    race_acquire(s);
    return 0;
}

EXPORT int WRAP(sem_init)(sem_t *sem, int shared, unsigned value) {
    if (value > SEM_VALUE_MAX)
        return fail_with(EINVAL);
    Semaphore *s = (Semaphore *)sem;
    lifetime_begin(s, sizeof *sem, &s->lifetime, s->waiters, &SEMAPHORE, CALLER);
    s->value = (int)value;
    return 0;
}

EXPORT int WRAP(sem_destroy)(sem_t *sem) {
    Semaphore *s = enter(OP_CALL, sem, CALLER);
    if (s->waiters)
        sched_fail(failure_destroyed_under_waiter("semaphore"));
    lifetime_end(&s->lifetime, CALLER);
    return 0;
}

EXPORT int WRAP(sem_wait)(sem_t *sem) {
    return take(sem, NEVER, CALLER);
}

EXPORT int WRAP(sem_trywait)(sem_t *sem) {
    return take(sem, DO_NOT_WAIT, CALLER);
}

EXPORT int WRAP(sem_clockwait)(sem_t *sem, clockid_t clock, const struct timespec *time) {
    int64_t deadline = 0;
    return posix_deadline(clock, time, &deadline) ? take(sem, deadline, CALLER) : fail_with(EINVAL);
}

EXPORT int WRAP(sem_timedwait)(sem_t *sem, const struct timespec *time) {
    return WRAP(sem_clockwait)(sem, CLOCK_REALTIME, time);
}

EXPORT int WRAP(sem_post)(sem_t *sem) {
    Semaphore *s = enter(OP_SIGNAL, sem, CALLER);
    if (s->value == SEM_VALUE_MAX)
        return fail_with(EOVERFLOW);
    race_release(s);
    sim_hold(s, -1);
    if (subject.first_come && s->waiters)
        race_acquire_as(sched_fiber(s->waiters->g), s);
    else
        s->value++;
    waitq_wake(&s->waiters);
    return 0;
}

EXPORT int WRAP(sem_getvalue)(sem_t *sem, int *value) {
    STORE_RESULT(value, enter(OP_LEN, sem, CALLER)->value);
    return 0;
}
