// No channel: a call that ends starts its server's next one, in a new goroutine.
#include <stdatomic.h>

#include "scheduler.h"

typedef struct {
    Job job;
    atomic_int next_task;
    WaitGroup servers_in_use;
} Run;

typedef struct {
    Run *run;
    int server, task;
} Call;

static void start_next(Run *r, int server);

static void make_call(Call *call) {
    Job *job = &call->run->job;
    job->call(job->context, call->server, call->task);
    start_next(call->run, call->server);
}

static void start_next(Run *r, int server) {
    int task = r->next_task++;
    if (task < r->job.tasks)
        go_copy(make_call, (Call){r, server, task});
    else
        wg_done(&r->servers_in_use);
}

void schedule_idle(const int *servers, int count, Job job) {
    Run r = {.job = job};
    wg_add(&r.servers_in_use, count);
    for (int i = 0; i < count; i++)
        start_next(&r, servers[i]);
    wg_wait(&r.servers_in_use);
}
