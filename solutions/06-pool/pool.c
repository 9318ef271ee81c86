// Steps 1 to 3: a pool of goroutines.
//
// Each worker has an inbox, which is listed in `idle` while it waits for a job. Whoever takes an
// inbox off that list decides the worker's fate: a submit sends it a job, a resize or a release
// closes it, and the worker itself, if its time has run out, ends.
#include "pool.h"

#include <stdlib.h>

#include "list.h"

struct Pool {
    int64_t idle_limit;
    WaitGroup workers;

    Mutex mu;  // guards the rest
    Cond room; // busy has fallen, capacity has changed, or the pool is released
    int capacity;
    int busy;  // jobs accepted and not finished
    List idle; // of chan(Job); used as a stack, so that a light load lets most workers expire
    bool released;
};

typedef struct {
    Pool *pool;
    Job job;
} Worker;

// Notes the end of a job. Returns false if the worker is no longer wanted.
static bool become_idle(Pool *p, chan(Job) inbox) {
    mutex_lock(&p->mu);
    defer_unlock(&p->mu);
    p->busy--;
    cond_signal(&p->room);
    if (p->released || p->busy + p->idle.count >= p->capacity)
        return false;
    list_push(&p->idle, inbox);
    return true;
}

// Returns false if somebody else has taken the inbox off the list first.
static bool retire(Pool *p, chan(Job) inbox) {
    mutex_lock(&p->mu);
    defer_unlock(&p->mu);
    return list_remove(&p->idle, inbox);
}

static bool await_job(Pool *p, chan(Job) inbox, Job *job) {
    Timer *timer = timer_new(p->idle_limit);
    defer(timer_free, timer);
    bool open;
    if (chan_select(on_recv_ok(inbox, job, &open), on_recv(timer->c, nullptr)) == 0)
        return open;
    return !retire(p, inbox) && chan_recv(inbox, job);
}

static void work(Worker *w) {
    chan(Job) inbox = chan_make(Job, 1); // so that a submit can send while it holds the lock
    do
        w->job.run(w->job.arg);
    while (become_idle(w->pool, inbox) && await_job(w->pool, inbox, &w->job));
    chan_release(inbox);
    wg_done(&w->pool->workers);
}

Pool *pool_new(int capacity, int64_t idle_limit) {
    Pool *p = calloc(1, sizeof *p);
    p->capacity = capacity;
    p->idle_limit = idle_limit;
    return p;
}

// The caller holds the lock.
static PoolResult accept_job(Pool *p, Job job) {
    if (p->released)
        return POOL_RELEASED;
    if (p->busy >= p->capacity)
        return POOL_FULL;
    p->busy++;
    if (p->idle.count > 0) {
        chan(Job) inbox = list_pop(&p->idle);
        chan_send(inbox, job);
    } else {
        wg_add(&p->workers, 1);
        go_copy(work, (Worker){p, job});
    }
    return POOL_OK;
}

PoolResult pool_submit(Pool *p, Job job) {
    mutex_lock(&p->mu);
    defer_unlock(&p->mu);
    PoolResult result;
    while ((result = accept_job(p, job)) == POOL_FULL)
        cond_wait(&p->room, &p->mu);
    return result;
}

PoolResult pool_try_submit(Pool *p, Job job) {
    mutex_lock(&p->mu);
    defer_unlock(&p->mu);
    return accept_job(p, job);
}

// Ends idle workers until at most `keep` workers are left, if it can. The caller holds the lock.
static void dismiss_idle(Pool *p, int keep) {
    while (p->idle.count > 0 && p->busy + p->idle.count > keep) {
        chan(Job) inbox = list_pop(&p->idle);
        chan_close(inbox);
    }
}

void pool_resize(Pool *p, int capacity) {
    mutex_lock(&p->mu);
    defer_unlock(&p->mu);
    p->capacity = capacity;
    dismiss_idle(p, capacity);
    cond_broadcast(&p->room);
}

void pool_release(Pool *p) {
    mutex_lock(&p->mu);
    p->released = true;
    dismiss_idle(p, 0);
    cond_broadcast(&p->room);
    mutex_unlock(&p->mu); // workers need the lock in order to end
    wg_wait(&p->workers);
}

void pool_free(Pool *p) {
    pool_release(p);
    list_free(&p->idle);
    free(p);
}
