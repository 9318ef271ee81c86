// A job goes to an idle goroutine, or to a new one while the semaphore has room.
#include "jobs.h"

typedef struct {
    Handler *handle;
    chan(Job) next;
    WaitGroup *workers;
    Job job;
} Worker;

static void work(Worker *w) {
    do
        w->handle(w->job);
    while (chan_recv(w->next, &w->job));
    wg_done(w->workers);
}

void serve(chan(Job) jobs, int limit, Handler *handle) {
    WaitGroup workers = {};
    chan(Token) slots = chan_make(Token, limit);
    Worker w = {.handle = handle, .next = chan_make(Job, 0), .workers = &workers};
    while (chan_recv(jobs, &w.job)) {
        if (chan_select(on_send(slots, (Token){}), on_send(w.next, w.job)) == 0) {
            wg_add(&workers, 1);
            go_copy(work, w);
        }
    }
    chan_close(w.next);
    wg_wait(&workers);
    chan_release(w.next);
    chan_release(slots);
}
