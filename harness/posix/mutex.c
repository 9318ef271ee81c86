// pthread mutexes and condition variables, laid over core's Mutex and Cond.
#include <errno.h>

#include "posix/posix.h"

// `kind` is where glibc's static initialisers put it.
typedef struct {
    Mutex mutex;
    int kind;
    int owner, depth;
    Lifetime lifetime;
} Lock;

typedef struct {
    Cond cond;
    const Lock *lock; // that its waiters gave up
    clockid_t clock;
    Lifetime lifetime;
} Condition;

static_assert(sizeof(Lock) <= sizeof(pthread_mutex_t) &&
                  offsetof(Lock, kind) == offsetof(pthread_mutex_t, __data.__kind),
              "a Lock must fit over a pthread_mutex_t");
static_assert(sizeof(Condition) <= sizeof(pthread_cond_t) && CLOCK_REALTIME == 0,
              "a Condition must fit over a pthread_cond_t");

// More would make the number of schedules endless, and show no other bug.
constexpr int MAX_SPURIOUS = 2;
static int spurious_wakeups;

static const ObjectType MUTEX = {"pthread_mutex_t", "pthread_mutex_init"};
static const ObjectType CONDITION = {"pthread_cond_t", "pthread_cond_init"};

static Lock *enter_lock(Op op, pthread_mutex_t *mutex, const void *site) {
    Lock *lock = (Lock *)mutex;
    sim_point(op, lock, site);
    lifetime_use(lock, &lock->lifetime, &MUTEX);
    return lock;
}

void lock_init(pthread_mutex_t *mutex, int kind, const void *site) {
    Lock *lock = (Lock *)mutex;
    lifetime_begin(lock, sizeof *mutex, &lock->lifetime, lock->mutex.state, &MUTEX, site);
    lock->kind = kind;
}

int lock_destroy(pthread_mutex_t *mutex, const void *site) {
    Lock *lock = enter_lock(OP_CALL, mutex, site);
    if (lock->mutex.state)
        sched_fail(failure_destroyed_while_locked("mutex"));
    lifetime_end(&lock->lifetime, site);
    return 0;
}

int lock_acquire(pthread_mutex_t *mutex, int64_t deadline, const void *site) {
    if (deadline == NEVER && !locks_are_held_by(sim.current, mutex))
        sched_will_lock((Mutex *)mutex);
    Lock *lock = enter_lock(OP_LOCK, mutex, site);
    if (lock->owner == sim.current->number && lock->kind == PTHREAD_MUTEX_RECURSIVE) {
        lock->depth++;
        sim_hold(lock, +1);
        return 0;
    }
    if (lock->owner == sim.current->number && lock->kind == PTHREAD_MUTEX_ERRORCHECK &&
        deadline != DO_NOT_WAIT)
        return EDEADLK;
    if (!mutex_acquire(&lock->mutex, deadline))
        return deadline == DO_NOT_WAIT ? EBUSY : ETIMEDOUT;
    lock->owner = sim.current->number;
    lock->depth = 1;
    return 0;
}

static int check_owner(const Lock *lock) {
    if (lock->owner == sim.current->number)
        return 0;
    if (lock->kind == PTHREAD_MUTEX_RECURSIVE || lock->kind == PTHREAD_MUTEX_ERRORCHECK)
        return EPERM;
    sched_fail(lock->mutex.state ? failure_unlock_of_anothers("pthread mutex")
                                 : failure_unlock_of_unlocked());
}

int lock_release(pthread_mutex_t *mutex, const void *site) {
    Lock *lock = enter_lock(OP_UNLOCK, mutex, site);
    int error = check_owner(lock);
    if (!error && lock->depth > 1)
        sim_hold(lock, -1);
    if (!error && --lock->depth == 0) {
        lock->owner = 0;
        mutex_release(&lock->mutex);
    }
    return error;
}

static Condition *enter_condition(Op op, pthread_cond_t *cond, const void *site) {
    Condition *condition = (Condition *)cond;
    sim_point(op, condition, site);
    lifetime_use(condition, &condition->lifetime, &CONDITION);
    return condition;
}

void condition_init(pthread_cond_t *cond, clockid_t clock, const void *site) {
    Condition *condition = (Condition *)cond;
    lifetime_begin(condition, sizeof *cond, &condition->lifetime, condition->cond.waiters,
                   &CONDITION, site);
    condition->clock = clock;
}

int condition_destroy(pthread_cond_t *cond, const void *site) {
    Condition *condition = enter_condition(OP_CALL, cond, site);
    if (condition->cond.waiters)
        sched_fail(failure_destroyed_under_waiter("condition variable"));
    lifetime_end(&condition->lifetime, site);
    return 0;
}

static void forget_spurious_wakeups(void) {
    spurious_wakeups = 0;
}

static bool wakes_spuriously(void) {
    sched_touch(&spurious_wakeups);
    if (spurious_wakeups == MAX_SPURIOUS || !sched_choose(CHOICE_SPURIOUS, 2))
        return false;
    spurious_wakeups++;
    sim_at_end(forget_spurious_wakeups);
    return true;
}

int condition_wait(pthread_cond_t *cond, pthread_mutex_t *mutex, int64_t deadline,
                   const void *site) {
    Condition *condition = enter_condition(OP_WAIT, cond, site);
    Lock *lock = (Lock *)mutex;
    lifetime_use(lock, &lock->lifetime, &MUTEX);
    sched_touch(lock);
    if (lock->owner != sim.current->number && lock->kind == PTHREAD_MUTEX_NORMAL)
        sched_fail(failure_wait_without_mutex());
    if (check_owner(lock))
        return EPERM;
    if (condition->cond.waiters && condition->lock != lock)
        sched_fail(failure_wait_with_other_mutex());
    condition->lock = lock;

    int depth = lock->depth;
    bool woken = true;
    lock->owner = lock->depth = 0;
    if (wakes_spuriously()) {
        mutex_release(&lock->mutex);
        sched_note(NOTE_SPURIOUS, condition, 0);
    } else {
        woken = cond_sleep(&condition->cond, &lock->mutex, deadline);
    }
    lock_acquire(mutex, NEVER, site);
    lock->depth = depth;
    return woken ? 0 : ETIMEDOUT;
}

int condition_wake(pthread_cond_t *cond, bool all, const void *site) {
    cond_wake(&enter_condition(OP_SIGNAL, cond, site)->cond, all);
    return 0;
}

EXPORT int WRAP(pthread_mutex_init)(pthread_mutex_t *mutex, const pthread_mutexattr_t *attributes) {
    int kind = PTHREAD_MUTEX_NORMAL;
    attributes_check(attributes, &MUTEX_ATTRIBUTES);
    if (attributes)
        pthread_mutexattr_gettype(attributes, &kind);
    lock_init(mutex, kind, CALLER);
    return 0;
}

EXPORT int WRAP(pthread_mutex_destroy)(pthread_mutex_t *mutex) {
    return lock_destroy(mutex, CALLER);
}

EXPORT int WRAP(pthread_mutex_lock)(pthread_mutex_t *mutex) {
    return lock_acquire(mutex, NEVER, CALLER);
}

EXPORT int WRAP(pthread_mutex_trylock)(pthread_mutex_t *mutex) {
    return lock_acquire(mutex, DO_NOT_WAIT, CALLER);
}

EXPORT int WRAP(pthread_mutex_clocklock)(pthread_mutex_t *mutex, clockid_t clock,
                                         const struct timespec *time) {
    int64_t deadline = 0;
    return posix_deadline(clock, time, &deadline) ? lock_acquire(mutex, deadline, CALLER) : EINVAL;
}

EXPORT int WRAP(pthread_mutex_timedlock)(pthread_mutex_t *mutex, const struct timespec *time) {
    return WRAP(pthread_mutex_clocklock)(mutex, CLOCK_REALTIME, time);
}

EXPORT int WRAP(pthread_mutex_unlock)(pthread_mutex_t *mutex) {
    return lock_release(mutex, CALLER);
}

EXPORT int WRAP(pthread_cond_init)(pthread_cond_t *cond, const pthread_condattr_t *attributes) {
    clockid_t clock = CLOCK_REALTIME;
    attributes_check(attributes, &CONDITION_ATTRIBUTES);
    if (attributes)
        pthread_condattr_getclock(attributes, &clock);
    condition_init(cond, clock, CALLER);
    return 0;
}

EXPORT int WRAP(pthread_cond_destroy)(pthread_cond_t *cond) {
    return condition_destroy(cond, CALLER);
}

EXPORT int WRAP(pthread_cond_wait)(pthread_cond_t *cond, pthread_mutex_t *mutex) {
    return condition_wait(cond, mutex, NEVER, CALLER);
}

EXPORT int WRAP(pthread_cond_clockwait)(pthread_cond_t *cond, pthread_mutex_t *mutex,
                                        clockid_t clock, const struct timespec *time) {
    int64_t deadline = 0;
    return posix_deadline(clock, time, &deadline) ? condition_wait(cond, mutex, deadline, CALLER)
                                                  : EINVAL;
}

EXPORT int WRAP(pthread_cond_timedwait)(pthread_cond_t *cond, pthread_mutex_t *mutex,
                                        const struct timespec *time) {
    return WRAP(pthread_cond_clockwait)(cond, mutex, ((Condition *)cond)->clock, time);
}

EXPORT int WRAP(pthread_cond_signal)(pthread_cond_t *cond) {
    return condition_wake(cond, false, CALLER);
}

EXPORT int WRAP(pthread_cond_broadcast)(pthread_cond_t *cond) {
    return condition_wake(cond, true, CALLER);
}
