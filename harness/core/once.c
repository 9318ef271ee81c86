// Once. The function's end happens before every call returns. The callers stay unordered.
#include "core/sync.h"
#include "sanitizer/race.h"

enum { NOT_STARTED, RUNNING, FINISHED };

void once_run(Once *once, void (*fn)(void *), void *argument) {
    guard_lock(&once->guard);
    if (once->state == NOT_STARTED) {
        once->state = RUNNING;
        guard_unlock(&once->guard);
        sched_note(NOTE_LOCKED, once, 0);
        fn(argument);
        sched_point(OP_ONCE, once);
        sched_note(NOTE_UNLOCKED, once, 0);
        race_release(once);
        guard_lock(&once->guard);
        once->state = FINISHED;
        waitq_wake_all(&once->waiters);
        guard_unlock(&once->guard);
        return;
    }
    if (once->state == RUNNING)
        waitq_wait(&once->waiters, &once->guard, once, WAIT_ONCE, NEVER);
    else
        guard_unlock(&once->guard);
    race_acquire(once);
}

void chanlab_once_do(Once *once, void (*fn)(void *), void *argument) {
    sched_point(OP_ONCE, once);
    sync_check(once, "Once");
    once_run(once, fn, argument);
}
