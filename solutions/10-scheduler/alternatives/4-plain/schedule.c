// Step 4 and no more: a failed task goes back into `work`.
#include "scheduler.h"

// Each goroutine has its own copy, since it may outlive the call of schedule.
typedef struct {
    Job job;
    chan(int) servers;
    chan(int) work;
    chan(Token) done;
    int server;
} Run;

static void serve(Run *r) {
    for (int task; chan_recv(r->work, &task);) {
        if (r->job.call(r->job.context, r->server, task))
            chan_send(r->done, (Token){});
        else
            chan_send(r->work, task);
    }
}

static void listen_for_servers(Run *r) {
    while (chan_recv(r->servers, &r->server))
        go_copy(serve, *r);
}

void schedule(chan(int) servers, Job job) {
    Run r = {job, servers, chan_make(int, job.tasks), chan_make(Token, 0)};
    go_copy(listen_for_servers, r);
    for (int task = 0; task < job.tasks; task++)
        chan_send(r.work, task);
    for (int i = 0; i < job.tasks; i++)
        chan_recv(r.done, nullptr);
    chan_close(r.work);
}
