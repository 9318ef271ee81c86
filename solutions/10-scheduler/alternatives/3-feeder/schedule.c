// A goroutine of its own hands out the tasks, while the caller counts.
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
        r->job.call(r->job.context, r->server, task);
        chan_send(r->done, (Token){});
    }
}

static void listen_for_servers(Run *r) {
    while (chan_recv(r->servers, &r->server))
        go_copy(serve, *r);
}

static void feed(Run *r) {
    for (int task = 0; task < r->job.tasks; task++)
        chan_send(r->work, task);
    chan_close(r->work);
}

void schedule(chan(int) servers, Job job) {
    Run r = {job, servers, chan_make(int, 0), chan_make(Token, 0)};
    go_copy(listen_for_servers, r);
    go_copy(feed, r);
    for (int i = 0; i < job.tasks; i++)
        chan_recv(r.done, nullptr);
}
