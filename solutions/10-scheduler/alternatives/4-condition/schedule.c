// A mutex and a condition variable. After a failure, whichever worker gets the lock first retries.
#include <stdlib.h>

#include "scheduler.h"

typedef struct {
    Job job;
    chan(int) servers;
    Mutex mu;
    Cond changed;
    int unfinished, waiting;
    int tasks[]; // the first `waiting` of them
} Run;

typedef struct {
    Run *run;
    int server;
} Worker;

static bool take(Run *r, int *task) {
    mutex_lock(&r->mu);
    defer_unlock(&r->mu);
    while (r->waiting == 0 && r->unfinished > 0)
        cond_wait(&r->changed, &r->mu);
    if (r->waiting == 0)
        return false;
    *task = r->tasks[--r->waiting];
    return true;
}

static void serve(Worker *w) {
    Run *r = w->run;
    for (int task; take(r, &task);) {
        bool succeeded = r->job.call(r->job.context, w->server, task);
        mutex_lock(&r->mu);
        if (succeeded)
            r->unfinished--;
        else
            r->tasks[r->waiting++] = task;
        cond_broadcast(&r->changed);
        mutex_unlock(&r->mu);
    }
}

static void listen_for_servers(Run *r) {
    for (int server; chan_recv(r->servers, &server);)
        go_copy(serve, (Worker){r, server});
}

void schedule(chan(int) servers, Job job) {
    Run *r = malloc(sizeof *r + job.tasks * sizeof(int));
    *r = (Run){job, servers, .unfinished = job.tasks, .waiting = job.tasks};
    for (int task = 0; task < job.tasks; task++)
        r->tasks[task] = task;
    go(listen_for_servers, r);
    mutex_lock(&r->mu);
    defer_unlock(&r->mu);
    while (r->unfinished > 0)
        cond_wait(&r->changed, &r->mu);
}
