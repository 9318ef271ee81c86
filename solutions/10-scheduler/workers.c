// Step 2: a goroutine for each server.
#include "scheduler.h"

typedef struct {
    Job job;
    chan(int) work;
    WaitGroup *running;
    int server;
} Worker;

static void serve(Worker *w) {
    for (int task; chan_recv(w->work, &task);)
        w->job.call(w->job.context, w->server, task);
    wg_done(w->running);
}

void schedule_workers(const int *servers, int count, Job job) {
    chan(int) work = chan_make(int, 0);
    WaitGroup running = {};
    for (int i = 0; i < count; i++) {
        wg_add(&running, 1);
        go_copy(serve, (Worker){job, work, &running, servers[i]});
    }
    for (int task = 0; task < job.tasks; task++)
        chan_send(work, task);
    chan_close(work);
    wg_wait(&running);
    chan_release(work);
}
