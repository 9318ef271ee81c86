// pthread read-write locks, laid over core's RWMutex. As in glibc, a reader overtakes waiting
// writers unless the lock was made with PTHREAD_RWLOCK_PREFER_WRITER_NONRECURSIVE_NP.
#include <errno.h>

#include "posix/posix.h"
#include "sim/heap.h"

// How many read locks one thread holds. An entry whose count is 0 is free for any thread.
typedef struct Reader {
    int thread, count;
    struct Reader *next;
} Reader;

typedef struct {
    RWMutex rw;
    Reader *readers;
    int writer;
    Lifetime lifetime;
} RWLock;

static_assert(sizeof(RWLock) <= offsetof(pthread_rwlock_t, __data.__flags),
              "an RWLock must leave glibc's static initialisers their flags");

static const ObjectType RWLOCK = {"pthread_rwlock_t", "pthread_rwlock_init"};

static RWLock *enter(Op op, pthread_rwlock_t *rwlock, const void *site) {
    RWLock *lock = (RWLock *)rwlock;
    sim_point(op, lock, site);
    lifetime_use(lock, &lock->lifetime, &RWLOCK);
    return lock;
}

// Returns the current thread's entry, which is a free one if it holds no read lock.
static Reader *own_entry(RWLock *lock) {
    Reader *entry = nullptr;
    for (Reader *reader = lock->readers; reader; reader = reader->next) {
        if (reader->thread == sim.current->number)
            return reader;
        if (reader->count == 0)
            entry = reader;
    }
    if (!entry) {
        entry = heap_alloc_zeroed(sizeof *entry);
        entry->next = lock->readers;
        lock->readers = entry;
    }
    entry->thread = sim.current->number;
    return entry;
}

static int acquire(pthread_rwlock_t *rwlock, bool write, int64_t deadline, const void *site) {
    RWLock *lock = enter(write ? OP_LOCK : OP_RLOCK, rwlock, site);
    if (lock->writer == sim.current->number && deadline != DO_NOT_WAIT)
        return EDEADLK;
    bool overtake = rwlock->__data.__flags != PTHREAD_RWLOCK_PREFER_WRITER_NONRECURSIVE_NP;
    if (!(write ? rwmutex_acquire_write(&lock->rw, deadline)
                : rwmutex_acquire_read(&lock->rw, overtake, deadline)))
        return deadline == DO_NOT_WAIT ? EBUSY : ETIMEDOUT;
    if (write)
        lock->writer = sim.current->number;
    else
        own_entry(lock)->count++;
    return 0;
}

static int acquire_by(pthread_rwlock_t *rwlock, bool write, const struct timespec *time,
                      const void *site) {
    int64_t deadline = 0;
    return posix_deadline(CLOCK_REALTIME, time, &deadline) ? acquire(rwlock, write, deadline, site)
                                                           : EINVAL;
}

EXPORT int WRAP(pthread_rwlock_init)(pthread_rwlock_t *rwlock,
                                     const pthread_rwlockattr_t *attributes) {
    RWLock *lock = (RWLock *)rwlock;
    int kind = PTHREAD_RWLOCK_DEFAULT_NP;
    attributes_check(attributes, &RWLOCK_ATTRIBUTES);
    if (attributes)
        pthread_rwlockattr_getkind_np(attributes, &kind);
    lifetime_begin(lock, sizeof *rwlock, &lock->lifetime, lock->rw.holders, &RWLOCK, CALLER);
    rwlock->__data.__flags = kind;
    return 0;
}

EXPORT int WRAP(pthread_rwlock_destroy)(pthread_rwlock_t *rwlock) {
    RWLock *lock = enter(OP_CALL, rwlock, CALLER);
    if (lock->rw.holders)
        sched_fail(failure_destroyed_while_locked("read-write lock"));
    lifetime_end(&lock->lifetime, CALLER);
    return 0;
}

EXPORT int WRAP(pthread_rwlock_rdlock)(pthread_rwlock_t *rwlock) {
    return acquire(rwlock, false, NEVER, CALLER);
}

EXPORT int WRAP(pthread_rwlock_wrlock)(pthread_rwlock_t *rwlock) {
    return acquire(rwlock, true, NEVER, CALLER);
}

EXPORT int WRAP(pthread_rwlock_tryrdlock)(pthread_rwlock_t *rwlock) {
    return acquire(rwlock, false, DO_NOT_WAIT, CALLER);
}

EXPORT int WRAP(pthread_rwlock_trywrlock)(pthread_rwlock_t *rwlock) {
    return acquire(rwlock, true, DO_NOT_WAIT, CALLER);
}

EXPORT int WRAP(pthread_rwlock_timedrdlock)(pthread_rwlock_t *rwlock, const struct timespec *time) {
    return acquire_by(rwlock, false, time, CALLER);
}

EXPORT int WRAP(pthread_rwlock_timedwrlock)(pthread_rwlock_t *rwlock, const struct timespec *time) {
    return acquire_by(rwlock, true, time, CALLER);
}

EXPORT int WRAP(pthread_rwlock_unlock)(pthread_rwlock_t *rwlock) {
    RWLock *lock = enter(OP_UNLOCK, rwlock, CALLER);
    if (lock->writer == sim.current->number) {
        lock->writer = 0;
        rwmutex_release_write(&lock->rw);
    } else if (own_entry(lock)->count-- > 0) {
        rwmutex_release_read(&lock->rw);
    } else {
        sched_fail(failure_rwlock_not_held());
    }
    return 0;
}
