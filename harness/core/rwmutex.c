// RWMutex. Readers and writers take turns: a waiting writer blocks new readers, and its unlock lets
// in every reader that has queued since. The lock is handed over, so a woken goroutine holds it.
//
// In Go, writers first compete for a Mutex, where one may be overtaken. So in the simulator a
// writer's unlock sends the other writers back to try again.
//
// Unlock happens before the next rlock and lock. Runlock happens before the next lock only.
#include "core/sync.h"
#include "sanitizer/race.h"

constexpr int WRITER = -1;

// Two addresses stand for the two kinds of edge.
#define FROM_WRITERS(rw) (&(rw)->writers)
#define FROM_READERS(rw) (&(rw)->readers)

static bool admit(Waiter **queue) {
    if (*queue)
        (*queue)->delivered = true;
    return waitq_wake(queue);
}

static void admit_readers(RWMutex *rw) {
    while (admit(&rw->readers))
        rw->holders++;
}

static void admit_writer_if_free(RWMutex *rw) {
    if (rw->holders == 0 && admit(&rw->writers))
        rw->holders = WRITER;
}

// Unlocks the guard and waits until the goroutine holds the lock. Returns false at the deadline.
static bool wait_in(RWMutex *rw, Waiter **queue, WaitReason reason, int64_t deadline) {
    if (deadline == DO_NOT_WAIT) {
        guard_unlock(&rw->guard);
        sched_note(NOTE_REFUSED, rw, 0);
        return false;
    }
    for (Waiter w = {.g = sched_current(), .object = rw};;) {
        waitq_push(queue, &w);
        guard_unlock(&rw->guard);
        if (!waitq_park(queue, &rw->guard, &w, reason, deadline))
            return false;
        if (w.delivered)
            return true;
        sched_retry(OP_LOCK, rw); // only a writer is woken without the lock
        guard_lock(&rw->guard);
        if (rw->holders == 0) {
            rw->holders = WRITER;
            guard_unlock(&rw->guard);
            return true;
        }
    }
}

bool rwmutex_acquire_read(RWMutex *rw, bool overtake, int64_t deadline) {
    sync_check(rw, "RWMutex");
    guard_lock(&rw->guard);
    if (rw->holders != WRITER && (overtake || !rw->writers)) {
        rw->holders++;
        guard_unlock(&rw->guard);
    } else if (!wait_in(rw, &rw->readers, WAIT_READER, deadline)) {
        return false;
    }
    race_acquire(FROM_WRITERS(rw));
    sched_note(NOTE_RLOCKED, rw, 0);
    return true;
}

bool rwmutex_acquire_write(RWMutex *rw, int64_t deadline) {
    sync_check(rw, "RWMutex");
    guard_lock(&rw->guard);
    if (rw->holders == 0) {
        rw->holders = WRITER;
        guard_unlock(&rw->guard);
    } else if (!wait_in(rw, &rw->writers, WAIT_WRITER, deadline)) {
        guard_lock(&rw->guard);
        if (rw->holders != WRITER && !rw->writers)
            admit_readers(rw); // they were only waiting behind this writer
        guard_unlock(&rw->guard);
        return false;
    }
    race_acquire(FROM_WRITERS(rw));
    race_acquire(FROM_READERS(rw));
    sched_note(NOTE_LOCKED, rw, 0);
    return true;
}

void rwmutex_release_read(RWMutex *rw) {
    sync_check(rw, "RWMutex");
    guard_lock(&rw->guard);
    if (rw->holders <= 0)
        sched_fail(failure_rwmutex_not_locked(false));
    race_release(FROM_READERS(rw));
    sched_note(NOTE_UNLOCKED, rw, 0);
    rw->holders--;
    admit_writer_if_free(rw);
    guard_unlock(&rw->guard);
}

void rwmutex_release_write(RWMutex *rw) {
    sync_check(rw, "RWMutex");
    guard_lock(&rw->guard);
    if (rw->holders != WRITER)
        sched_fail(failure_rwmutex_not_locked(true));
    race_release(FROM_WRITERS(rw));
    sched_note(NOTE_UNLOCKED, rw, 0);
    rw->holders = 0;
    admit_readers(rw);
    if (SCHED_HAS_THREADS || sched_is_first_come())
        admit_writer_if_free(rw);
    else if (rw->holders == 0)
        waitq_wake_all(&rw->writers);
    guard_unlock(&rw->guard);
}

void rwmutex_lock(RWMutex *rw) {
    sched_point(OP_LOCK, rw);
    rwmutex_acquire_write(rw, NEVER);
}

void rwmutex_unlock(RWMutex *rw) {
    sched_point(OP_UNLOCK, rw);
    rwmutex_release_write(rw);
}

void rwmutex_rlock(RWMutex *rw) {
    sched_point(OP_RLOCK, rw);
    rwmutex_acquire_read(rw, false, NEVER);
}

void rwmutex_runlock(RWMutex *rw) {
    sched_point(OP_UNLOCK, rw);
    rwmutex_release_read(rw);
}
