// No listener: the caller does everything in one select. Workers hold references to the channels,
// so nobody has to wait for them.
#include <stdlib.h>

#include "scheduler.h"

typedef struct {
    int task;
    bool succeeded;
} Outcome;

typedef struct {
    Job job;
    chan(int) work;
    chan(Outcome) outcomes;
    int server;
} Worker;

static void serve(Worker *w) {
    for (int task; chan_recv(w->work, &task);)
        chan_send(w->outcomes, (Outcome){task, w->job.call(w->job.context, w->server, task)});
    chan_release(w->work);
    chan_release(w->outcomes);
}

void schedule(chan(int) servers, Job job) {
    Worker w = {job, chan_make(int, 0), chan_make(Outcome, 0)};
    int *stack = calloc(job.tasks + 1, sizeof *stack); // stack[waiting] is the top; [0] is unused
    int waiting = job.tasks;
    for (int task = 0; task < job.tasks; task++)
        stack[task + 1] = task;

    for (int unfinished = job.tasks; unfinished > 0;) {
        chan(int) work = waiting > 0 ? w.work : nullptr;
        Outcome outcome;
        bool open;
        switch (chan_select(on_recv_ok(servers, &w.server, &open), on_send(work, stack[waiting]),
                            on_recv(w.outcomes, &outcome))) {
        case 0:
            if (!open) {
                servers = nullptr;
                break;
            }
            chan_retain(w.work);
            chan_retain(w.outcomes);
            go_copy(serve, w);
            break;
        case 1:
            waiting--;
            break;
        default:
            if (outcome.succeeded)
                unfinished--;
            else
                stack[++waiting] = outcome.task;
        }
    }
    chan_close(w.work);
    chan_release(w.work);
    chan_release(w.outcomes);
    free(stack);
}
