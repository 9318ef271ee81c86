// A WaitGroup counts the calls, and the last thing that each does is to give its server back.
#include <stdlib.h>

#include "scheduler.h"

typedef struct {
    const Job *job;
    chan(int) idle;
    WaitGroup *calls;
    int server, task;
} Call;

static void make_call(Call *call) {
    call->job->call(call->job->context, call->server, call->task);
    WaitGroup *calls = call->calls;
    chan(int) idle = call->idle;
    int server = call->server;
    free(call);
    wg_done(calls);
    chan_send(idle, server); // may come after the return, so the goroutine holds a reference
    chan_release(idle);
}

void schedule_idle(const int *servers, int count, Job job) {
    chan(int) idle = chan_make(int, count);
    WaitGroup calls = {};
    wg_add(&calls, job.tasks);
    for (int task = 0; task < job.tasks; task++) {
        Call *call = malloc(sizeof *call);
        *call = (Call){&job, idle, &calls, .task = task};
        if (task < count)
            call->server = servers[task];
        else
            chan_recv(idle, &call->server);
        chan_retain(idle);
        go(make_call, call);
    }
    wg_wait(&calls);
    chan_release(idle);
}
