// Mutex. Unlock hands the lock straight to the oldest waiter, so nobody starves.
// Any goroutine may unlock. Each unlock happens before the next lock.
#include "core/sync.h"
#include "sanitizer/race.h"

enum { UNLOCKED, LOCKED };

bool mutex_acquire(Mutex *mu, int64_t deadline) {
    sync_check(mu, "Mutex");
    guard_lock(&mu->guard);
    if (mu->state == UNLOCKED) {
        mu->state = LOCKED;
        guard_unlock(&mu->guard);
    } else if (deadline == DO_NOT_WAIT) {
        guard_unlock(&mu->guard);
        sched_note(NOTE_REFUSED, mu, 0);
        return false;
    } else if (!waitq_wait(&mu->waiters, &mu->guard, mu, WAIT_MUTEX, deadline)) {
        return false;
    }
    race_acquire(mu);
    sched_note(NOTE_LOCKED, mu, 0);
    return true;
}

void mutex_release(Mutex *mu) {
    sync_check(mu, "Mutex");
    guard_lock(&mu->guard);
    if (mu->state == UNLOCKED)
        sched_fail(FAULT_FATAL, "sync: unlock of unlocked mutex");
    race_release(mu);
    sched_note(NOTE_UNLOCKED, mu, 0);
    if (!waitq_wake(&mu->waiters))
        mu->state = UNLOCKED;
    guard_unlock(&mu->guard);
}

void mutex_lock(Mutex *mu) {
    sched_point(OP_LOCK, mu);
    mutex_acquire(mu, NEVER);
}

bool mutex_trylock(Mutex *mu) {
    sched_point(OP_LOCK, mu);
    return mutex_acquire(mu, DO_NOT_WAIT);
}

void mutex_unlock(Mutex *mu) {
    sched_point(OP_UNLOCK, mu);
    mutex_release(mu);
}
