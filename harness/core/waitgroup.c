// WaitGroup. Each done happens before the wait returns; callers of done stay unordered.
//
// As in Go, an add from zero must be ordered with the waits: to the race detector it reads a byte
// that the first goroutine to block writes. A woken waiter leaves the queue by itself, so waiters
// at a count of zero are those that have yet to return, and an add then is a reuse too soon.
#include "core/sync.h"
#include "sanitizer/race.h"

static void wake_all(WaitGroup *wg) {
    for (Waiter *w = wg->waiters; w; w = w->next == wg->waiters ? nullptr : w->next) {
        race_acquire_as(sched_fiber(w->g), wg);
        sched_depend(wg, w->g, true);
        sched_ready(w->g);
    }
}

// Unlocks the guard.
static void wait_for_zero(WaitGroup *wg) {
    Waiter w = {.g = sched_current(), .object = wg};
    waitq_push(&wg->waiters, &w);
    guard_unlock(&wg->guard);
    sched_park(WAIT_GROUP, &w, NEVER);
    sched_touch_as(wg, TOUCH_TALLY);
    sync_check(wg, "WaitGroup");
    guard_lock(&wg->guard);
    waitq_remove(&wg->waiters, &w);
    guard_unlock(&wg->guard);
}

// It is inlined so that an access is put down to the program's call.
[[gnu::always_inline]] static inline void add(WaitGroup *wg, int delta) {
    sync_check(wg, "WaitGroup");
    if (delta < 0)
        race_release(wg);
    guard_lock(&wg->guard);
    if (__builtin_add_overflow(wg->count, delta, &wg->count) || wg->count < 0)
        sched_fail(failure_negative_counter());
    if (delta < 0) { // to the search, only the last done conflicts with a wait
        sched_untouch(wg);
        sched_touch_as(wg, TOUCH_TALLY);
        sched_contribute(wg, sched_current());
        if (wg->count == 0)
            sched_touch(&wg->waiters);
    }
    if (delta > 0 && wg->count == delta) {
        if (wg->waiters)
            sched_fail(failure_waitgroup_reused());
        sched_access(&wg->waiters, 1, false);
    }
    sched_note(NOTE_COUNT, wg, wg->count);
    sched_progress();
    if (delta < 0 && wg->count == 0)
        wake_all(wg);
    guard_unlock(&wg->guard);
}

void wg_add(WaitGroup *wg, int delta) {
    sched_point(OP_ADD, wg);
    add(wg, delta);
}

void wg_done(WaitGroup *wg) {
    sched_point(OP_DONE, wg);
    add(wg, -1);
}

void wg_wait(WaitGroup *wg) {
    sched_point(OP_WAIT, wg);
    sync_check(wg, "WaitGroup");
    sched_untouch(wg);
    sched_touch_as(wg, TOUCH_TALLY);
    sched_touch_as(&wg->waiters, TOUCH_READ);
    guard_lock(&wg->guard);
    if (wg->count > 0) {
        if (!wg->waiters)
            sched_access(&wg->waiters, 1, true);
        wait_for_zero(wg);
        return;
    }
    race_acquire(wg);
    guard_unlock(&wg->guard);
    sched_depend(wg, sched_current(), true);
    sched_did_not_wait();
}
