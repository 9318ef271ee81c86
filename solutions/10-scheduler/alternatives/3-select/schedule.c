// The caller hands out tasks and counts finished ones in one select.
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

void schedule(chan(int) servers, Job job) {
    Run r = {job, servers, chan_make(int, 0), chan_make(Token, 0)};
    go_copy(listen_for_servers, r);
    for (int next = 0, finished = 0; finished < job.tasks;) {
        chan(int) work = next < job.tasks ? r.work : nullptr;
        if (chan_select(on_send(work, next), on_recv(r.done, nullptr)) == 0)
            next++;
        else
            finished++;
    }
    chan_close(r.work);
}
