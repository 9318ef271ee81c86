// Cond. A waiter joins the queue before it unlocks the mutex, so no signal is lost in between.
// A signal may wake any waiter. It orders nothing: only the mutex does.
#include "core/sync.h"

bool cond_sleep(Cond *cv, Mutex *mu, int64_t deadline) {
    sync_check(cv, "Cond");
    sched_touch(mu);
    Waiter w = {.g = sched_current(), .object = cv};
    guard_lock(&cv->guard);
    waitq_push(&cv->waiters, &w);
    cv->count++;
    guard_unlock(&cv->guard);
    mutex_release(mu);
    if (waitq_park(&cv->waiters, &cv->guard, &w, WAIT_COND, deadline))
        return true;
    guard_lock(&cv->guard);
    cv->count--;
    guard_unlock(&cv->guard);
    return false;
}

void cond_wake(Cond *cv, bool all) {
    sync_check(cv, "Cond");
    guard_lock(&cv->guard);
    sched_note(NOTE_COUNT, cv, cv->count);
    if (cv->waiters)
        sched_changed();
    if (all) {
        waitq_wake_all(&cv->waiters);
        cv->count = 0;
    } else if (cv->waiters) {
        Waiter *w = cv->waiters;
        for (int skip = cv->count > 1 ? sched_choose(CHOICE_WAITER, cv->count) : 0; skip; skip--)
            w = w->next;
        waitq_remove(&cv->waiters, w);
        cv->count--;
        sched_ready(w->g);
    }
    guard_unlock(&cv->guard);
}

void cond_wait(Cond *cv, Mutex *mu) {
    sched_point(OP_WAIT, cv);
    cond_sleep(cv, mu, NEVER);
    sched_will_lock(mu);
    sched_point(OP_LOCK, mu);
    mutex_acquire(mu, NEVER);
}

void cond_signal(Cond *cv) {
    sched_point(OP_SIGNAL, cv);
    cond_wake(cv, false);
}

void cond_broadcast(Cond *cv) {
    sched_point(OP_SIGNAL, cv);
    cond_wake(cv, true);
}
