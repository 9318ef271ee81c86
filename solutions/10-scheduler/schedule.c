// Steps 3 to 5: servers arrive at any time, calls fail, and nothing is left behind.
#include "scheduler.h"

typedef struct {
    Job job;
    chan(int) servers;
    chan(int) work;    // has room for every task, so a send on it never blocks
    chan(Token) done;  // one token for each task that succeeds
    chan(Token) quit;  // closed when the job is over
    WaitGroup running; // the listener and the workers
} Run;

typedef struct {
    Run *run;
    int server;
} Worker;

static void serve(Worker *w) {
    Run *r = w->run;
    for (int task; chan_recv(r->work, &task);) {
        if (r->job.call(r->job.context, w->server, task))
            chan_send(r->done, (Token){});
        else
            chan_send(r->work, task);
    }
    wg_done(&r->running);
}

static void listen_for_servers(Run *r) {
    int server;
    bool open;
    while (chan_select(on_recv_ok(r->servers, &server, &open), on_recv(r->quit, nullptr)) == 0 &&
           open) {
        wg_add(&r->running, 1); // the listener's own count keeps it above zero meanwhile
        go_copy(serve, (Worker){r, server});
    }
    wg_done(&r->running);
}

void schedule(chan(int) servers, Job job) {
    Run r = {.job = job, .servers = servers};
    r.work = chan_make(int, job.tasks);
    r.done = chan_make(Token, 0);
    r.quit = chan_make(Token, 0);
    wg_add(&r.running, 1);
    go(listen_for_servers, &r);

    for (int task = 0; task < job.tasks; task++)
        chan_send(r.work, task);
    for (int i = 0; i < job.tasks; i++)
        chan_recv(r.done, nullptr);

    chan_close(r.work); // only now is it certain that no task will be sent back
    chan_close(r.quit);
    wg_wait(&r.running); // until then the others may use r and its channels
    chan_release(r.work);
    chan_release(r.done);
    chan_release(r.quit);
}
