// The semaphore the other way round: it starts full, and a job takes a token out. Finished jobs are
// counted on a channel.
#include "jobs.h"

typedef struct {
    Handler *handle;
    Job job;
    chan(Token) permits;
    chan(Token) finished;
} Assignment;

static void run(Assignment *a) {
    chan_recv(a->permits, nullptr);
    a->handle(a->job);
    chan_send(a->permits, (Token){});
    chan_send(a->finished, (Token){});
}

void serve(chan(Job) jobs, int limit, Handler *handle) {
    Assignment a = {handle, {}, chan_make(Token, limit), chan_make(Token, 0)};
    for (int i = 0; i < limit; i++)
        chan_send(a.permits, (Token){});
    int started = 0;
    for (; chan_recv(jobs, &a.job); started++)
        go_copy(run, a);
    for (; started > 0; started--)
        chan_recv(a.finished, nullptr);
    chan_release(a.permits);
    chan_release(a.finished);
}
