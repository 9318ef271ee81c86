// Each worker sleeps on a Cond of its own, and a janitor dismisses those that have been idle too
// long. A release lets the running jobs finish first, and only then ends the workers.
#include "pool.h"

#include <stdlib.h>

#include "list.h"

struct Pool {
    int64_t idle_limit;
    chan(Token) quit;
    WaitGroup goroutines;

    Mutex mu; // guards the rest, and the workers' fields
    Cond changed;
    int capacity, busy;
    List idle; // of Worker *, the longest idle first
    bool released;
};

typedef struct {
    Pool *pool;
    Job job;
    enum { BUSY, IDLE, DISMISSED } state;
    int64_t idle_since;
    Cond wanted;
} Worker;

static Worker *longest_idle(Pool *p) {
    return p->idle.count > 0 ? p->idle.items[0] : nullptr;
}

static void wake(Worker *w, int state) {
    list_remove(&w->pool->idle, w);
    w->state = state;
    cond_signal(&w->wanted);
}

static void trim(Pool *p) {
    int keep = p->released && p->busy == 0 ? 0 : p->capacity;
    while (p->idle.count > 0 && p->idle.count + p->busy > keep)
        wake(longest_idle(p), DISMISSED);
    cond_broadcast(&p->changed);
}

static void work(Worker *w) {
    Pool *p = w->pool;
    while (w->state == BUSY) {
        w->job.run(w->job.arg);
        mutex_lock(&p->mu);
        defer_unlock(&p->mu);
        p->busy--;
        w->state = IDLE;
        w->idle_since = time_now();
        list_push(&p->idle, w);
        trim(p);
        while (w->state == IDLE)
            cond_wait(&w->wanted, &p->mu);
    }
    wg_done(&p->goroutines);
}

static void sweep(Pool *p) {
    Ticker *ticker = ticker_new(p->idle_limit);
    while (chan_select(on_recv(ticker->c, nullptr), on_recv(p->quit, nullptr)) == 0) {
        mutex_lock(&p->mu);
        defer_unlock(&p->mu);
        for (Worker *w; (w = longest_idle(p)) && time_now() - w->idle_since >= p->idle_limit;)
            wake(w, DISMISSED);
    }
    ticker_free(ticker);
    wg_done(&p->goroutines);
}

Pool *pool_new(int capacity, int64_t idle_limit) {
    Pool *p = malloc(sizeof *p);
    *p = (Pool){idle_limit, chan_make(Token, 0), .capacity = capacity};
    wg_add(&p->goroutines, 1);
    go(sweep, p);
    return p;
}

static PoolResult submit(Pool *p, Job job, bool may_wait) {
    mutex_lock(&p->mu);
    defer_unlock(&p->mu);
    while (!p->released && p->busy >= p->capacity) {
        if (!may_wait)
            return POOL_FULL;
        cond_wait(&p->changed, &p->mu);
    }
    if (p->released)
        return POOL_RELEASED;
    p->busy++;
    Worker *w = longest_idle(p);
    if (w) {
        w->job = job;
        wake(w, BUSY);
    } else {
        wg_add(&p->goroutines, 1);
        go_copy(work, (Worker){p, job, BUSY});
    }
    return POOL_OK;
}

PoolResult pool_submit(Pool *p, Job job) {
    return submit(p, job, true);
}

PoolResult pool_try_submit(Pool *p, Job job) {
    return submit(p, job, false);
}

void pool_resize(Pool *p, int capacity) {
    mutex_lock(&p->mu);
    defer_unlock(&p->mu);
    p->capacity = capacity;
    trim(p);
}

void pool_release(Pool *p) {
    mutex_lock(&p->mu);
    defer_unlock(&p->mu);
    p->released = true;
    trim(p);
    while (p->busy > 0)
        cond_wait(&p->changed, &p->mu);
}

void pool_free(Pool *p) {
    pool_release(p);
    chan_close(p->quit);
    wg_wait(&p->goroutines);
    chan_release(p->quit);
    list_free(&p->idle);
    free(p);
}
