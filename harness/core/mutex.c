// Mutex. Any goroutine may unlock. Each unlock happens before the next lock.
//
// Unlock only wakes a waiter to try again, so a newcomer may take the lock ahead of it. With
// threads, the next unlock then hands the lock over, so that nobody starves. The simulator lets a
// waiter lose any number of times, unless first-come locks have been asked for.
#include "core/sync.h"
#include "sanitizer/race.h"

// Bits of the state. Without threads only the first is used.
enum {
    LOCKED = 1,
    WOKEN = 2,  // a waiter is on its way to try again
    BEATEN = 4, // the first waiter has tried, and lost
};

// Unlocks the guard. Returns true with the mutex locked, or false at the deadline.
[[gnu::noinline]] static bool wait_for_lock(Mutex *mu, int64_t deadline) {
    Waiter w = {.g = sched_current(), .object = mu};
    for (bool beaten = false;; beaten = true) {
        waitq_push(&mu->waiters, &w);
        if (beaten && SCHED_HAS_THREADS) {
            mu->waiters = &w; // the list is circular, so this puts it first again
            mu->state |= BEATEN;
        }
        guard_unlock(&mu->guard);
        if (!waitq_park(&mu->waiters, &mu->guard, &w, WAIT_MUTEX, deadline))
            return false;
        if (w.delivered)
            return true;
        sched_retry(OP_LOCK, mu);
        guard_lock(&mu->guard);
        mu->state &= ~WOKEN;
        if (!(mu->state & LOCKED)) {
            mu->state |= LOCKED;
            guard_unlock(&mu->guard);
            return true;
        }
    }
}

static void pass_on(Mutex *mu) {
    if (!SCHED_HAS_THREADS && !sched_is_first_come()) {
        mu->state = 0;
        sched_wake_rivals(&mu->waiters);
        return;
    }
    bool hand_over = sched_is_first_come() || mu->state & BEATEN;
    mu->waiters->delivered = hand_over;
    mu->state = hand_over ? LOCKED : WOKEN;
    waitq_wake(&mu->waiters);
}

bool mutex_acquire(Mutex *mu, int64_t deadline) {
    sync_check(mu, "Mutex");
    guard_lock(&mu->guard);
    if (!(mu->state & LOCKED)) {
        mu->state |= LOCKED;
        guard_unlock(&mu->guard);
    } else if (deadline == DO_NOT_WAIT) {
        guard_unlock(&mu->guard);
        sched_note(NOTE_REFUSED, mu, 0);
        return false;
    } else if (!wait_for_lock(mu, deadline)) {
        return false;
    }
    race_acquire(mu);
    sched_note(NOTE_LOCKED, mu, 0);
    return true;
}

void mutex_release(Mutex *mu) {
    sync_check(mu, "Mutex");
    guard_lock(&mu->guard);
    if (!(mu->state & LOCKED))
        sched_fail(failure_unlock_of_unlocked());
    race_release(mu);
    sched_note(NOTE_UNLOCKED, mu, 0);
    if (mu->waiters && !(mu->state & WOKEN))
        pass_on(mu);
    else
        mu->state &= ~LOCKED;
    guard_unlock(&mu->guard);
}

void mutex_lock(Mutex *mu) {
    sched_will_lock(mu);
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
