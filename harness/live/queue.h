// Lists of goroutines, and a P's run queue.
#pragma once

#include "live/live.h"

static inline void queue_push(Queue *queue, G *g) {
    g->next = nullptr;
    *(queue->first ? &queue->last->next : &queue->first) = g;
    queue->last = g;
    POKE(queue->length, queue->length + 1);
}

static inline G *queue_pop(Queue *queue) {
    G *g = queue->first;
    if (g) {
        queue->first = g->next;
        POKE(queue->length, queue->length - 1);
    }
    return g;
}

// Moves all of `more` to the end.
static inline void queue_append(Queue *queue, Queue *more) {
    if (!more->first)
        return;
    *(queue->first ? &queue->last->next : &queue->first) = more->first;
    queue->last = more->last;
    POKE(queue->length, queue->length + more->length);
    *more = (Queue){0};
}

// Takes up to `count` from the front.
static inline Queue queue_take(Queue *queue, int count) {
    Queue taken = {0};
    while (taken.length < count && queue->first)
        queue_push(&taken, queue_pop(queue));
    return taken;
}

// The rest is for a thread that is inside. No attention is due there and nothing is woken under
// these guards, so they can skip part of guard_lock and guard_unlock.

static inline void run_queue_lock(M *m, P *p) {
    if (LIKELY(!(ACQUIRE(m->mode) & MODE_SHARED)))
        POKE(p->guard, GUARD_HELD);
    else
        runtime_lock_shared(m, &p->guard);
}

static inline void run_queue_unlock(const M *m, P *p) {
    PUBLISH(p->guard, m->tag);
}

// Makes g the next to run. The one that was goes to the back.
static inline void run_queue_push_next(M *m, G *g) {
    P *p = m->p;
    run_queue_lock(m, p);
    if (p->run_next)
        queue_push(&p->queue, p->run_next);
    POKE(p->run_next, g);
    run_queue_unlock(m, p);
}

static inline void run_queue_append(M *m, Queue *more) {
    run_queue_lock(m, m->p);
    queue_append(&m->p->queue, more);
    run_queue_unlock(m, m->p);
}

static inline bool run_queue_has_work(const P *p) {
    return PEEK(p->run_next) || PEEK(p->queue.length);
}

static inline G *run_queue_pop(M *m) {
    P *p = m->p;
    run_queue_lock(m, p);
    G *g = p->run_next;
    if (g)
        POKE(p->run_next, nullptr);
    else
        g = queue_pop(&p->queue);
    run_queue_unlock(m, p);
    POKE(p->switches, p->switches + 1);
    return g;
}

// Sends the run-next goroutine to the back. The caller holds the guard, or no other P can.
static inline void run_queue_demote(P *p) {
    if (p->run_next)
        queue_push(&p->queue, p->run_next);
    POKE(p->run_next, nullptr);
}
