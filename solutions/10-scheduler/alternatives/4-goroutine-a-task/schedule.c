// Step 1's design carried on: a task's goroutine borrows one server after another until it
// succeeds.
#include "scheduler.h"

typedef struct {
    Job job;
    chan(int) servers;
    chan(int) idle; // unbuffered, since the number of servers is not known
    chan(Token) over;
    WaitGroup *unfinished;
    int server, task;
} Run;

static void offer(Run *r) {
    chan_select(on_send(r->idle, r->server), on_recv(r->over, nullptr));
}

static void listen_for_servers(Run *r) {
    while (chan_recv(r->servers, &r->server))
        go_copy(offer, *r);
}

static void see_through(Run *r) {
    while (!r->job.call(r->job.context, r->server, r->task)) {
        Run failed = *r;
        bool other_is_idle = chan_select(on_recv(r->idle, &r->server), on_default) == 0;
        go_copy(offer, failed);
        if (!other_is_idle)
            chan_recv(r->idle, &r->server);
    }
    wg_done(r->unfinished);
    offer(r);
}

void schedule(chan(int) servers, Job job) {
    WaitGroup unfinished = {};
    wg_add(&unfinished, job.tasks);
    Run r = {job, servers, chan_make(int, 0), chan_make(Token, 0), &unfinished};
    go_copy(listen_for_servers, r);
    for (; r.task < job.tasks; r.task++) {
        chan_recv(r.idle, &r.server);
        go_copy(see_through, r);
    }
    wg_wait(&unfinished);
    chan_close(r.over);
}
