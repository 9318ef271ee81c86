// pthread_once and spin locks. Their types are one int, too small for core's objects, so the int
// holds the number of one that is made at first use.
#include <errno.h>

#include "posix/posix.h"

typedef struct {
    union {
        Once once;
        Mutex mutex;
    };
    const int *handle;
    int owner;
    Lifetime lifetime;
} Backing;

constexpr int MAX_BACKINGS = 1 << 20;

static const ObjectType SPIN_LOCK = {"pthread_spinlock_t", "pthread_spin_init"};

static Backing backings[MAX_BACKINGS];
static int backing_count;

static void forget_backings(void) {
    backing_count = 0;
}

// A copy of a handle gets a backing of its own, which remembers whether a once has run.
static Backing *backing_of(int *handle) {
    const Backing *old = *handle > 0 && *handle <= backing_count ? &backings[*handle - 1] : nullptr;
    if (!old || old->handle != handle) {
        if (backing_count == MAX_BACKINGS)
            sched_fail(failure_too_many_spin_locks(MAX_BACKINGS));
        backings[backing_count] = (Backing){.once = old ? old->once : (Once){0}, .handle = handle};
        *handle = ++backing_count;
        sim_at_end(forget_backings);
    }
    return &backings[*handle - 1];
}

static Backing *enter(Op op, int *handle, const char *type, const void *site) {
    sim_point(op, handle, site);
    sync_check(handle, type);
    Backing *backing = backing_of(handle);
    sched_touch(backing);
    return backing;
}

static Backing *enter_spin_lock(Op op, int *lock, const void *site) {
    if (lock && *(unsigned *)lock == UNSET_WORD)
        sched_fail(failure_unset_posix_object(SPIN_LOCK.name, SPIN_LOCK.init_function));
    Backing *backing = enter(op, lock, SPIN_LOCK.name, site);
    lifetime_use(backing, &backing->lifetime, &SPIN_LOCK);
    return backing;
}

static int spin_acquire(int *lock, int64_t deadline, const void *site) {
    Backing *backing = enter_spin_lock(OP_LOCK, lock, site);
    if (!mutex_acquire(&backing->mutex, deadline))
        return EBUSY;
    backing->owner = sim.current->number;
    return 0;
}

static void call(void *fn) {
    ((void (*)(void))fn)();
}

void once_call(pthread_once_t *once, void (*fn)(void), const void *site) {
    once_run(&enter(OP_ONCE, once, "pthread_once_t", site)->once, call, (void *)fn);
}

EXPORT int WRAP(pthread_once)(pthread_once_t *once, void (*fn)(void)) {
    once_call(once, fn, CALLER);
    return 0;
}

EXPORT int WRAP(pthread_spin_init)(int *lock, int shared) {
    sim_access(lock, sizeof *lock, true, CALLER);
    Backing *backing = backing_of(lock);
    lifetime_begin(backing, sizeof backing->mutex, &backing->lifetime, backing->mutex.state,
                   &SPIN_LOCK, CALLER);
    return 0;
}

EXPORT int WRAP(pthread_spin_destroy)(int *lock) {
    Backing *backing = enter_spin_lock(OP_CALL, lock, CALLER);
    if (backing->mutex.state)
        sched_fail(failure_destroyed_while_locked("spin lock"));
    lifetime_end(&backing->lifetime, CALLER);
    return 0;
}

EXPORT int WRAP(pthread_spin_lock)(int *lock) {
    return spin_acquire(lock, NEVER, CALLER);
}

EXPORT int WRAP(pthread_spin_trylock)(int *lock) {
    return spin_acquire(lock, DO_NOT_WAIT, CALLER);
}

EXPORT int WRAP(pthread_spin_unlock)(int *lock) {
    Backing *backing = enter_spin_lock(OP_UNLOCK, lock, CALLER);
    if (backing->owner && backing->owner != sim.current->number)
        sched_fail(failure_unlock_of_anothers("spin lock"));
    backing->owner = 0;
    mutex_release(&backing->mutex);
    return 0;
}
