// No channel: workers take numbers from a counter, and the caller serves as one of them.
#include "scheduler.h"

typedef struct {
    Job job;
    WaitGroup others;
    Mutex mu;
    int next;
} Run;

typedef struct {
    Run *run;
    int server;
} Worker;

static int take(Run *r) {
    mutex_lock(&r->mu);
    defer_unlock(&r->mu);
    return r->next++;
}

static void serve(Run *r, int server) {
    for (int task; (task = take(r)) < r->job.tasks;)
        r->job.call(r->job.context, server, task);
}

static void worker(Worker *w) {
    serve(w->run, w->server);
    wg_done(&w->run->others);
}

void schedule_workers(const int *servers, int count, Job job) {
    Run r = {.job = job};
    wg_add(&r.others, count - 1);
    for (int i = 1; i < count; i++)
        go_copy(worker, (Worker){&r, servers[i]});
    serve(&r, servers[0]);
    wg_wait(&r.others);
}
