// WaitGroup. Each done happens before the wait returns; callers of done stay unordered.
#include "core/sync.h"
#include "sanitizer/race.h"

static void add(WaitGroup *wg, int delta) {
    sync_check(wg, "WaitGroup");
    if (delta < 0)
        race_release(wg);
    guard_lock(&wg->guard);
    if (__builtin_add_overflow(wg->count, delta, &wg->count) || wg->count < 0)
        sched_fail(failure_negative_counter());
    sched_note(NOTE_COUNT, wg, wg->count);
    sched_progress();
    while (wg->count == 0 && wg->waiters) {
        race_acquire_as(sched_fiber(wg->waiters->g), wg);
        waitq_wake(&wg->waiters);
    }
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
    guard_lock(&wg->guard);
    if (wg->count > 0) {
        waitq_wait(&wg->waiters, &wg->guard, wg, WAIT_GROUP, NEVER);
        return;
    }
    race_acquire(wg);
    guard_unlock(&wg->guard);
}
