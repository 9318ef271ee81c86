// No select: one goroutine fills the queue and another empties it, under a lock.
#include "containers.h"
#include "pubsub.h"

typedef struct {
    chan(Event) in;
    WaitGroup filler;
    Mutex mu; // guards all below
    Cond changed;
    EventQueue q;
    bool closed;
} Shared;

static void fill(Shared *shared) {
    for (bool open = true; open;) {
        Event e;
        open = chan_recv(shared->in, &e);
        mutex_lock(&shared->mu);
        if (open)
            queue_push(&shared->q, e);
        shared->closed = !open;
        cond_signal(&shared->changed);
        mutex_unlock(&shared->mu);
    }
    wg_done(&shared->filler);
}

static bool take(Shared *shared, Event *e) {
    mutex_lock(&shared->mu);
    defer_unlock(&shared->mu);
    while (shared->q.count == 0 && !shared->closed)
        cond_wait(&shared->changed, &shared->mu);
    if (shared->q.count == 0)
        return false;
    *e = queue_pop(&shared->q);
    return true;
}

void queue_events(chan(Event) in, chan(Event) out) {
    Shared shared = {.in = in};
    wg_add(&shared.filler, 1);
    go(fill, &shared);
    for (Event e; take(&shared, &e);)
        chan_send(out, e);
    wg_wait(&shared.filler);
    chan_close(out);
    queue_free(&shared.q);
}
