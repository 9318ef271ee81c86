// First-in, first-out queues of blocked goroutines.
//
// A queue is a pointer to its oldest Waiter in a circular list, so a zeroed queue is empty. A
// Waiter lives on the stack of the goroutine that waits. Its object's guard protects the queue.
#pragma once

#include "core/scheduler.h"

struct chanlab_waiter {
    Waiter *next, *prev; // next is nullptr once it has left the queue
    G *g;
    const void *object; // what it waits for
    Waiter *also;       // the same goroutine's next waiter, in a select

    bool delivered; // false if the channel was closed instead, or the mutex must be tried again

    // For channels only.
    void *element;   // the value to send, or where to receive
    Waiter **winner; // in a select: set once, by whoever completes one of its cases
};

// For the current goroutine, which must go on to park.
static inline void waitq_push(Waiter **queue, Waiter *w) {
    sched_will_park();
    Waiter *first = *queue;
    if (!first) {
        *queue = w->next = w->prev = w;
        return;
    }
    w->next = first;
    w->prev = first->prev;
    first->prev->next = w;
    first->prev = w;
}

static inline void waitq_remove(Waiter **queue, Waiter *w) {
    if (*queue == w)
        *queue = w->next == w ? nullptr : w->next;
    w->prev->next = w->next;
    w->next->prev = w->prev;
    w->next = nullptr;
}

// Takes the oldest waiter out and makes it runnable. Returns false if there is none.
static inline bool waitq_wake(Waiter **queue) {
    Waiter *w = *queue;
    if (!w)
        return false;
    waitq_remove(queue, w);
    sched_ready(w->g);
    return true;
}

static inline void waitq_wake_all(Waiter **queue) {
    while (waitq_wake(queue)) {
    }
}

// Parks until `w`, already queued, is taken out. Returns false if the deadline came first. The
// object is not touched after a wake-up without a deadline, so the waker may free it.
static inline bool waitq_park(Waiter **queue, unsigned *guard, Waiter *w, WaitReason reason,
                              int64_t deadline) {
    sched_park(reason, w, deadline);
    if (deadline == NEVER)
        return true;
    sched_touch(w->object);
    guard_lock(guard);
    bool woken = !w->next;
    if (!woken) {
        waitq_remove(queue, w);
        sched_note(NOTE_TIMED_OUT, w->object, 0);
    }
    guard_unlock(guard);
    return woken;
}

// Joins the queue, unlocks the guard, which the caller holds, and parks as waitq_park does.
static inline bool waitq_wait(Waiter **queue, unsigned *guard, const void *object,
                              WaitReason reason, int64_t deadline) {
    Waiter w = {.g = sched_current(), .object = object};
    waitq_push(queue, &w);
    guard_unlock(guard);
    return waitq_park(queue, guard, &w, reason, deadline);
}
