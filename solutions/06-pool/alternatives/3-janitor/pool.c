// Workers wait on a condition variable, and a janitor wakes them now and then to look at the clock.
#include "pool.h"

#include <stdlib.h>

#include "list.h"

struct Pool {
    int64_t idle_limit;
    chan(Token) quit;
    WaitGroup janitor;

    Mutex mu;
    Cond changed;
    int capacity, workers, unfinished;
    List handed; // of Job *: accepted, and about to be picked up
    bool released;
};

static void work(Pool *p) {
    mutex_lock(&p->mu);
    defer_unlock(&p->mu);
    for (int64_t idle_since = time_now();;) {
        if (p->handed.count > 0) {
            Job *job = list_pop(&p->handed);
            mutex_unlock(&p->mu);
            job->run(job->arg);
            free(job);
            mutex_lock(&p->mu);
            p->unfinished--;
            idle_since = time_now();
            cond_broadcast(&p->changed);
        } else if (p->released || p->workers > p->capacity ||
                   time_now() - idle_since > p->idle_limit) {
            break;
        } else {
            cond_wait(&p->changed, &p->mu);
        }
    }
    p->workers--;
    cond_broadcast(&p->changed);
}

static void sweep(Pool *p) {
    Ticker *ticker = ticker_new(p->idle_limit);
    while (chan_select(on_recv(ticker->c, nullptr), on_recv(p->quit, nullptr)) == 0) {
        mutex_lock(&p->mu);
        cond_broadcast(&p->changed);
        mutex_unlock(&p->mu);
    }
    ticker_free(ticker);
    wg_done(&p->janitor);
}

Pool *pool_new(int capacity, int64_t idle_limit) {
    Pool *p = malloc(sizeof *p);
    *p = (Pool){idle_limit, chan_make(Token, 0), .capacity = capacity};
    wg_add(&p->janitor, 1);
    go(sweep, p);
    return p;
}

static PoolResult submit(Pool *p, Job job, bool may_wait) {
    mutex_lock(&p->mu);
    defer_unlock(&p->mu);
    while (!p->released && p->unfinished >= p->capacity) {
        if (!may_wait)
            return POOL_FULL;
        cond_wait(&p->changed, &p->mu);
    }
    if (p->released)
        return POOL_RELEASED;
    Job *copy = malloc(sizeof *copy);
    *copy = job;
    list_push(&p->handed, copy);
    if (++p->unfinished > p->workers) {
        p->workers++;
        go(work, p);
    }
    cond_broadcast(&p->changed);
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
    cond_broadcast(&p->changed);
}

void pool_release(Pool *p) {
    mutex_lock(&p->mu);
    defer_unlock(&p->mu);
    p->released = true;
    cond_broadcast(&p->changed);
    while (p->workers > 0)
        cond_wait(&p->changed, &p->mu);
}

void pool_free(Pool *p) {
    pool_release(p);
    chan_close(p->quit);
    wg_wait(&p->janitor);
    chan_release(p->quit);
    list_free(&p->handed);
    free(p);
}
