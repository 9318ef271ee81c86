// What core/ tells a scheduler that searches, and what that comes to in one that does not.
#pragma once

// Whether locks are handed over in the order in which they were asked for.
static inline bool sched_is_first_come(void) {
    return false;
}

// Comes before the point of an operation that waits, with no deadline, for this mutex.
static inline void sched_will_lock(const struct chanlab_mutex *mu) {}

// Wakes some of a mutex's waiters, to try again. The mutex is free.
static inline void sched_wake_rivals(Waiter **queue) {}

// A goroutine that was woken without the lock tries again.
static inline void sched_retry(Op op, const void *lock) {}

// The operation has changed something, though nothing that a spinning goroutine may wait for.
static inline void sched_changed(void) {}

// Like sched_touch, which is for TOUCH_WRITE.
static inline void sched_touch_as(const void *object, TouchMode mode) {}

// Takes back the use of its object that the operation's point stated, so that it can say less.
static inline void sched_untouch(const void *object) {}

// An operation that waits for another may still commute with it, if all comes to the same whichever
// is first. Then it is the goroutine's next step that depends on the other: on what the latest
// goroutine to `contribute` at a place did, or on what all of them did. One that did not have to
// wait says so last of all, and its step ends there as if it had.
static inline void sched_contribute(const void *place, G *g) {}
static inline void sched_depend(const void *place, G *g, bool on_all) {}
static inline void sched_did_not_wait(void) {}

// Whether any channel that is made at this site is ever sent on.
static inline void sched_note_sending(const void *made_at) {}
static inline bool sched_has_seen_sending(const void *made_at) {
    return true;
}

// The time, for the program.
#define sched_read_clock() sched_now()
