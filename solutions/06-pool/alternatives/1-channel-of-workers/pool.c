// Idle workers queue their inboxes in a channel, and a counter says whether another may start.
#include "pool.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "todo.h"

struct Pool {
    int capacity;
    atomic_int workers;
    chan(chan(Job)) idle;
};

typedef struct {
    chan(chan(Job)) idle;
    chan(Job) inbox;
} Worker;

static void work(Worker *w) {
    for (Job job; chan_recv(w->inbox, &job);) {
        job.run(job.arg);
        chan_send(w->idle, w->inbox);
    }
    chan_release(w->inbox);
    chan_release(w->idle);
}

Pool *pool_new(int capacity, int64_t idle_limit) {
    Pool *p = malloc(sizeof *p);
    *p = (Pool){.capacity = capacity, .idle = chan_make(chan(Job), capacity)};
    return p;
}

static bool claim_place(Pool *p) {
    for (int seen = p->workers; seen < p->capacity;)
        if (atomic_compare_exchange_strong(&p->workers, &seen, seen + 1))
            return true;
    return false;
}

static chan(Job) find_worker(Pool *p) {
    chan(Job) inbox;
    if (chan_select(on_recv(p->idle, &inbox), on_default) == 0)
        return inbox;
    if (claim_place(p)) {
        inbox = chan_make(Job, 0);
        chan_retain(p->idle);
        go_copy(work, (Worker){p->idle, inbox});
    } else {
        chan_recv(p->idle, &inbox);
    }
    return inbox;
}

PoolResult pool_submit(Pool *p, Job job) {
    chan(Job) inbox = find_worker(p);
    chan_send(inbox, job);
    return POOL_OK;
}

void pool_free(Pool *p) {
    for (int left = p->workers; left > 0; left--) {
        chan(Job) inbox;
        chan_recv(p->idle, &inbox);
        chan_close(inbox);
    }
    chan_release(p->idle);
    free(p);
}

PoolResult pool_try_submit(Pool *p, Job job) {
    todo("step 2");
}

void pool_resize(Pool *p, int capacity) {
    todo("step 3");
}

void pool_release(Pool *p) {
    todo("step 3");
}
