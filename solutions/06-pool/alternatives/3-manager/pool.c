// No lock: one goroutine owns the pool's state, and stops receiving submits while the pool is full.
#include "pool.h"

#include <stdlib.h>

#include "list.h"

typedef struct {
    Pool *pool;
    chan(Job) inbox;
    int64_t idle_since; // the manager's
} Worker;

typedef struct {
    Job job;
    chan(PoolResult) reply;
} Try;

struct Pool {
    chan(Job) submit;
    chan(Try) attempt;
    chan(int) resize; // 0 releases the pool
    chan(Worker *) finished;
    chan(Token) released;
    WaitGroup goroutines;

    // The manager's.
    int64_t idle_limit;
    int capacity, busy;
    List idle;
};

static void work(Worker *w) {
    Pool *p = w->pool;
    for (Job job; chan_recv(w->inbox, &job);) {
        job.run(job.arg);
        chan_send(p->finished, w);
    }
    chan_release(w->inbox);
    free(w);
    wg_done(&p->goroutines);
}

static void assign(Pool *p, Job job) {
    Worker *w;
    if (p->idle.count > 0) {
        w = list_pop(&p->idle);
    } else {
        w = malloc(sizeof *w);
        *w = (Worker){p, chan_make(Job, 1)};
        wg_add(&p->goroutines, 1);
        go(work, w);
    }
    p->busy++;
    chan_send(w->inbox, job);
}

// Ends the workers that are too many or too long idle. Returns how long the next one has left.
static int64_t trim(Pool *p) {
    while (p->idle.count > 0) {
        Worker *oldest = p->idle.items[0];
        int64_t left = oldest->idle_since + p->idle_limit - time_now();
        if (left > 0 && p->busy + p->idle.count <= p->capacity)
            return left;
        list_remove(&p->idle, oldest);
        chan_close(oldest->inbox);
    }
    return p->idle_limit;
}

static void handle_one(Pool *p, Timer *timer) {
    bool room = p->busy < p->capacity, open = p->capacity > 0;
    Job job;
    Try attempt;
    Worker *w;
    int capacity;
    switch (chan_select(on_recv(room ? p->submit : nullptr, &job),
                        on_recv(open ? p->attempt : nullptr, &attempt),
                        on_recv(open ? p->resize : nullptr, &capacity), on_recv(p->finished, &w),
                        on_recv(p->idle.count > 0 ? timer->c : nullptr, nullptr))) {
    case 0:
        assign(p, job);
        break;
    case 1:
        if (room)
            assign(p, attempt.job);
        chan_send(attempt.reply, room ? POOL_OK : POOL_FULL);
        break;
    case 2:
        p->capacity = capacity;
        if (capacity == 0)
            chan_close(p->released);
        break;
    case 3:
        p->busy--;
        w->idle_since = time_now();
        list_push(&p->idle, w);
        break;
    default:
        break;
    }
}

static void manage(Pool *p) {
    Timer *timer = timer_new(p->idle_limit);
    while (p->capacity > 0 || p->busy > 0) {
        handle_one(p, timer);
        timer_reset(timer, trim(p));
    }
    timer_free(timer);
    list_free(&p->idle);
    wg_done(&p->goroutines);
}

Pool *pool_new(int capacity, int64_t idle_limit) {
    Pool *p = malloc(sizeof *p);
    *p = (Pool){chan_make(Job, 0),      chan_make(Try, 0),   chan_make(int, 0),
                chan_make(Worker *, 0), chan_make(Token, 0), .idle_limit = idle_limit,
                .capacity = capacity};
    wg_add(&p->goroutines, 1);
    go(manage, p);
    return p;
}

PoolResult pool_submit(Pool *p, Job job) {
    bool taken = chan_select(on_send(p->submit, job), on_recv(p->released, nullptr)) == 0;
    return taken ? POOL_OK : POOL_RELEASED;
}

PoolResult pool_try_submit(Pool *p, Job job) {
    Try attempt = {job, chan_make(PoolResult, 0)};
    PoolResult result = POOL_RELEASED;
    if (chan_select(on_send(p->attempt, attempt), on_recv(p->released, nullptr)) == 0)
        chan_recv(attempt.reply, &result);
    chan_release(attempt.reply);
    return result;
}

void pool_resize(Pool *p, int capacity) {
    chan_select(on_send(p->resize, capacity), on_recv(p->released, nullptr));
}

void pool_release(Pool *p) {
    pool_resize(p, 0);
    wg_wait(&p->goroutines);
}

void pool_free(Pool *p) {
    pool_release(p);
    chan_release(p->submit);
    chan_release(p->attempt);
    chan_release(p->resize);
    chan_release(p->finished);
    chan_release(p->released);
    free(p);
}
