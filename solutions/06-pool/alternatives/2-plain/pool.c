// Step 2 and no more, with no lock: idle workers receive from one unbuffered channel.
#include "pool.h"

#include <stdlib.h>

#include "todo.h"

struct Pool {
    int64_t idle_limit;
    chan(Job) jobs;
    chan(Token) places; // holds a token for each worker
    WaitGroup workers;
};

typedef struct {
    Pool *pool;
    Job job;
} Worker;

static bool await_job(Pool *p, Job *job) {
    Timer *timer = timer_new(p->idle_limit);
    defer(timer_free, timer);
    bool open;
    return chan_select(on_recv_ok(p->jobs, job, &open), on_recv(timer->c, nullptr)) == 0 && open;
}

static void work(Worker *w) {
    Pool *p = w->pool;
    do
        w->job.run(w->job.arg);
    while (await_job(p, &w->job));
    chan_recv(p->places, nullptr);
    wg_done(&p->workers);
}

static void start_worker(Pool *p, Job job) {
    wg_add(&p->workers, 1);
    go_copy(work, (Worker){p, job});
}

Pool *pool_new(int capacity, int64_t idle_limit) {
    Pool *p = malloc(sizeof *p);
    *p = (Pool){idle_limit, chan_make(Job, 0), chan_make(Token, capacity)};
    return p;
}

PoolResult pool_submit(Pool *p, Job job) {
    if (chan_select(on_send(p->jobs, job), on_default) == 0)
        return POOL_OK;
    if (chan_select(on_send(p->jobs, job), on_send(p->places, (Token){})) == 1)
        start_worker(p, job);
    return POOL_OK;
}

void pool_free(Pool *p) {
    chan_close(p->jobs);
    wg_wait(&p->workers);
    chan_release(p->jobs);
    chan_release(p->places);
    free(p);
}

PoolResult pool_try_submit(Pool *p, Job job) {
    if (chan_select(on_send(p->jobs, job), on_default) == 0)
        return POOL_OK;
    if (chan_select(on_send(p->places, (Token){}), on_default) == 1)
        return POOL_FULL;
    start_worker(p, job);
    return POOL_OK;
}

void pool_resize(Pool *p, int capacity) {
    todo("step 3");
}

void pool_release(Pool *p) {
    todo("step 3");
}
