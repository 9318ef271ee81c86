// Workers have no timers: a sweeper takes those that have been idle too long off the list.
#include "pool.h"

#include <stdlib.h>

#include "list.h"
#include "todo.h"

struct Pool {
    int64_t idle_limit;
    chan(Token) tickets; // one for each unfinished job
    chan(Token) quit;
    WaitGroup goroutines;
    Mutex mu;
    List idle; // of Worker *, longest idle first
};

typedef struct {
    Pool *pool;
    Job job;
    chan(Job) inbox;
    int64_t idle_since;
} Worker;

static void work(Worker *w) {
    Pool *p = w->pool;
    do {
        w->job.run(w->job.arg);
        mutex_lock(&p->mu);
        w->idle_since = time_now();
        list_push(&p->idle, w);
        mutex_unlock(&p->mu);
        // Only now, so that the ticket's next holder finds this worker.
        chan_recv(p->tickets, nullptr);
    } while (chan_recv(w->inbox, &w->job));
    chan_release(w->inbox);
    wg_done(&p->goroutines);
}

static void end_idle_for(Pool *p, int64_t duration) {
    mutex_lock(&p->mu);
    defer_unlock(&p->mu);
    while (p->idle.count > 0) {
        Worker *w = p->idle.items[0];
        if (time_now() - w->idle_since < duration)
            return;
        list_remove(&p->idle, w);
        chan_close(w->inbox);
    }
}

static void sweep(Pool *p) {
    Ticker *ticker = ticker_new(p->idle_limit / 2 + 1);
    while (chan_select(on_recv(ticker->c, nullptr), on_recv(p->quit, nullptr)) == 0)
        end_idle_for(p, p->idle_limit);
    ticker_free(ticker);
    wg_done(&p->goroutines);
}

Pool *pool_new(int capacity, int64_t idle_limit) {
    Pool *p = malloc(sizeof *p);
    *p = (Pool){idle_limit, chan_make(Token, capacity), chan_make(Token, 0)};
    wg_add(&p->goroutines, 1);
    go(sweep, p);
    return p;
}

// The caller holds a ticket.
static PoolResult assign(Pool *p, Job job) {
    mutex_lock(&p->mu);
    Worker *w = p->idle.count > 0 ? list_pop(&p->idle) : nullptr;
    mutex_unlock(&p->mu);
    if (w) {
        chan_send(w->inbox, job);
    } else {
        wg_add(&p->goroutines, 1);
        go_copy(work, (Worker){p, job, chan_make(Job, 0)});
    }
    return POOL_OK;
}

PoolResult pool_submit(Pool *p, Job job) {
    chan_send(p->tickets, (Token){});
    return assign(p, job);
}

PoolResult pool_try_submit(Pool *p, Job job) {
    if (chan_select(on_send(p->tickets, (Token){}), on_default) == 1)
        return POOL_FULL;
    return assign(p, job);
}

void pool_free(Pool *p) {
    for (int i = 0; i < chan_cap(p->tickets); i++)
        chan_send(p->tickets, (Token){});
    end_idle_for(p, 0);
    chan_close(p->quit);
    wg_wait(&p->goroutines);
    chan_release(p->tickets);
    chan_release(p->quit);
    list_free(&p->idle);
    free(p);
}

void pool_resize(Pool *p, int capacity) {
    todo("step 3");
}

void pool_release(Pool *p) {
    todo("step 3");
}
