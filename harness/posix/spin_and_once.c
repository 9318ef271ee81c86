// pthread_once and spin locks. Their types are one int, too small for core's objects, so the int
// holds the number of one that is made at first use.
#include <errno.h>

#include "posix/posix.h"

typedef union {
    Once once;
    Mutex mutex;
} Backing;

constexpr int MAX_BACKINGS = 1 << 16;

static Backing backings[MAX_BACKINGS];
static int backing_count;

static void forget_backings(void) {
    backing_count = 0;
}

static Backing *enter(Op op, int *handle, const char *type, const void *site) {
    sim_point(op, handle, site);
    sync_check(handle, type);
    if (*handle < 0 || *handle > backing_count)
        sched_fail(failure_unset_object(type));
    if (*handle == 0) {
        if (backing_count == MAX_BACKINGS)
            sched_fail(failure_too_many_spin_locks(MAX_BACKINGS));
        backings[backing_count] = (Backing){0};
        *handle = ++backing_count;
        sim_at_end(forget_backings);
    }
    Backing *backing = &backings[*handle - 1];
    sched_touch(backing);
    return backing;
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
    posix_clear(lock, sizeof *lock, CALLER);
    return 0;
}

EXPORT int WRAP(pthread_spin_destroy)(const int *lock) {
    return 0;
}

EXPORT int WRAP(pthread_spin_lock)(int *lock) {
    mutex_acquire(&enter(OP_LOCK, lock, "pthread_spinlock_t", CALLER)->mutex, NEVER);
    return 0;
}

EXPORT int WRAP(pthread_spin_trylock)(int *lock) {
    return mutex_acquire(&enter(OP_LOCK, lock, "pthread_spinlock_t", CALLER)->mutex, DO_NOT_WAIT)
               ? 0
               : EBUSY;
}

EXPORT int WRAP(pthread_spin_unlock)(int *lock) {
    mutex_release(&enter(OP_UNLOCK, lock, "pthread_spinlock_t", CALLER)->mutex);
    return 0;
}
